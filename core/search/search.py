"""One attempt at one hole. A step taken by hand is the same call as a step taken by the search."""

import math
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from prover3d.core.errors import Prover3DError
from prover3d.core.generate.pool import GeneratorPool
from prover3d.core.generate.types import Critic, Query
from prover3d.core.lean.types import Outcome, TacticRunner, Verdict
from prover3d.core.search import events
from prover3d.core.search.budget import Budget
from prover3d.core.search.checker import Checker
from prover3d.core.search.dead_end import why_stuck
from prover3d.core.search.events import Event, Result
from prover3d.core.search.experience import Experience
from prover3d.core.search.frontier import Frontier, edge_cost
from prover3d.core.search.graph import Graph, Node
from prover3d.core.search.routine import Routine, split_routine
from prover3d.core.search.slices import FIRST_SLICE, TimeSlices
from prover3d.core.search.summary import rounded, summarise
from prover3d.core.select.types import Filter, Pool, checked_draw, checked_predictions
from prover3d.core.settings import Settings
from prover3d.core.transition.types import TransitionModel

_OVERTIME = 1.0
"""Seconds past the budget in which a proof that has been found may still be checked."""
_TIDY_SECONDS = 2.0
"""How long to look for a better proof after one that draws a warning."""
_HAND_SECONDS = 60.0


@dataclass(frozen=True)
class Parts:
    generators: GeneratorPool
    filter: Callable[[Settings], Filter]
    model: Callable[[], TransitionModel]
    critic: Critic | None


