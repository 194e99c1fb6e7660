"""Short limits first: a tactic that is stopped early waits, and gets longer when it returns."""

import math
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from prover3d.core.lean.types import Outcome
from prover3d.core.search.graph import Node

FIRST_SLICE = 0.125
"""Seconds that a tactic gets at first."""
_LONGER = 4.0
_SETBACK = 3.0
"""Nats that a stopped candidate loses, for the filters that have no model."""
TYPICAL_SECONDS = 0.004
"""What a tactic that is not stopped is taken to cost."""


class TimeSlices:
    """Cheap candidates never run out, so a share of the work is set aside for the stopped ones.

    The share is counted in outcomes and never in seconds, so that a budget counted in tactics still repeats.
    """

    def __init__(self) -> None:
        self._stops: dict[tuple[Node, int], int] = {}
        self._credit = -2 * FIRST_SLICE

    def limit(self, node: Node, candidates: Sequence[int]) -> float:
        stops = max((self._stops.get((node, index), 0) for index in candidates), default=0)
        return FIRST_SLICE * _LONGER**stops

    def note(self, outcome: Outcome) -> None:
        self._credit += FIRST_SLICE if outcome.status == "timeout" else TYPICAL_SECONDS

    def postpone(self, node: Node, index: int, outcome: Outcome, time_slice: float) -> Outcome:
        """Put a candidate back among the untried, as one known to be slow."""
        assert node.pool
        self._stops[node, index] = round(math.log(time_slice / FIRST_SLICE, _LONGER)) + 1
        node.pool.tried[index] = False
        node.pool.logp[index] -= _SETBACK
        if node.pool.predictions:
            node.pool.predictions.seconds[index] = _LONGER * time_slice
        return replace(outcome, message=f"Stopped after {time_slice:g} s. If it runs again, it gets longer.")

    def due(self, cost: Callable[[Node], float]) -> tuple[Node, int] | None:
        """The stopped candidate that is most worth its next limit, if the share can pay for that."""
        if self._credit < _LONGER * FIRST_SLICE:
            return None
        waiting = []
        for node, index in self._stops:
            assert node.pool
            if not node.pool.tried[index] and cost(node) < math.inf:
                hope = node.pool.logp[index]
                if node.pool.predictions:
                    hope = math.log(
                        max(node.pool.predictions.promise[index], 1e-9) / self.limit(node, [index])
                    )
                waiting.append((cost(node) - hope, node, index))
        if not waiting:
            return None
        _, node, index = min(waiting, key=lambda entry: entry[0])
        if (limit := self.limit(node, [index])) > self._credit:
            return None
        self._credit -= limit
        return node, index
