"""The graph of goals. A node is proved by any one edge, and an edge needs all of its children.

open         worth working on
proved       some edge has only proved children, and rests on nothing
conditional  the same, but some step rests on a `sorry` or an axiom; it is still worked on
failed       every candidate has run, and every edge has a failed child
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from prover3d.core.lean.types import Outcome, State
from prover3d.core.search.candidates import CandidateSet
from prover3d.core.search.events import NodeStatus


@dataclass(eq=False)
class Node:
    id: int
    state: State
    depth: int
    """The fewest steps in which it has been reached."""
    status: NodeStatus = "open"
    proof: Edge | None = None
    parents: list[Edge] = field(default_factory=list)
    """The first is the edge that made the node, unless it is a root."""
    edges: list[Edge] = field(default_factory=list)
    """Only those whose tactic succeeded."""
    expanded: bool = False
    """Whether the generators have given it its candidates."""
    candidates: CandidateSet = field(default_factory=CandidateSet)
    ran: dict[str, Outcome] = field(default_factory=dict)
    """The latest outcome of each text that has run here."""
    exhausted: bool = False
    """Whether its candidates were exhausted when the last job there ended."""

    @property
    def has_work(self) -> bool:
        return not self.exhausted and (not self.expanded or self.candidates.drawable)

    @property
    def closed(self) -> bool:
        return self.status in ("proved", "conditional")

    def lineage(self) -> Iterator[Edge]:
        """The edges by which the node was first reached, the latest first."""
        node = self
        while node.depth:
            yield node.parents[0]
            node = node.parents[0].parent


@dataclass(eq=False)
class Edge:
    id: int
    parent: Node
    outcome: Outcome
    children: tuple[Node, ...]
    cost: float
    banned: bool = False
    """Lean's check held this step against a script."""

    @property
    def alive(self) -> bool:
        return not self.banned and all(child.status != "failed" for child in self.children)


class Graph:
    def __init__(
        self, added: Callable[[Node], None], changed: Callable[[Node], None], moved: Callable[[], None]
    ) -> None:
        """`changed` is told of a new status, and `moved` that a goal has been reached in fewer steps."""
        self.nodes: list[Node] = []
        self._by_key: dict[str, Node] = {}
        self._added, self._changed, self._moved = added, changed, moved

    def node_for(self, state: State, depth: int) -> Node:
        if state.key not in self._by_key:
            self._by_key[state.key] = node = Node(len(self.nodes), state, depth)
            self.nodes.append(node)
            self._added(node)
        return self._by_key[state.key]

    def connect(self, number: int, parent: Node, outcome: Outcome, cost: float) -> Edge:
        children = tuple(self.node_for(state, parent.depth + 1) for state in outcome.states)
        edge = Edge(number, parent, outcome, children, cost)
        parent.edges.append(edge)
        for child in children:
            child.parents.append(edge)
        nearer = [edge]
        for above in nearer:
            for child in above.children:
                if child.depth > above.parent.depth + 1:
                    child.depth = above.parent.depth + 1
                    nearer += child.edges
                    self._moved()
        return edge

    def settle(self, node: Node) -> None:
        """Bring the node's status up to date, and then those above it."""
        waiting = [node]
        while waiting:
            node = waiting.pop()
            status, proof = _standing(node)
            if status != node.status:
                node.status, node.proof = status, proof
                self._changed(node)
                waiting += [edge.parent for edge in node.parents]

    def ban(self, edge: Edge) -> None:
        """Give up a step. All that leaned on it is opened first, so that no cycle can hold itself up."""
        edge.banned = True
        opened, waiting = [], [edge]
        while waiting:
            edge = waiting.pop()
            if (node := edge.parent).proof is edge:
                node.status, node.proof = "open", None
                self._changed(node)
                opened.append(node)
                waiting += node.parents
        for node in opened:
            self.settle(node)


def _standing(node: Node) -> tuple[NodeStatus, Edge | None]:
    closing = [
        edge for edge in node.edges if not edge.banned and all(child.closed for child in edge.children)
    ]
    for edge in closing:
        if not edge.outcome.rests_on and all(child.status == "proved" for child in edge.children):
            return "proved", edge
    if closing:
        return "conditional", closing[0]
    return "failed" if node.exhausted and not any(edge.alive for edge in node.edges) else "open", None
