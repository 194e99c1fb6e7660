"""Whatever tactics do, and in whatever order workers end, all that the search caches is right."""

import math
import random
from collections import Counter, deque

import pytest

from prover3d.core.generate.pool import GeneratorPool
from prover3d.core.generate.types import ROUTINE, Candidate, SlowRule
from prover3d.core.lean.types import Hole, Outcome, State, Verdict
from prover3d.core.search import events
from prover3d.core.search.expansion import Parts
from prover3d.core.search.frontier import Frontier
from prover3d.core.search.search import Search
from prover3d.core.select.filters import make_filter
from prover3d.core.settings import Settings

STATES = [State(str(number), f"⊢ {'x' * (1 + number)}") for number in range(12)]
TACTICS = [f"t{number}" for number in range(6)]
LATE = "late"


class World:
    """A runner and a generator in one. What each tactic does to each state is fixed by the seed."""

    hole = Hole("A.lean", 1, 0, 1, 5, "t", "tactic")
    roots, untaken, restarts, environment, slow = STATES[:1], (), (), None, False

    def __init__(self, seed, workers):
        self.seed, self.workers, self.order, self.batches = seed, workers, random.Random(seed), {}

    def outcome(self, state, tactic, time_slice=math.inf):
        rng = random.Random(f"{self.seed} {state.key} {tactic}")
        status = rng.choices(["error", "progress", "solved"], [20, 6, 0.7])[0]
        if rng.random() < 0.1 and time_slice < 1:
            return Outcome(tactic, "timeout", time_slice)
        others = list(STATES[int(state.key) + 1 :])
        if status == "progress" and others:
            return Outcome(
                tactic, status, 0.01, tuple(rng.sample(others, min(len(others), rng.randint(1, 2))))
            )
        return Outcome(tactic, "solved" if status == "solved" else "error", 0.01)

    def provable(self, state):
        outcomes = [self.outcome(state, tactic) for tactic in [*TACTICS, LATE]]
        return any(each.succeeded and all(map(self.provable, each.states)) for each in outcomes)

    def start(self, batch):
        self.batches[batch] = deque(batch.tactics)
        assert len(self.batches) <= self.workers

    def wait(self, timeout):
        batch = self.order.choice(list(self.batches))
        if not (left := self.batches[batch]):
            return batch, None
        outcome = self.outcome(batch.state, left.popleft(), batch.time_slice)
        if outcome.closes:
            left.clear()
        return batch, outcome

    def drop(self, batch):
        del self.batches[batch]

    def drain(self):
        assert not self.batches

    def run(self, state, tactics, limit):
        return [self.outcome(state, tactic) for tactic in tactics]

    def check(self, scripts, limit):
        return Verdict("proved", scripts[0])

    def propose(self, query):
        return [Candidate(each, -0.3 * at, traits=(ROUTINE,) * (at > 3)) for at, each in enumerate(TACTICS)]

    def close(self):
        self.batches.clear()

    def slow_rules(self, query):
        return [SlowRule("rule", lambda limit, cancelled: lambda: [Candidate(LATE, -1.0)])]


def assert_caches_are_right(search):
    nodes, frontier = search._graph.nodes, search._frontier
    for node in sorted(nodes, key=lambda node: int(node.state.key), reverse=True):
        proved = any(all(child.status == "proved" for child in edge.children) for edge in node.edges)
        hopeless = node.exhausted and all(
            any(child.status == "failed" for child in edge.children) for edge in node.edges
        )
        assert node.status == ("proved" if proved else "failed" if hopeless else "open")
    fresh = Frontier(search.settings, None)
    fresh.best(search._roots)
    frontier.best(search._roots)
    for node in nodes:
        assert frontier.way(node) == pytest.approx(fresh.way(node))
        if all(job.node is not node for job in search._workers.jobs):
            assert frontier.cost(node) == pytest.approx(fresh.cost(node))
    claimed = Counter(
        (job.node, index) for job in search._workers.jobs for index in getattr(job, "candidates_left", ())
    )
    running = [(node, index) for node in nodes for index in node.candidates.pool().running.nonzero()[0]]
    assert claimed == Counter(running)


@pytest.mark.parametrize("workers", [1, 2, 8])
@pytest.mark.parametrize("seed", range(40))
def test_a_search_with_pauses_proves_just_what_can_be_proved(seed, workers):
    world, seen, pauses = World(seed, workers), [], random.Random(seed)
    settings = Settings(filter="topk", k=2, workers=workers, time=600)
    search = Search(world, Parts(GeneratorPool([world]), make_filter, None, None), settings, seen.append)

    def stop():
        assert_caches_are_right(search)
        return pauses.random() < 0.05

    for _ in range(pauses.randrange(6)):
        search.run_picked(0)
    while not (search.verdict or any(isinstance(event, events.Finished) for event in seen)):
        search.run(stop)
    assert (search.result().status == "proved") == world.provable(STATES[0])
    finished = Counter(
        (ran.node, ran.tactic) for ran in seen if isinstance(ran, events.Ran) and ran.status != "timeout"
    )
    assert set(finished.values()) == {1}
    busy = set()
    for event in seen:
        if isinstance(event, events.Running | events.Deriving):
            assert event.worker in set(range(workers)) - busy
            busy.add(event.worker)
        elif isinstance(event, events.Idle):
            busy.discard(event.worker)
        elif isinstance(event, events.Ran):
            assert event.worker in busy
    assert not busy
