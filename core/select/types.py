"""The seam for filters."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from prover3d.core.transition.types import Predictions


@dataclass(frozen=True)
class Pool:
    """The N candidates at one goal, in the generator's order."""

    logp: NDArray[np.float64]  # (N,)
    predictions: Predictions | None
    tried: NDArray[np.bool_]  # (N,), already run here
    succeeded: NDArray[np.bool_]  # (N,), run here with success


@dataclass(frozen=True)
class Draw:
    picked: tuple[int, ...]
    """Indices of untried candidates, in the order in which to run them."""
    probabilities: NDArray[np.float64]  # (N,), each candidate's chance of being in such a draw


class Filter(Protocol):
    @property
    def needs_model(self) -> bool:
        """Whether `Pool.predictions` must be there."""

    def draw(self, pool: Pool, k: int, rng: np.random.Generator) -> Draw: ...
