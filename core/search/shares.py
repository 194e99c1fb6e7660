"""Work that gets a share of the time, whatever the model predicts: routine tactics and slow rules."""

import math
from collections.abc import Callable

from prover3d.core.lean.types import Outcome
from prover3d.core.search.candidates import FIRST_SLICE
from prover3d.core.search.graph import Node
from prover3d.core.search.slices import TYPICAL_SECONDS

ROUTINE_SHARE = 0.4
"""The seconds that routine tactics earn for each second of other tactics."""
_HEAD_START = 0.25
_LONGER_LIMIT = 1.5
"""Nats for each e-fold growth of a tactic's limit, beside the cost of the way to its goal."""
RULES_SHARE = 0.25
"""The seconds that slow rules earn for each second of tactics."""
TYPICAL_RULE_SECONDS = 0.1


def nominal_seconds(outcome: Outcome, time_slice: float) -> float:
    """For a budget counted in tactics. It must repeat, so no clock may steer it."""
    return min(time_slice, 60.0) if outcome.status == "timeout" else TYPICAL_SECONDS


class Routine:
    """What a person would try first."""

    def __init__(self) -> None:
        self._credit = _HEAD_START
        self._waiting: dict[Node, float] = {}
        """The goals with routine tactics left, each with the shortest limit among those."""

    def update(self, node: Node) -> None:
        candidates = node.candidates
        if limits := [candidates.time_slice([at]) for at in candidates.routine if candidates.is_untried(at)]:
            self._waiting[node] = min(limits)
        else:
            self._waiting.pop(node, None)

    def note(self, seconds: float, *, own: bool) -> None:
        self._credit += (-1 if own else ROUTINE_SHARE) * seconds

    def due(self, cost: Callable[[Node], float]) -> tuple[Node, list[int]] | None:
        """The routine tactics to run now, at the goal that is cheapest to reach.

        A goal's first round runs together, and at the hole's own goal it waits only for the first draw.
        Those that were stopped return one at a time.
        """

        def key(node: Node) -> float:
            return cost(node) + _LONGER_LIMIT * math.log(self._waiting[node] / FIRST_SLICE)

        node = min(self._waiting, key=key, default=None)
        if node is None or cost(node) == math.inf or not (node.depth or node.candidates.draws):
            return None
        limit, candidates = self._waiting[node], node.candidates
        if self._credit < 0 and (node.depth or limit > FIRST_SLICE):
            return None
        ready = [index for index in candidates.untried_routine() if candidates.time_slice([index]) == limit]
        return node, ready if limit == FIRST_SLICE else ready[:1]


class SlowRules:
    """A goal's slow rules wait until its first draw has failed."""

    def __init__(self) -> None:
        self._credit = 0.0
        self._waiting: dict[Node, None] = {}

    def update(self, node: Node) -> None:
        candidates = node.candidates
        if candidates.slow_rules and (candidates.draws or not candidates.drawable):
            self._waiting[node] = None
        else:
            self._waiting.pop(node, None)

    def note(self, seconds: float, *, own: bool) -> None:
        self._credit += (-1 if own else RULES_SHARE) * seconds

    def due(self, way: Callable[[Node], float], *, idle: bool) -> Node | None:
        """The goal that is cheapest to reach. A worker that would be `idle` needs no credit."""
        if self._credit < 0 and not idle:
            return None
        node = min(self._waiting, key=way, default=None)
        return node if node and way(node) < math.inf else None
