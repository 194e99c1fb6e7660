"""What every architecture gives to the one predictor and the one training loop."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from prover3d.core.generate.types import Candidate
from prover3d.core.transition.arrays import Array, Arrays
from prover3d.core.transition.batch import Batch, Columns, Indices, Labels

# The predictor's outputs. PROMISE is the logit of being useful given success.
SUCCESS, PROMISE, LOG_TIME, SPREAD = range(4)
HEADS = 4
TYPICAL_SECONDS = 0.003  # The zero of LOG_TIME, so that a fresh network starts near the answer.
# What `calibration` and `longest` are before any training.
UNCALIBRATED, FIRST_LONGEST = ((1.0, 0.0), (1.0, 0.0)), 1e-3


class Reading(NamedTuple):
    embeddings: Array  # (N, d), unit rows
    heads: Array  # (N, HEADS)
    memory: tuple[Array, ...] = ()  # what `revise` needs


class Network(ABC):
    small: ClassVar[bool]
    """Whether it is fastest on one thread of the CPU."""
    calibration: Array  # (2, 2): slope and intercept for SUCCESS and PROMISE
    longest: Array  # The most seconds that it has seen a tactic take.
    predicts = True
    """An autoencoder has no predictor, so only its embeddings mean anything."""

    @property
    @abstractmethod
    def arrays(self) -> Arrays: ...

    @abstractmethod
    def encode(
        self, goal: str, theorem: str | None, candidates: Sequence[Candidate], outputs: Sequence[str] = ()
    ) -> tuple[Columns, Columns]:
        """The columns of the goal and of its tactics. `outputs` are given in training."""

    @abstractmethod
    def read(self, batch: Batch) -> Reading: ...

    def read_goal(self, goal: str, theorem: str | None, candidates: Sequence[Candidate]) -> Reading:
        return self.read(Batch.at_one_goal(*self.encode(goal, theorem, candidates)))

    def revise(self, reading: Reading, rows: Indices, seen: Labels, known: NDArray[np.bool_]) -> Array:
        """The heads, given what the T `rows` did. `known` (N, T) is which of that each tactic may go by."""
        return reading.heads

    def interpret(self, heads: Array) -> NDArray[np.float64]:
        """(3, N): the chance of success, the chance of being useful, and the expected seconds."""
        arrays, xp = self.arrays, self.arrays.xp
        success, given = arrays.sigmoid(heads[:, :2] * self.calibration[:, 0] + self.calibration[:, 1]).T
        # A log-normal's mean.
        seconds = TYPICAL_SECONDS * xp.exp(heads[:, LOG_TIME] + self.variance(heads) / 2)
        answers = xp.stack([success, success * given, xp.minimum(seconds, self.longest)])
        return arrays.numpy(answers).astype(np.float64)

    def variance(self, heads: Array) -> Array:
        """Of the log time. Bounded, so that neither the loss nor the expected time can run away."""
        return 0.05 + 4 * self.arrays.sigmoid(heads[:, SPREAD])


def log_time(seconds: NDArray[np.floating]) -> NDArray[np.float32]:
    return np.asarray(np.log(np.maximum(seconds, 1e-5) / TYPICAL_SECONDS), np.float32)