class Search:
    def __init__(
        self, runner: TacticRunner, parts: Parts, settings: Settings, emit: Callable[[Event], None]
    ) -> None:
        self.runner = runner
        self.settings = settings
        self._parts = parts
        self._emit = emit
        self._filter = parts.filter(settings)
        self._rng = np.random.default_rng(settings.seed)
        self._frontier = Frontier(settings, parts.critic if settings.order == "critic" else None)
        self._experience = Experience()
        self._slices = TimeSlices()
        self._routine = Routine(self._slices)
        self._cancelled = threading.Event()
        self._budget = Budget(runner, settings)
        self._restarts_told = 0
        self._verdict_at = 0.0
        self._graph = Graph(self._node_added, self._node_changed, self._frontier.outdate)
        self._roots = [self._graph.node_for(state, 0) for state in runner.roots]
        self._checker = Checker(runner, self._graph, self._roots)

    @property
    def verdict(self) -> Verdict | None:
        """On the best proof so far."""
        return self._checker.best

    @property
    def elapsed(self) -> float:
        return self._budget.elapsed

    def run(self, stop: Callable[[], bool] | None = None, under: int | None = None) -> Result:
        while not (stop and stop()):
            if not self.step(under, stop):
                if not self._done:
                    self._emit(events.Finished(self.elapsed, self.result()))
                break
        return self.result()

    def step(self, under: int | None = None, stop: Callable[[], bool] | None = None) -> bool:
        """One draw at the best goal at or below `under`. False if there was nothing to do."""
        tops = self._roots if under is None else [self._node(under)]
        with self._working():
            if self._done or self._spent() or any(top.status == "failed" for top in tops):
                return False
            if self._checker.waiting:
                self._check(self._budget.remaining + _OVERTIME)
                return True
            if (node := self._frontier.choose(tops, self._budget.tactics)) is None:
                return False
            if self.settings.runs_routine and (routine := self._routine.due(self._frontier.cost)):
                node, indices = routine
                tactics = [node.candidates[index].tactic for index in indices]
                time_slice = math.inf if self.settings.paper else self._slices.limit(node, indices)
                self._run(node, tactics, by_hand=False, stop=stop, time_slice=time_slice, routine=True)
                return True
            if stopped := self._slices.due(self._frontier.cost):
                node, index = stopped
                time_slice = self._slices.limit(node, [index])
                self._run(
                    node, [node.candidates[index].tactic], by_hand=False, stop=stop, time_slice=time_slice
                )
                return True
            if node.pool is None and self._filter.needs_model and not self._parts.generators.slow:
                # Predictions cost far less than tactics, and may show that another goal should go first.
                self._propose(node, None)
                self._frontier.update(node)
                if self._frontier.best(tops) is not node:
                    return True
            if not node.picked:
                self._draw(node, self._budget.remaining)
            upcoming = self._frontier.best(tops, besides=node) if self._parts.generators.slow else None
            if upcoming and upcoming.pool is None:
                self._parts.generators.prefetch(self._query(upcoming))
            self._run_picked(node, by_hand=False, stop=stop)
        return True

    def draw(self, node: int) -> None:
        with self._working():
            self._draw(self._node(node), None)

    def run_picked(self, node: int) -> None:
        with self._working():
            if not self._node(node).picked:
                self._draw(self._node(node), None)
            self._run_picked(self._node(node), by_hand=True)

    def run_tactic(self, node: int, text: str) -> None:
        """Run a person's tactic. Unless a generator wrote that very text, it may run code."""
        goal = self._node(node)
        typed = all(candidate.tactic != text for candidate in goal.candidates)
        with self._working():
            self._run(goal, [text], by_hand=True, trusted=typed)

    def restore(self, node: int, ran: events.Ran) -> None:
        """Take a step from a record. An error is believed, and a success is run again, untrusted."""
        goal = self._node(node)
        outcome = Outcome(ran.tactic, ran.status, ran.seconds, message=ran.message)
        with self._working():
            if outcome.succeeded:
                (outcome,) = self.runner.run(goal.state, [ran.tactic], lambda: _HAND_SECONDS)
            self._record(goal, ran.tactic, outcome, ran.by_hand, max(ran.seconds, FIRST_SLICE))
            self._after_running(goal, _HAND_SECONDS)

    def configure(self, settings: Settings) -> None:
        self._filter = self._parts.filter(settings)
        self.settings = self._frontier.settings = self._budget.settings = settings
        self._frontier.stale = True
        for node in self._graph.nodes:
            node.picked = ()
        self._emit(events.Configured(self.elapsed, settings))

    def cancel(self) -> None:
        """Stop what Lean is running, and leave it untried. Any thread may call this."""
        self._cancelled.set()
        self.runner.cancel()

    def result(self) -> Result:
        hole, verdict = self.runner.hole, self.verdict
        status: Literal["proved", "conditional", "failed"] = "failed"
        if verdict and verdict.status != "rejected":
            status = verdict.status
        return Result(
            file=hole.file,
            line=hole.line,
            column=hole.column,
            theorem=hole.theorem,
            status=status,
            proof=verdict.proof if verdict else None,
            reason=verdict.reason if verdict else self._why_not(),
            rests_on=verdict.rests_on if verdict else (),
            theorem_proved=verdict.theorem_proved if verdict else False,
            theorem_rests_on=verdict.theorem_rests_on if verdict else (),
            seconds=round(self.elapsed, 4),
            tactics_run=self._budget.tactics,
            candidates_generated=self._budget.candidates,
            steps=self._checker.steps,
            generate_seconds=round(self._budget.seconds["generate"], 4),
            filter_seconds=round(self._budget.seconds["filter"], 4),
            tactic_seconds=round(self._budget.seconds["tactic"], 4),
            check_seconds=round(self._budget.seconds["check"], 4),
            restarts=len(self.runner.restarts),
            restart_seconds=round(self._budget.restart_seconds, 4),
        )

    def _why_not(self) -> str:
        reasons = [self._spent() or why_stuck(self._roots, self.settings)]
        if self._checker.waiting:
            reasons.append("A proof was found, but its check did not finish")
        elif refusal := self._checker.refusal:
            reasons.append(
                f"Lean rejected a proof that was found: {refusal.reason}".partition("\n")[0].rstrip(".")
            )
        if untaken := ", ".join(self.runner.untaken):
            reasons.append(f"The declaration does not take {untaken} from its section; add any that it needs")
        return ". ".join(reasons)

    @property
    def _done(self) -> bool:
        return self._checker.proved and not self.settings.explore

    def _spent(self) -> str | None:
        untidy = self.verdict and self.verdict.status == "proved" and self.verdict.warnings
        settled = untidy and self.elapsed > self._verdict_at + _TIDY_SECONDS
        return self._budget.spent() or ("proved" if settled else None)

    def _node(self, number: int) -> Node:
        if not 0 <= number < len(self._graph.nodes):
            raise Prover3DError(f"There is no goal {number}.")
        return self._graph.nodes[number]

    def _query(self, node: Node) -> Query:
        steps = tuple(edge.outcome.tactic for edge in node.lineage())[::-1]
        settings, seen = self.settings, self._experience
        return Query(
            node.state, settings.n, settings.seed, self.runner.hole.theorem, steps, seen.closers,
            settings.runs_routine, seen.malformed,
        )  # fmt: skip

    def _propose(self, node: Node, limit: float | None) -> Pool | None:
        """None if a slow generator did not answer within `limit`."""
        start, pool = self.elapsed, node.pool
        if pool is None:
            if (proposal := self._parts.generators.propose(self._query(node), limit)) is None:
                return None
            candidates, node.routine = split_routine(proposal[0])
            node.candidates = self._experience.annotate(node, candidates)
            node.generated = proposal[1]
            self._budget.candidates += node.generated
            ran = [node.ran.get(candidate.tactic) for candidate in node.candidates]
            pool = Pool(
                np.array([candidate.logp for candidate in node.candidates]),
                None,
                np.array([bool(outcome and not self._cut_short(outcome)) for outcome in ran], bool),
                np.array([bool(outcome and outcome.succeeded) for outcome in ran], bool),
            )
        middle = self.elapsed
        if self._filter.needs_model and pool.predictions is None and node.candidates:
            model = self._parts.model()
            predictions = model.predict(node.state.text, self.runner.hole.theorem, node.candidates)
            pool = replace(pool, predictions=checked_predictions(predictions))
        if pool is not node.pool:
            node.pool = pool
            predicted, end = summarise(pool.predictions) if pool.predictions else None, self.elapsed
            self._budget.seconds["generate"] += middle - start
            self._budget.seconds["filter"] += end - middle
            self._emit(
                events.Proposed(
                    end, node.id, node.candidates, predicted, middle - start, end - middle, node.routine
                )
            )
            self._routine.update(node)
        return pool

    def _cut_short(self, outcome: Outcome, time_slice: float = 0.0) -> bool:
        """Whether a tactic was stopped before it had had its full time."""
        return outcome.status == "timeout" and max(time_slice, outcome.seconds) < self.settings.tactic_time

    def _draw(self, node: Node, limit: float | None) -> None:
        if (pool := self._propose(node, limit)) is None or not node.candidates:
            return
        start = self.elapsed
        draw = checked_draw(self._filter.draw(pool, self.settings.k, self._rng), pool)
        node.picked, end = draw.picked, self.elapsed
        self._budget.seconds["filter"] += end - start
        self._emit(events.Drawn(end, node.id, draw.picked, draw.probabilities.round(6).tolist(), end - start))

    def _run_picked(self, node: Node, *, by_hand: bool, stop: Callable[[], bool] | None = None) -> None:
        node.draws += 1
        # A filter that picks nothing has nothing more to offer here.
        node.exhausted = node.pool is not None and not node.picked
        if self.settings.paper and not by_hand:
            # This is the goal's only visit.
            node.picked = tuple(dict.fromkeys([*node.picked, *self._routine.untried(node)]))
        tactics = [node.candidates[index].tactic for index in node.picked]
        time_slice = math.inf if by_hand or self.settings.paper else self._slices.limit(node, node.picked)
        self._run(node, tactics, by_hand=by_hand, stop=stop, time_slice=time_slice)

    def _run(
        self,
        node: Node,
        tactics: Sequence[str],
        *,
        by_hand: bool,
        trusted: bool = False,
        stop: Callable[[], bool] | None = None,
        time_slice: float = math.inf,
        routine: bool = False,
    ) -> None:
        def limit() -> float:
            if by_hand:
                return max(self.settings.tactic_time, _HAND_SECONDS * trusted)
            return self._budget.tactic_limit(time_slice, others_wait=len(node.candidates) > 1)

        if tactics and (by_hand or not self._spent()):
            self._emit(events.Running(self.elapsed, node.id, tuple(tactics)))
            # Dropping the iterator early makes the runner call off the rest.
            for index, outcome in enumerate(
                self.runner.run(node.state, tactics, limit, trusted=trusted, time_slice=time_slice)
            ):
                if self._cancelled.is_set() and not outcome.succeeded:
                    break
                self._record(node, tactics[index], outcome, by_hand, time_slice)
                if node.depth or time_slice > FIRST_SLICE or not routine:
                    self._routine.note(
                        outcome, time_slice, on_credit=routine, timed=not self.settings.max_tactics
                    )
                if not by_hand and (self._spent() or (stop and stop())):
                    break
        self._after_running(node, _HAND_SECONDS if by_hand else max(0.0, self._budget.remaining) + _OVERTIME)

    def _record(
        self, node: Node, tactic: str, outcome: Outcome, by_hand: bool, time_slice: float = math.inf
    ) -> None:
        if outcome.states and any(edge.parent.state in outcome.states for edge in node.lineage()):
            outcome = Outcome(
                outcome.tactic, "unchanged", outcome.seconds, message="It leads back to an earlier goal."
            )
        index = next((index for index, other in enumerate(node.candidates) if other.tactic == tactic), None)
        node.ran[tactic] = outcome
        self._experience.note(tactic, outcome)
        self._slices.note(outcome)
        if index is not None and node.pool:
            node.pool.tried[index], node.pool.succeeded[index] = True, outcome.succeeded
            node.history.append((index, outcome))
            node.picked = tuple(other for other in node.picked if other != index)
            if self._cut_short(outcome, time_slice):
                outcome = self._slices.postpone(node, index, outcome, time_slice)
        number = self._budget.tactics
        children: tuple[int, ...] = ()
        self._budget.tactics += 1
        self._budget.seconds["tactic"] += outcome.seconds
        if outcome.succeeded:
            cost = edge_cost(node, None if by_hand else index, outcome, self.settings)
            children = tuple(child.id for child in self._graph.connect(number, node, outcome, cost).children)
        self._report_restarts()
        self._emit(
            events.Ran(
                self.elapsed, number, node.id, index, outcome.tactic, outcome.status, outcome.seconds,
                children, outcome.message, outcome.rests_on, by_hand,
            )
        )  # fmt: skip
        if outcome.succeeded:
            self._graph.settle(node)

    def _after_running(self, node: Node, limit: float) -> None:
        if node.pool and (node.pool.tried.all() or (self.settings.paper and node.draws and not node.picked)):
            node.exhausted = True
        self._graph.settle(node)
        if not node.exhausted and (self.settings.explore or not node.closed):
            self._revise(node)
        self._frontier.update(node)
        self._routine.update(node)
        self._check(limit)

    def _revise(self, node: Node) -> None:
        start = self.elapsed
        if node.pool and (revised := self._experience.revise(node, timed=not self.settings.max_tactics)):
            node.pool = replace(node.pool, predictions=revised)
            self._budget.seconds["filter"] += self.elapsed - start
            self._emit(events.Revised(self.elapsed, node.id, *rounded(revised)))

    def _check(self, limit: float) -> None:
        deadline = self.elapsed + limit
        while self._checker.waiting and self.elapsed < deadline:
            start, best = self.elapsed, self.verdict
            verdict = self._checker.check(deadline - start)
            self._budget.seconds["check"] += self.elapsed - start
            self._verdict_at = self._verdict_at if self.verdict is best else self.elapsed
            self._report_restarts()
            self._emit(events.Checked(self.elapsed, verdict, self.elapsed - start))
            if self._done:
                self._emit(events.Finished(self.elapsed, self.result()))
            if not verdict.finished:
                return

    def _report_restarts(self) -> None:
        for restart in self.runner.restarts[self._restarts_told :]:
            self._restarts_told += 1
            self._emit(events.Restarted(self.elapsed, restart.reason, restart.seconds))

    def _node_added(self, node: Node) -> None:
        self._emit(events.NodeAdded(self.elapsed, node.id, node.depth, node.state.text, node.state.goals))

    def _node_changed(self, node: Node) -> None:
        self._frontier.stale = True
        self._emit(
            events.NodeChanged(self.elapsed, node.id, node.status, node.proof.id if node.proof else None)
        )

    @contextmanager
    def _working(self) -> Iterator[None]:
        self._cancelled.clear()
        with self._budget.running():
            yield
