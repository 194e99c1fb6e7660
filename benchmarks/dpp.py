"""Time a draw of 8 from 64 with all selection probabilities, against DPPy's draw alone.

    pip install dppy && python benchmarks/dpp.py

Both sides start from the same qualities and embeddings, as at a new goal, and use one BLAS thread.
They take turns over the same goals, and each figure is the median time of a draw.
"""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", VECLIB_MAXIMUM_THREADS="1")

import statistics
import time

import numpy as np
from dppy.finite_dpps import FiniteDPP

from prover3d.core.select.dpp import cosines, k_dpp, sample, selection_probabilities
from prover3d.core.select.filters import log_quality, make_filter
from prover3d.core.select.types import Pool
from prover3d.core.settings import Settings
from prover3d.core.transition.types import Predictions

K, GOALS, DIMENSION = 8, 500, 128


def make_pool(rng: np.random.Generator, n: int, tried: int = 0) -> Pool:
    embeddings = rng.normal(size=(n, DIMENSION))
    embeddings /= np.linalg.norm(embeddings, axis=1, keepdims=True)
    predictions = Predictions(embeddings, rng.random(n), rng.lognormal(-6, 1, n), rng.random(n))
    logp = -np.sort(rng.exponential(2, n))
    return Pool(logp, predictions, np.arange(n) < tried, np.arange(n) < tried // 4)


def main() -> None:
    rng, dppy_rng = np.random.default_rng(0), np.random.RandomState(0)
    default = make_filter(Settings())

    def dppy(quality: np.ndarray, embeddings: np.ndarray) -> None:
        rows = np.exp(quality)[:, None] * embeddings
        FiniteDPP("likelihood", L=rows @ rows.T).sample_exact_k_dpp(K, random_state=dppy_rng)

    def ours(quality: np.ndarray, embeddings: np.ndarray) -> None:
        dpp = k_dpp(quality, cosines(embeddings), K)
        sample(dpp, rng)
        selection_probabilities(dpp)

    seconds: dict[str, list[float]] = {}
    for _ in range(GOALS):
        pool = make_pool(rng, 64)
        goal = (log_quality(pool, Settings(preset="paper")), pool.predictions.embeddings)
        for name, run, arguments in [
            ("DPPy, 8 from 64, draw alone", dppy, goal),
            ("prover3d, 8 from 64, with probabilities", ours, goal),
            ("default filter, 8 from 64", default.draw, (pool, K, rng)),
            ("default filter, 8 from 512, 64 tried", default.draw, (make_pool(rng, 512, 64), K, rng)),
        ]:
            start = time.perf_counter()
            run(*arguments)
            seconds.setdefault(name, []).append(time.perf_counter() - start)

    medians = [statistics.median(times) for times in seconds.values()]
    for name, median in zip(seconds, medians, strict=True):
        print(f"{name:42}{median * 1e3:7.3f} ms")
    print(f"DPPy's time over ours, on all 64: {medians[0] / medians[1]:.2f}")


if __name__ == "__main__":
    main()
