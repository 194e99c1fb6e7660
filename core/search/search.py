"""One attempt at one hole. A step taken by hand is the same call as a step taken by the search."""

import math
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Literal

from msgspec.structs import replace

from prover3d.core.errors import Prover3DError
from prover3d.core.lean.types import Outcome, TacticRunner, Verdict
from prover3d.core.search import events
from prover3d.core.search.budget import Budget
from prover3d.core.search.candidates import FIRST_SLICE
from prover3d.core.search.checker import Checker
from prover3d.core.search.dead_end import why_stuck
from prover3d.core.search.events import Event, Result
from prover3d.core.search.expansion import Expander, Parts
from prover3d.core.search.frontier import Frontier
from prover3d.core.search.graph import Graph, Node
from prover3d.core.search.jobs import Job, RuleJob, TacticJob, Workers
from prover3d.core.search.scheduler import HAND_SECONDS, Scheduler
from prover3d.core.settings import Settings

_OVERTIME = 1.0
"""Seconds past the budget in which a proof that has been found may still be checked."""
_TIDY_SECONDS = 2.0
"""How long to look for a better proof after one that draws a warning."""
_GENERATOR_POLL = 0.02


class Search:
    """No job outlives the call that started it."""

    def __init__(
        self, runner: TacticRunner, parts: Parts, settings: Settings, emit: Callable[[Event], None]
    ) -> None:
        self.runner = runner
        self._emit = emit
        self._cancelled = threading.Event()
        self._restarts_told = 0
        self._verdict_at = 0.0
        self._budget = Budget(runner, settings)
        self._workers = Workers(runner, settings.workers)
        self._frontier = Frontier(settings, parts.critic if settings.order == "critic" else None)
        self._expander = Expander(parts, runner.hole.theorem, self._budget, emit)
        self._scheduler = Scheduler(self._frontier, self._expander, self._budget, self._workers)
        self._graph = Graph(self._node_added, self._node_changed, self._frontier.outdate)
        self._roots = [self._graph.node_for(state, 0) for state in runner.roots]
        self._checker = Checker(runner, self._graph, self._roots)

    @property
    def settings(self) -> Settings:
        return self._budget.settings

    @property
    def verdict(self) -> Verdict | None:
        """On the best proof so far."""
        return self._checker.best

    @property
    def elapsed(self) -> float:
        return self._budget.elapsed

    def run(self, stop: Callable[[], bool] | None = None, under: int | None = None) -> Result:
        """Search at or below the goal `under`, until there is nothing more to do or `stop()` holds."""
        tops = self._tops(under)
        with self._working():
            while not (stopped := stop and stop()) and self._worth_going_on(tops):
                if self._checker.waiting:
                    self._check(self._budget.remaining + _OVERTIME)
                    continue
                self._give_out_jobs(tops)
                if not self._workers.jobs:
                    break
                self._take_next_result(tops)
        if not (self._done or stopped):
            self._emit(events.Finished(self.elapsed, self.result()))
        return self.result()

    def step(self, under: int | None = None) -> bool:
        """One job, such as a draw, at or below `under`. False if there was nothing to do."""
        tops = self._tops(under)
        with self._working():
            if not self._worth_going_on(tops):
                return False
            if self._checker.waiting:
                self._check(self._budget.remaining + _OVERTIME)
                return True
            if job := self._scheduler.next_job(tops):
                self._run_alone(job, tops)
            return job is not None

    def draw(self, node: int) -> None:
        with self._working():
            self._scheduler.propose(goal := self._node(node), None)
            self._expander.draw(goal)

    def run_picked(self, node: int) -> None:
        with self._working():
            self._scheduler.propose(goal := self._node(node), None)
            self._run_alone(self._scheduler.draw_job(goal, by_hand=True), [goal])

    def run_tactic(self, node: int, text: str) -> None:
        """Run a person's tactic."""
        with self._working():
            self._run_alone(self._scheduler.typed_job(goal := self._node(node), text), [goal])

    def restore(self, node: int, ran: events.Ran) -> None:
        """Take a step from a record. An error is believed, and a success is run again, untrusted."""
        goal = self._node(node)
        outcome = Outcome(ran.tactic, ran.status, ran.seconds, message=ran.message)
        with self._working():
            if outcome.succeeded:
                (outcome,) = self.runner.run(goal.state, [ran.tactic], lambda: HAND_SECONDS)
            self._apply(goal, ran.tactic, outcome, max(ran.seconds, FIRST_SLICE), by_hand=ran.by_hand)
            self._take_stock(goal)
            self._check(HAND_SECONDS)

    def configure(self, settings: Settings) -> None:
        self._expander.configure(settings)
        self._frontier.configure(settings)
        self._budget.settings = settings
        for node in self._graph.nodes:
            node.candidates.forget_draw()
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

    # The steps of the loop

    def _worth_going_on(self, tops: Sequence[Node]) -> bool:
        return not (self._done or self._spent() or any(top.status == "failed" for top in tops))

    def _give_out_jobs(self, tops: Sequence[Node]) -> None:
        while self._workers.free and (job := self._scheduler.next_job(tops)):
            self._start(job)

    def _start(self, job: Job) -> None:
        worker = self._workers.start(job)
        if isinstance(job, RuleJob):
            self._emit(events.Deriving(self.elapsed, job.node.id, job.rule.name, worker))
        elif job.batch.tactics:
            self._emit(events.Running(self.elapsed, job.node.id, tuple(job.batch.tactics), worker))

    def _run_alone(self, job: Job, tops: Sequence[Node]) -> None:
        self._start(job)
        while self._workers.jobs:
            self._take_next_result(tops)

    def _take_next_result(self, tops: Sequence[Node]) -> None:
        patience = _GENERATOR_POLL if self._workers.free and self._expander.slow else math.inf
        job, outcome = self._workers.wait(patience) or (None, None)
        by_hand = isinstance(job, TacticJob) and job.by_hand
        if self._cancelled.is_set() and not (outcome and outcome.succeeded):
            self._call_off()
            self._cancelled.clear()
        elif isinstance(job, TacticJob) and outcome:
            self._take_outcome(job, outcome)
            if not by_hand:
                self._call_off_needless(tops)
        elif job:
            self._end(job, finished=True)
        if job not in self._workers.jobs:
            self._check(HAND_SECONDS if by_hand else max(0.0, self._budget.remaining) + _OVERTIME)

    def _take_outcome(self, job: TacticJob, outcome: Outcome) -> None:
        tactic, worker = job.batch.tactics[job.done], self._workers.jobs[job]
        job.done += 1
        self._apply(job.node, tactic, outcome, job.batch.time_slice, by_hand=job.by_hand, worker=worker)
        self._scheduler.note(job, outcome)

    def _apply(
        self, node: Node, tactic: str, outcome: Outcome, time_slice: float, *, by_hand: bool, worker: int = 0
    ) -> None:
        """Put what a tactic did into the graph."""
        if outcome.states and any(edge.parent.state in outcome.states for edge in node.lineage()):
            outcome = Outcome(
                outcome.tactic, "unchanged", outcome.seconds, message="It leads back to an earlier goal."
            )
        node.ran[tactic] = outcome
        self._expander.experience.note(tactic, outcome)
        self._scheduler.stopped.note(outcome)
        if (index := node.candidates.index(tactic)) is not None:
            node.candidates.record(index, outcome)
            if self._budget.cut_short(outcome, time_slice):
                node.candidates.postpone(index, time_slice)
                self._scheduler.stopped.add(node, index)
                outcome = replace(
                    outcome, message=f"Stopped after {time_slice:g} s. If it runs again, it gets longer."
                )
        number = self._budget.tactics
        children: tuple[int, ...] = ()
        self._budget.tactics += 1
        self._budget.seconds["tactic"] += outcome.seconds
        if outcome.succeeded:
            # A person's step costs nothing, so that the search takes it up first.
            cost = 0.0 if by_hand or index is None else self._frontier.policy.step_cost(node, index, outcome)
            self._frontier.add(edge := self._graph.connect(number, node, outcome, cost))
            children = tuple(child.id for child in edge.children)
        self._report_restarts()
        self._emit(
            events.Ran(
                self.elapsed, number, node.id, index, outcome.tactic, outcome.status, outcome.seconds,
                children, outcome.message, outcome.rests_on, by_hand, worker,
            )
        )  # fmt: skip
        if outcome.succeeded:
            self._graph.settle(node)

    def _end(self, job: Job, *, finished: bool) -> None:
        """Free the job's worker. What it did not get to is left untried."""
        worker, candidates = self._workers.remove(job), job.node.candidates
        if isinstance(job, RuleJob):
            candidates.end_rule(again=None if finished else job.rule)
            self._scheduler.note_rule(time.monotonic() - job.started)
            if finished:
                self._expander.extend(job.node, job.future.result())
        elif job.source != "typed":
            candidates.release(job.candidates_left, drawn=job.source == "draw")
        self._emit(events.Idle(self.elapsed, worker))
        self._take_stock(job.node)

    def _take_stock(self, node: Node) -> None:
        node.exhausted = node.expanded and node.candidates.exhausted
        self._graph.settle(node)
        if not node.exhausted and (self.settings.explore or not node.closed):
            self._expander.revise(node)
        self._scheduler.update(node)

    def _call_off(self) -> None:
        for job in list(self._workers.jobs):
            self._end(job, finished=False)

    def _call_off_needless(self, tops: Sequence[Node]) -> None:
        """End every job once the budget is spent, and else those at goals that no longer matter."""
        if self._spent():
            self._call_off()
        elif self._frontier.stale and not self._budget.repeats:
            self._frontier.best(tops)
            for job in [job for job in self._workers.jobs if self._frontier.way(job.node) == math.inf]:
                self._end(job, finished=False)

    def _check(self, limit: float) -> None:
        deadline = self.elapsed + limit
        while self._checker.waiting and self.elapsed < deadline:
            self._call_off()
            start, best = self.elapsed, self.verdict
            verdict = self._checker.check(deadline - start)
            self._budget.charge("check", start)
            self._verdict_at = self._verdict_at if self.verdict is best else self.elapsed
            self._report_restarts()
            self._emit(events.Checked(self.elapsed, verdict, self.elapsed - start))
            if self._done:
                self._emit(events.Finished(self.elapsed, self.result()))
            if not verdict.finished:
                return

    # Standing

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

    def _tops(self, under: int | None) -> list[Node]:
        return self._roots if under is None else [self._node(under)]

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
            try:
                yield
            finally:
                self._call_off()
                self.runner.drain()
