"""Which goal is next. Costs are in nats, and the cheapest goes first."""

import heapq
import itertools
import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from prover3d.core.generate.types import Critic
from prover3d.core.lean.types import Outcome
from prover3d.core.search.graph import Edge, Node
from prover3d.core.select.types import Pool
from prover3d.core.settings import Settings

_STEP = 0.35
_DOUBT = 0.45
"""The weight of how unlikely a step was to lead to a proof."""
_GROWTH = 1.2
"""For each e-fold growth of the printed goal."""
_SIBLING = 0.35
"""For each other goal that a step left and that is still open."""
_RETURN = 0.25
_LEFTOVER = 0.5
"""The weight of how much worse a goal's best untried candidate is than its best."""


def edge_cost(node: Node, candidate: int | None, outcome: Outcome, settings: Settings) -> float:
    """A person's step costs nothing, so that the search takes it up first."""
    if candidate is None or node.pool is None:
        return 0.0
    if settings.paper:
        return max(0.0, -float(node.pool.logp[candidate]))
    if predictions := node.pool.predictions:
        doubt = -math.log(
            max(predictions.promise[candidate], 1e-9) / max(predictions.success[candidate], 1e-9)
        )
    else:
        doubt = 1.5 + node.pool.logp[0] - node.pool.logp[candidate]
    growth = math.log(max((len(state.text) for state in outcome.states), default=1) / len(node.state.text))
    return max(0.1, _STEP + _DOUBT * float(doubt) + _GROWTH * growth)


def _merit(pool: Pool) -> NDArray[np.float64]:
    return np.log(np.maximum(pool.predictions.promise, 1e-9)) if pool.predictions else pool.logp


class Frontier:
    """The goals that could still help to prove `tops`. It is rebuilt whenever a status has changed."""

    def __init__(self, settings: Settings, critic: Critic | None) -> None:
        self.settings = settings
        self.stale = True
        self._critic = critic
        self._verdicts: dict[Node, float] = {}
        self._surcharges: dict[Node, float] = {}
        self._tops: Sequence[Node] = ()
        self._costs: dict[Node, float] = {}
        self._keys: dict[Node, float] = {}
        self._heap: list[tuple[float, int, Node]] = []
        self._order = itertools.count()

    def best(self, tops: Sequence[Node], besides: Node | None = None) -> Node | None:
        if self.stale or tops != self._tops:
            self.stale, self._tops = False, tops
            self._costs, self._keys, self._heap = {}, {}, []
            self._reach([(0.0, top) for top in tops])
        if besides:
            self._keys.pop(besides, None)
        while self._heap and self._keys.get(self._heap[0][2]) != self._heap[0][0]:
            heapq.heappop(self._heap)
        return self._heap[0][2] if self._heap else None

    def update(self, node: Node) -> None:
        """Take in what has run at the node."""
        if node.pool and not node.exhausted:
            merit = _merit(node.pool)
            leftover = float(merit.max() - merit[~node.pool.tried].max())
            self._surcharges[node] = _RETURN * node.draws + _LEFTOVER * leftover
        if not self.stale and node in self._costs:
            self._queue([node])
            self._reach([reached for edge in node.edges for reached in self._through(edge)])

    def _through(self, edge: Edge) -> list[tuple[float, Node]]:
        if not edge.alive:
            return []
        others = sum(not child.closed for child in edge.children) - 1
        cost = self._costs[edge.parent] + edge.cost + _SIBLING * max(0, others)
        return [(cost, child) for child in edge.children]

    def _reach(self, starts: list[tuple[float, Node]]) -> None:
        """Dijkstra's algorithm, from wherever costs have fallen."""
        waiting = sorted((cost, next(self._order), node) for cost, node in starts)
        reached = []
        while waiting:
            cost, _, node = heapq.heappop(waiting)
            if node.status not in ("proved", "failed") and cost < self._costs.get(node, math.inf):
                self._costs[node] = cost
                reached.append(node)
                for edge in node.edges:
                    for onward, child in self._through(edge):
                        heapq.heappush(waiting, (onward, next(self._order), child))
        self._queue(reached)

    def _queue(self, nodes: list[Node]) -> None:
        if self._critic and (new := [node for node in nodes if node not in self._verdicts]):
            self._verdicts.update(zip(new, self._critic.score([node.state for node in new]), strict=True))
        for node in nodes:
            if node.exhausted or node.depth >= self.settings.max_depth:
                self._keys.pop(node, None)
                continue
            if self._critic:
                key = -self._verdicts[node] + self._surcharges.get(node, 0.0)
            elif self.settings.order == "breadth":
                key = node.depth + node.draws
            else:
                key = self._costs[node] + self._surcharges.get(node, 0.0)
            self._keys[node] = key
            heapq.heappush(self._heap, (key, next(self._order), node))
