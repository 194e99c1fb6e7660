"""The candidates' embeddings on a plane. It imports numpy, so it is loaded after the first frame."""

from functools import lru_cache

import numpy as np


@lru_cache(maxsize=8)
def plane(embeddings: bytes, count: int) -> tuple[list[list[float]], float]:
    """Each candidate on the first two principal axes, scaled to 0..1, and their share of the variance."""
    rows = np.frombuffer(embeddings, np.int8).reshape(count, -1).astype(np.float64)  # (N, d)
    rows /= np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9)
    centred = np.pad(rows - rows.mean(axis=0), ((0, 0), (0, 1)))  # The spare column serves d = 1.
    variances, axes = np.linalg.eigh(centred.T @ centred)
    points = centred @ axes[:, :-3:-1]  # (N, 2)
    extent = np.ptp(points, axis=0)
    scaled = np.where(extent > 1e-9, (points - points.min(axis=0)) / np.maximum(extent, 1e-9), 0.5)
    total = variances.sum()
    return scaled.tolist(), float(variances[-2:].sum() / total) if total > 1e-12 else 1.0
