"""The seam for transition models."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from msgspec import Struct

from prover3d.core.generate.types import Candidate
from prover3d.core.lean.types import Status

if TYPE_CHECKING:
    from numpy import float64
    from numpy.typing import NDArray


class Transition(Struct, frozen=True):
    """One tactic that Lean ran."""

    candidate: Candidate
    status: Status
    seconds: float
    output: str
    """The new goals, or the error."""
    useful: bool
    """Whether it starts one of the shallowest proofs that were found of its goal."""

    @property
    def succeeded(self) -> bool:
        return self.status in ("solved", "progress")


class Expansion(Struct, frozen=True):
    """Every transition from one goal. Training reads a re-iterable source of these."""

    module: str
    theorem: str
    goal: str
    proved: bool
    transitions: tuple[Transition, ...]
    untried: tuple[Candidate, ...] = ()
    """Proposed here, but never run."""


@dataclass(frozen=True)
class Predictions:
    embeddings: NDArray[float64]  # (N, d), unit rows
    success: NDArray[float64]  # (N,), calibrated
    seconds: NDArray[float64]  # (N,)
    promise: NDArray[float64]  # (N,), the chance of leading to a proof
    revise: Callable[[Sequence[int], Sequence[Transition]], Predictions] | None = None
    """The predictions, given all that have run at the goal: their indices and what they did, in order."""


class TransitionModel(Protocol):
    @property
    def device(self) -> str:
        """Where it runs, such as `cpu` or `cuda:0`."""

    def predict(self, goal: str, theorem: str | None, candidates: Sequence[Candidate]) -> Predictions: ...
