"""Which goal is next. Costs are in nats, and the cheapest goes first."""

import heapq
import itertools
import math
from collections.abc import Sequence

from prover3d.core.generate.types import Critic
from prover3d.core.search.costs import SIBLING
from prover3d.core.search.graph import Edge, Node
from prover3d.core.search.policy import policy_for
from prover3d.core.settings import Settings

SWEEP_AFTER = 300
"""The tactics after which every other turn is a sweep's."""


def sweeps(settings: Settings, tactics_run: int) -> bool:
    return settings.order == "best" and tactics_run >= SWEEP_AFTER


class Frontier:
    """The goals that could still help to prove `tops`. It is rebuilt whenever a status has changed."""

    def __init__(self, settings: Settings, critic: Critic | None) -> None:
        self.configure(settings)
        self._critic = critic
        self._verdicts: dict[Node, float] = {}
        self._surcharges: dict[Node, float] = {}
        self._tops: Sequence[Node] = ()
        self._costs: dict[Node, float] = {}
        self._keys: dict[Node, float] = {}
        self._heap: list[tuple[float, int, Node]] = []
        self._by_cost: list[tuple[float, int, Node]] = []
        self._order = itertools.count()
        self._sweeping = False

    def configure(self, settings: Settings) -> None:
        self.settings, self.policy, self.stale = settings, policy_for(settings), True

    def outdate(self) -> None:
        self.stale = True

    def choose(self, tops: Sequence[Node], tactics_run: int) -> Node | None:
        """The best goal, or on a sweep's turn the cheapest to reach, however poor its candidates look.

        New goals never run out. With no sweep, a good tactic that is misjudged would wait for ever.
        """
        best = self.best(tops)
        self._sweeping = not self._sweeping and sweeps(self.settings, tactics_run)
        while self._by_cost and self.cost(self._by_cost[0][2]) != self._by_cost[0][0]:
            heapq.heappop(self._by_cost)
        return self._by_cost[0][2] if self._sweeping and self._by_cost else best

    def best(self, tops: Sequence[Node], besides: Node | None = None) -> Node | None:
        if self.stale or tops != self._tops:
            self.stale, self._tops = False, tops
            self._costs, self._keys, self._heap, self._by_cost = {}, {}, [], []
            self._reach([(0.0, top) for top in tops])
        if besides:
            self._keys.pop(besides, None)
        while self._heap and self._keys.get(self._heap[0][2]) != self._heap[0][0]:
            heapq.heappop(self._heap)
        return self._heap[0][2] if self._heap else None

    def way(self, node: Node) -> float:
        """The cost of the way to a goal, as of the last call of `best`. Infinite if it cannot help."""
        return self._costs.get(node, math.inf)

    def cost(self, node: Node) -> float:
        """The same, but also infinite if the goal has nothing to run."""
        return self._costs[node] if node in self._keys else math.inf

    def update(self, node: Node) -> None:
        """Take in a change to the node's candidates."""
        if node.expanded and not node.exhausted:
            self._surcharges[node] = self.policy.surcharge(node.candidates)
        if not self.stale and node in self._costs:
            self._queue([node])

    def add(self, edge: Edge) -> None:
        if not self.stale and edge.parent in self._costs:
            self._reach(self._through(edge))

    def _through(self, edge: Edge) -> list[tuple[float, Node]]:
        # An exploring search comes to proved goals too, but takes no detour round one that a tactic solves.
        if not edge.alive or (edge.parent.proof and edge.parent.proof.outcome.closes):
            return []
        left = sum(not child.closed for child in edge.children)
        share = self.policy.share_left(left, len(edge.children))
        cost = self._costs[edge.parent] + share * edge.cost + SIBLING * max(0, left - 1)
        return [(cost, child) for child in edge.children]

    def _reach(self, starts: list[tuple[float, Node]]) -> None:
        """Dijkstra's algorithm, from wherever costs have fallen."""
        waiting = sorted((cost, next(self._order), node) for cost, node in starts)
        reached = []
        while waiting:
            cost, _, node = heapq.heappop(waiting)
            wanted = node.status != "failed" and (node.status != "proved" or self.settings.explore)
            if wanted and cost < self._costs.get(node, math.inf):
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
            if not node.has_work or node.depth >= self.settings.max_depth:
                self._keys.pop(node, None)
                continue
            if self._critic:
                key = -self._verdicts[node] + self._surcharges.get(node, 0.0)
            elif self.settings.order == "breadth":
                key = node.depth + node.candidates.draws
            else:
                key = self._costs[node] + self._surcharges.get(node, 0.0)
            self._keys[node] = key
            heapq.heappush(self._heap, (key, next(self._order), node))
            heapq.heappush(self._by_cost, (self._costs[node], next(self._order), node))
