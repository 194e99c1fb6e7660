"""The seam for filters."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from prover3d.core.errors import Prover3DError
from prover3d.core.transition.types import Predictions


@dataclass(frozen=True)
class Pool:
    """The N candidates at one goal, in the generator's order."""

    logp: NDArray[np.float64]  # (N,)
    predictions: Predictions | None
    tried: NDArray[np.bool_]  # (N,), already run here, or running
    succeeded: NDArray[np.bool_]  # (N,), run here with success
    running: NDArray[np.bool_] | None = None  # (N,), given to a worker, with no outcome yet


@dataclass(frozen=True)
class Draw:
    picked: tuple[int, ...]
    """Indices of untried candidates, in the order in which to run them."""
    probabilities: NDArray[np.float64]  # (N,), each candidate's chance of being in such a draw


def checked_draw(draw: object, pool: Pool) -> Draw:
    """A filter may be the user's own."""
    if not (isinstance(draw, Draw) and isinstance(draw.picked, tuple)):
        raise Prover3DError("A filter must return a Draw, with a tuple of indices as `picked`.")
    if not (isinstance(draw.probabilities, np.ndarray) and draw.probabilities.shape == pool.logp.shape):
        raise Prover3DError("A filter must give an array with one probability for each candidate.")
    untried = {index for index in draw.picked if index in range(len(pool.tried)) and not pool.tried[index]}
    if len(untried) != len(draw.picked):
        raise Prover3DError(f"A filter picked {draw.picked}. It must pick distinct, untried candidates.")
    return Draw(tuple(map(int, draw.picked)), draw.probabilities)


def checked_predictions(predictions: Predictions) -> Predictions:
    """One number that is not finite would drop its goal from the search without a word."""
    parts = predictions.success, predictions.seconds, predictions.promise, predictions.embeddings
    if not all(np.isfinite(part.sum()) for part in parts):
        raise Prover3DError(
            "The transition model gave a score that is not a number, so it is damaged. Give another --model."
        )
    return predictions


class Filter(Protocol):
    @property
    def needs_model(self) -> bool:
        """Whether `Pool.predictions` must be there."""

    def draw(self, pool: Pool, k: int, rng: np.random.Generator) -> Draw: ...
