"""Routine tactics: what a person would try first. They get a share of the work, whatever is predicted."""

import math
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from prover3d.core.generate.types import ROUTINE, Candidate
from prover3d.core.lean.types import Outcome
from prover3d.core.search.graph import Node
from prover3d.core.search.slices import FIRST_SLICE, TYPICAL_SECONDS, TimeSlices
from prover3d.core.select.filters import log_rate

SHARE = 0.4
"""The seconds that routine tactics earn for each second of other tactics."""
_HEAD_START = 0.25
_LONGER_LIMIT = 1.5
"""Nats for each e-fold growth of a tactic's limit, beside the cost of the way to its goal."""


def split_routine(candidates: Sequence[Candidate]) -> tuple[list[Candidate], tuple[int, ...]]:
    """The candidates without the trait that marks the routine ones, and the indices of those."""
    plain = list(candidates)
    routine = tuple(index for index, candidate in enumerate(plain) if ROUTINE in candidate.traits)
    for index in routine:
        plain[index] = replace(
            plain[index], traits=tuple(each for each in plain[index].traits if each != ROUTINE)
        )
    return plain, routine


class Routine:
    def __init__(self, slices: TimeSlices) -> None:
        self._slices = slices
        self._credit = _HEAD_START
        self._waiting: dict[Node, float] = {}
        """The goals with routine tactics left, each with the shortest limit among those."""

    def update(self, node: Node) -> None:
        if untried := self.untried(node):
            self._waiting[node] = min(self._slices.limit(node, [index]) for index in untried)
        else:
            self._waiting.pop(node, None)

    def note(self, outcome: Outcome, time_slice: float, *, on_credit: bool, timed: bool) -> None:
        """A budget counted in tactics is not `timed`: it must repeat, so no clock may steer it."""
        nominal = min(time_slice, 60.0) if outcome.status == "timeout" else TYPICAL_SECONDS
        self._credit += (-1 if on_credit else SHARE) * (outcome.seconds if timed else nominal)

    def due(self, cost: Callable[[Node], float]) -> tuple[Node, list[int]] | None:
        """The routine tactics to run now, at the goal that is cheapest to reach.

        A goal's first round runs together, and at the hole's own goal it waits only for the first draw.
        Those that were stopped return one at a time.
        """

        def key(node: Node) -> float:
            return cost(node) + _LONGER_LIMIT * math.log(self._waiting[node] / FIRST_SLICE)

        node = min(self._waiting, key=key, default=None)
        if node is None or cost(node) == math.inf or not (node.depth or node.draws):
            return None
        limit = self._waiting[node]
        if self._credit < 0 and (node.depth or limit > FIRST_SLICE):
            return None
        ready = [index for index in self.untried(node) if self._slices.limit(node, [index]) == limit]
        return node, ready if limit == FIRST_SLICE else ready[:1]

    @staticmethod
    def untried(node: Node) -> Sequence[int]:
        """The most hopeful first."""
        if (pool := node.pool) is None or not node.routine:
            return []
        hope = log_rate(pool.logp, pool.predictions) if pool.predictions else pool.logp
        return sorted((index for index in node.routine if not pool.tried[index]), key=lambda at: -hope[at])
