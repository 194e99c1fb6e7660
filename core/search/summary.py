"""Predictions in the compact form that events carry."""

import numpy as np

from prover3d.core.search.events import Predicted
from prover3d.core.transition.types import Predictions

_DIMENSIONS = 32


def summarise(predictions: Predictions) -> Predicted:
    embeddings = predictions.embeddings
    if embeddings.shape[1] > _DIMENSIONS:
        left, strength, _ = np.linalg.svd(embeddings, full_matrices=False)
        embeddings = (left * strength)[:, :_DIMENSIONS]
    return Predicted(*rounded(predictions), np.rint(127 * embeddings).astype(np.int8).tobytes())


def rounded(predictions: Predictions) -> tuple[list[float], list[float], list[float]]:
    """The chances of an error, the seconds and the promises."""
    return (
        (1 - predictions.success).round(4).tolist(),
        predictions.seconds.round(5).tolist(),
        predictions.promise.round(5).tolist(),
    )
