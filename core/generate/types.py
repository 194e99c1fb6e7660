"""The seam for generators."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from msgspec import Struct

from prover3d.core.lean.types import State, TacticRunner

RULE = "rule:"
"""How the trait starts that names a candidate's rule."""
ROUTINE = "routine"
"""The trait of a candidate that a person would try first. The search keeps it from the transition model."""


class Candidate(Struct, frozen=True, array_like=True):
    tactic: str
    logp: float
    origin: str = ""
    """Where it came from, for people."""
    traits: tuple[str, ...] = ()
    """What the generator knows of it, as short tags for the transition model. They name no lemma."""


class Query(Struct, frozen=True):
    state: State
    n: int
    seed: int = 0
    theorem: str | None = None
    steps: tuple[str, ...] = ()
    """The tactics that led from the root to this state."""
    closers: tuple[str, ...] = ()
    """A few tactics that have closed other goals of this search, the latest first."""
    routine: bool = False
    """Whether the search runs routine candidates early. They are then among the `n`, however they score."""
    malformed: frozenset[str] = frozenset()
    """Tactics that have failed in this search for their own wording, and would hardly fare better here."""


class Generator(Protocol):
    @property
    def slow(self) -> bool:
        """Whether to call `propose` on another thread, for the next goal, while Lean works on this one."""

    def prepare(self, runner: TacticRunner) -> None:
        """Get ready for a new hole. This is off the search's clock, so it must not search."""

    def propose(self, query: Query) -> Sequence[Candidate]:
        """Up to `query.n` candidates, in any order. The search merges repeats."""


@dataclass(frozen=True)
class SlowRule:
    """Work on one goal that takes too long for `propose`. The search gives it to a worker."""

    name: str
    run: Callable[[float, threading.Event], Callable[[], Sequence[Candidate]]]
    """Called on another thread, so it must not ask Lean. It ends after that many seconds, or once the event
    is set. What it returns is called on the search's thread, may ask Lean, and gives the candidates."""


@runtime_checkable
class HasSlowRules(Protocol):
    def slow_rules(self, query: Query) -> Sequence[SlowRule]:
        """Those that suit the goal. It is called straight after `propose`, with the same query."""

    def close(self) -> None:
        """End whatever its slow rules run in."""


class Critic(Protocol):
    def score(self, states: Sequence[State]) -> Sequence[float]:
        """Higher is closer to a proof."""
