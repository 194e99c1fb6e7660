"""Which goal is next. Costs are in nats, and the cheapest goes first."""

import heapq
import itertools
import math
import re
from collections.abc import Sequence

import numpy as np

from prover3d.core.generate.types import Critic
from prover3d.core.lean.types import Outcome, State
from prover3d.core.search.graph import Edge, Node
from prover3d.core.select.filters import log_rate
from prover3d.core.select.types import Pool
from prover3d.core.settings import Settings

# These weights are rounded from regressions of which draws ended up in proofs.
_STEP = 0.25
_DOUBT = 0.45
"""The weight of how unlikely a step was to lead to a proof."""
_MODELS_DOUBT = 0.6
"""The transition model's share in that doubt. The rest is the generator's."""
_ROUTINE_DOUBT = 2.5
"""The most doubt for a routine opening, so that no prediction can starve the goals that it leaves."""
_OPENING = re.compile(r"intro .*|.*induction .* => \?_")
_GROWTH, _SHRINKING = 0.5, 2.0
"""For each e-fold change in the size of the printed goal."""
_SIBLING = 0.7
"""For each other goal that a step left and that is still open."""
_REFUTED = 3.0
_RETURN = 1.3
"""For each e-fold growth in the number of draws that a goal has had."""
_LEFTOVER = 0.5
"""With no model: the weight of how much worse a goal's best untried candidate is than its best."""
_PROSPECT = 0.4
"""With a model: the weight of how far a goal's next draw falls short of `_GOOD_RATE`."""
_GOOD_RATE = 2.3
"""Proofs a second. A goal that has no predictions yet is hoped to be this good."""
SWEEP_AFTER = 300
"""The tactics after which every other turn is a sweep's."""


def edge_cost(node: Node, candidate: int | None, outcome: Outcome, settings: Settings) -> float:
    """A person's step costs nothing, so that the search takes it up first."""
    if candidate is None or node.pool is None:
        return 0.0
    if settings.paper:
        return max(0.0, -float(node.pool.logp[candidate]))
    doubt = 1.5 + node.pool.logp[0] - node.pool.logp[candidate]
    if predictions := node.pool.predictions:
        given = max(predictions.promise[candidate], 1e-9) / max(predictions.success[candidate], 1e-9)
        doubt = (1 - _MODELS_DOUBT) * doubt - _MODELS_DOUBT * math.log(given)
    if candidate in node.routine and _OPENING.fullmatch(outcome.tactic):
        doubt = min(doubt, _ROUTINE_DOUBT)
    growth = math.log(max(map(_size, outcome.states), default=1) / _size(node.state))
    cost = _STEP + _DOUBT * float(doubt) + (_GROWTH if growth > 0 else _SHRINKING) * growth
    return max(0.1, cost) + _REFUTED * _refutes(node.state, outcome)


def _refutes(state: State, outcome: Outcome) -> bool:
    """Whether a step turned the target into `False` and gave nothing new to derive it from."""
    context = _untagged(state).partition("⊢")[0]
    return any(_untagged(child) == f"{context}⊢ False" for child in outcome.states)


def _untagged(state: State) -> str:
    return re.sub(r"^case .*\n", "", state.text)


def _size(state: State) -> float:
    """A new hypothesis is more often a help than a burden, so the context counts for less."""
    context, _, target = state.text.partition("⊢")
    return 20 + 0.3 * len(context) + len(target)


def _surcharge(pool: Pool, draws: int, settings: Settings) -> float:
    """For how much has failed at a goal, and how poor the best of its untried candidates are."""
    if settings.paper or pool.tried.all():
        return 0.0
    waiting = _RETURN * math.log1p(draws)
    if pool.predictions is None:
        return waiting + _LEFTOVER * float(pool.logp.max() - pool.logp[~pool.tried].max())
    best = np.sort(log_rate(pool.logp, pool.predictions)[~pool.tried])[-4:]
    return waiting + _PROSPECT * (math.log(_GOOD_RATE) - max(float(best.mean()), -20.0))


def sweeps(settings: Settings, tactics_run: int) -> bool:
    return settings.order == "best" and tactics_run >= SWEEP_AFTER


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
        self._by_cost: list[tuple[float, int, Node]] = []
        self._order = itertools.count()
        self._sweeping = False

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

    def cost(self, node: Node) -> float:
        """Of the way to a goal, as of the last call of `best`. Infinite if it cannot help."""
        return self._costs[node] if node in self._keys else math.inf

    def update(self, node: Node) -> None:
        """Take in what has run at the node."""
        if node.pool and not node.exhausted:
            self._surcharges[node] = _surcharge(node.pool, node.draws, self.settings)
        if not self.stale and node in self._costs:
            self._queue([node])
            self._reach([reached for edge in node.edges for reached in self._through(edge)])

    def _through(self, edge: Edge) -> list[tuple[float, Node]]:
        # An exploring search comes to proved goals too, but takes no detour round one that a tactic solves.
        if not edge.alive or (edge.parent.proof and edge.parent.proof.outcome.closes):
            return []
        left = sum(not child.closed for child in edge.children)
        # A step is forgiven the share of its cost that belongs to the goals already closed.
        share = 1 if self.settings.paper else max(left, 1) / max(len(edge.children), 1)
        cost = self._costs[edge.parent] + share * edge.cost + _SIBLING * max(0, left - 1)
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
            heapq.heappush(self._by_cost, (self._costs[node], next(self._order), node))
