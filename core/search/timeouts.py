"""Keeping the time lost on tactics that time out to a quarter, by holding back those that are likely to."""

from collections.abc import Iterable

from prover3d.core.lean.types import Outcome
from prover3d.core.search.experience import family_of
from prover3d.core.search.graph import Node

SHARE = 0.25
_HEAD_START = 0.25
_QUICK, _SLOW = 0.004, 0.03
"""Predicted seconds below which no tactic is held back, and from which every one is."""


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
        """While overspent: those predicted to be slow, or whose kind timed out on the way here."""
        if not self.overspent:
            return set()
        near = [node, *(edge.parent for edge in node.lineage())]
        timed_out = set[str]().union(*(self._families.get(each, ()) for each in near))
        candidates, predictions = node.candidates.all, node.candidates.predictions
        seconds = predictions.seconds.tolist() if predictions else [_QUICK] * len(candidates)
        return {
            index
            for index in indices
            if seconds[index] >= _SLOW
            or (seconds[index] >= _QUICK and family_of(candidates[index].tactic) in timed_out)
        }
