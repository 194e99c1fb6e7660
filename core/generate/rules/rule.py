"""What a rule is, and the short ways to write its function."""

import functools
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from msgspec import Struct

from prover3d.core.generate.rules.goal import Goal

FROM_GOAL = "made from the goal"


class Offer(Struct, gc=False):
    tactic: str
    origin: str = FROM_GOAL
    """For people."""
    evidence: float = 0.0
    """What speaks for it at this goal, in nats. It is added to its rule's prior."""
    traits: tuple[str, ...] = ()
    """For the transition model."""
    routine: bool = False


class Subject(Struct, gc=False):
    """Something that several rules make tactics for, such as a hypothesis or a lemma that matches."""

    origin: str
    evidence: float
    traits: tuple[str, ...]


R = TypeVar("R")
S = TypeVar("S", bound=Subject)
Propose = Callable[[Goal], Iterable[Offer]]


@dataclass(frozen=True)
class Work(Generic[R]):
    """A slow rule's task at one goal."""

    compute: Callable[[], R]
    """It runs in another process, so it must be fit for `pickle`, and cannot use the goal."""
    propose: Callable[[R], Iterable[Offer]]


@dataclass(frozen=True)
class Slow:
    """Marks a rule as slow. `plan` must be quick, and gives None if there is nothing to do."""

    plan: Callable[[Goal], Work[Any] | None]


@dataclass(frozen=True)
class Needs:
    target: Collection[str] = ()
    """If any are given, the target's head must be one of them."""
    constants: Collection[str] = ()
    """If any are given, the goal must have one of them."""
    proofs: bool = False
    """Whether some hypothesis must be a proof."""
    tactics: Sequence[str] = ()
    """One use of each tactic that the imports must have."""
    lemmas: Sequence[str] = ()
    """Those that the imports must have."""

    def met_by(self, goal: Goal) -> bool:
        return (
            (not self.target or goal.head in self.target)
            and not (self.constants and goal.constants.isdisjoint(self.constants))
            and not (self.proofs and not goal.proofs)
        )


NOTHING = Needs()


@dataclass(frozen=True)
class Rule:
    name: str
    prior: float
    """The logarithm of its tactics' weight, before any evidence."""
    propose: Propose | Slow
    needs: Needs = NOTHING
    routine: bool = False
    """Whether all its tactics are what a person would try first."""
    shown_as: str | None = None
    """The name that the transition model is given in the place of its own."""

    @functools.cached_property
    def label(self) -> str:
        return self.shown_as or self.name


def one(write: str | Callable[[Goal], object]) -> Propose:
    """A rule with at most one tactic: this text, or what the function returns if that is text."""

    def propose(goal: Goal) -> list[Offer]:
        tactic = write if isinstance(write, str) else write(goal)
        return [Offer(tactic)] if tactic and isinstance(tactic, str) else []

    return propose


def each(
    subjects: Callable[[Goal], Iterable[S]],
    write: Callable[[S, Goal], object],
    plus: Callable[[S], float] | None = None,
    routine: Callable[[S], bool] | None = None,
) -> Propose:
    """A rule with a tactic for each subject for which `write` returns text. `plus` adds to the evidence."""

    def propose(goal: Goal) -> list[Offer]:
        return [
            Offer(
                tactic,
                it.origin,
                it.evidence + (plus(it) if plus else 0),
                it.traits,
                bool(routine and routine(it)),
            )
            for it in subjects(goal)
            if (tactic := write(it, goal)) and isinstance(tactic, str)
        ]

    return propose


def lemma_list(names: Sequence[str]) -> str:
    """What follows `simp` or `grind`."""
    return f" [{', '.join(names)}]" if names else ""
