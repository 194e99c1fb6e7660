"""Short limits first: a tactic that is stopped early waits, and gets longer when it returns."""

import math
from collections.abc import Callable

from prover3d.core.lean.types import Outcome
from prover3d.core.search.candidates import FIRST_SLICE, LONGER
from prover3d.core.search.graph import Node

TYPICAL_SECONDS = 0.004
"""What a tactic that is not stopped is taken to cost."""


class StoppedTactics:
    """Cheap candidates never run out, so a share of the work is set aside for the stopped ones.

    The share is counted in outcomes and never in seconds, so that a budget counted in tactics still repeats.
    """

    def __init__(self) -> None:
        self._stopped: dict[tuple[Node, int], None] = {}
        self._credit = -2 * FIRST_SLICE

    def note(self, outcome: Outcome) -> None:
        self._credit += FIRST_SLICE if outcome.status == "timeout" else TYPICAL_SECONDS

    def add(self, node: Node, index: int) -> None:
        self._stopped[node, index] = None

    def due(self, cost: Callable[[Node], float]) -> tuple[Node, int] | None:
        """The stopped candidate that is most worth its next limit, if the share can pay for that."""
        if self._credit < LONGER * FIRST_SLICE:
            return None
        waiting = [
            (node, index)
            for node, index in self._stopped
            if node.candidates.is_untried(index) and cost(node) < math.inf
        ]
        if not waiting:
            return None
        node, index = min(waiting, key=lambda entry: cost(entry[0]) - _hope(*entry))
        if (limit := node.candidates.time_slice([index])) > self._credit:
            return None
        self._credit -= limit
        return node, index


def _hope(node: Node, index: int) -> float:
    candidates = node.candidates
    if candidates.predictions is None:
        return float(candidates.logp[index])
    return math.log(max(candidates.predictions.promise[index], 1e-9) / candidates.time_slice([index]))
