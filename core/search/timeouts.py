"""Keeping the time lost on tactics that time out to a quarter, by holding back those that are likely to."""

from collections.abc import Iterable

from prover3d.core.lean.types import Outcome
from prover3d.core.search.experience import family_of
from prover3d.core.search.graph import Node

SHARE = 0.25
_HEAD_START = 0.25
_QUICK = 0.007
"""A tactic that is predicted to take fewer seconds is never held back."""


class TimeoutShare:
    def __init__(self) -> None:
        self._credit = _HEAD_START
        self._families: dict[Node, set[str]] = {}
        """At each goal, the kinds of tactic that have timed out there."""

    @property
    def overspent(self) -> bool:
        return self._credit < 0

    def note(self, node: Node, tactic: str, outcome: Outcome, seconds: float) -> None:
        if outcome.status == "timeout":
            self._credit -= seconds
            self._families.setdefault(node, set()).add(family_of(tactic))
        else:
            self._credit += seconds * SHARE / (1 - SHARE)

    def held_back(self, node: Node, indices: Iterable[int]) -> set[int]:
        """Those whose kind has timed out at this goal or at its parent, while the share is overspent."""
        near = [node, node.parents[0].parent] if node.depth else [node]
        if not (
            self.overspent and (slow := set[str]().union(*(self._families.get(each, ()) for each in near)))
        ):
            return set()
        candidates, predictions = node.candidates.all, node.candidates.predictions
        return {
            index
            for index in indices
            if family_of(candidates[index].tactic) in slow
            and not (predictions and predictions.seconds[index] < _QUICK)
        }
