"""What the graph caches agrees with working it out again, whatever the tactics do."""

import random

import pytest

from prover3d.core.lean.types import Outcome, State
from prover3d.core.search.graph import Graph


def closure(nodes, usable):
    """The least set that holds each node with a usable edge whose children it holds."""
    closed = set()
    while new := {
        node
        for node in nodes
        if node not in closed and any(usable(edge) and closed >= set(edge.children) for edge in node.edges)
    }:
        closed |= new
    return closed


def distances(root):
    found, waiting = {root: 0}, [root]
    for node in waiting:
        for child in (child for edge in node.edges for child in edge.children if child not in found):
            found[child] = found[node] + 1
            waiting.append(child)
    return found


def assert_founded(node, above=()):
    assert node not in above
    for child in node.proof.children:
        assert_founded(child, (*above, node))


@pytest.mark.parametrize("seed", range(200))
def test_statuses_proofs_and_depths_after_random_steps(seed):
    rng = random.Random(seed)
    states = [State(str(number), f"⊢ {number}") for number in range(9)]
    graph = Graph(lambda node: None, lambda node: None, lambda: None)
    root = graph.node_for(states[0], 0)
    for number in range(40):
        node = rng.choice(graph.nodes)
        if node.proof and rng.random() < 0.3:
            graph.ban(node.proof)
        else:
            left = tuple(rng.sample(states, rng.choice([0, 1, 1, 1, 2, 2, 3])))
            rests_on = ("oracle",) * (rng.random() < 0.3)
            graph.connect(
                number, node, Outcome("t", "progress" if left else "solved", 0, left, "", rests_on), 1
            )
            graph.settle(node)

        closed = closure(graph.nodes, lambda edge: not edge.banned)
        proved = closure(graph.nodes, lambda edge: not (edge.banned or edge.outcome.rests_on))
        assert {node for node in graph.nodes if node.closed} == closed
        assert {node for node in graph.nodes if node.status == "proved"} == proved
        assert {node: node.depth for node in graph.nodes} == distances(root)
        for node in closed:
            assert_founded(node)
