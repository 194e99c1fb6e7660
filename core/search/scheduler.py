"""What a free worker does next."""

import math
from collections.abc import Sequence
from typing import Literal

from prover3d.core.lean.types import Batch, Outcome
from prover3d.core.search.budget import Budget
from prover3d.core.search.candidates import FIRST_SLICE
from prover3d.core.search.expansion import Expander
from prover3d.core.search.frontier import Frontier
from prover3d.core.search.graph import Node
from prover3d.core.search.jobs import Job, RuleJob, TacticJob, Workers
from prover3d.core.search.shares import TYPICAL_RULE_SECONDS, Routine, SlowRules, nominal_seconds
from prover3d.core.search.slices import StoppedTactics

HAND_SECONDS = 60.0
"""What a tactic that a person typed may take."""


class Scheduler:
    """It claims the candidates of each job that it makes, so that no two workers run the same one."""

    def __init__(self, frontier: Frontier, expander: Expander, budget: Budget, workers: Workers) -> None:
        self._frontier, self._expander, self._budget, self._workers = frontier, expander, budget, workers
        self._routine = Routine()
        self._slow_rules = SlowRules()
        self.stopped = StoppedTactics()

    def next_job(self, tops: Sequence[Node]) -> Job | None:
        """None if nothing can start before another job ends, or a slow generator answers."""
        while not self._budget.spent() and (node := self._frontier.choose(tops, self._budget.tactics)):
            if job := self._routine_job() or self._rule_job(idle=False) or self._stopped_job():
                return job
            if self._gives_way(node, tops):
                continue
            # Lean's limits are not watched during a wait for a generator, so only wait if Lean is idle.
            if self._expander.slow and not self._workers.jobs:
                self._workers.drain()
            if not self.propose(node, 0 if self._workers.jobs else self._budget.remaining):
                return None
            if self._expander.slow and (upcoming := self._frontier.best(tops, besides=node)):
                self._expander.prefetch(upcoming)
            return self.draw_job(node, by_hand=False)
        return None if self._budget.spent() else self._rule_job(idle=True)

    def propose(self, node: Node, limit: float | None) -> bool:
        if proposed := self._expander.propose(node, limit):
            self._routine.update(node)
        return proposed

    def draw_job(self, node: Node, *, by_hand: bool) -> TacticJob:
        """What is left of the goal's latest draw, or else a new one."""
        candidates, one_visit = node.candidates, self._frontier.policy.one_visit
        if not candidates.picked:
            self._expander.draw(node)
        candidates.visit(last=one_visit)
        routine = candidates.untried_routine() if one_visit and not by_hand else []
        return self._job(node, list(dict.fromkeys([*candidates.picked, *routine])), "draw", by_hand=by_hand)

    def typed_job(self, node: Node, tactic: str) -> TacticJob:
        """Unless a generator wrote that very text, it may run code."""
        trusted = node.candidates.index(tactic) is None
        limit = max(self._budget.settings.tactic_time, HAND_SECONDS * trusted)
        return TacticJob(node, Batch(node.state, [tactic], lambda: limit, trusted), "typed", by_hand=True)

    def note(self, job: TacticJob, outcome: Outcome) -> None:
        """Pay each share its part of a tactic's time. The first routine round at a root is free."""
        time_slice, routine = job.batch.time_slice, job.source == "routine"
        seconds = nominal_seconds(outcome, time_slice) if self._budget.repeats else outcome.seconds
        if job.node.depth or time_slice > FIRST_SLICE or not routine:
            self._routine.note(seconds, own=routine)
        self._slow_rules.note(seconds, own=False)

    def note_rule(self, seconds: float) -> None:
        self._slow_rules.note(TYPICAL_RULE_SECONDS if self._budget.repeats else seconds, own=True)

    def update(self, node: Node) -> None:
        """Take in a change to the goal's candidates."""
        self._frontier.update(node)
        self._routine.update(node)
        self._slow_rules.update(node)

    def _gives_way(self, node: Node, tops: Sequence[Node]) -> bool:
        """Predictions cost far less than tactics, and may show that another goal should go first."""
        if node.expanded or self._expander.slow or not self._expander.filter.needs_model:
            return False
        self.propose(node, None)
        self._frontier.update(node)
        return node.candidates.drawable and self._frontier.best(tops) is not node

    def _routine_job(self) -> Job | None:
        if not (self._budget.settings.runs_routine and (due := self._routine.due(self._frontier.cost))):
            return None
        node, indices = due
        return self._job(node, indices[: math.ceil(len(indices) / self._workers.count)], "routine")

    def _stopped_job(self) -> Job | None:
        due = self.stopped.due(self._frontier.cost)
        return due and self._job(due[0], [due[1]], "stopped")

    def _rule_job(self, *, idle: bool) -> Job | None:
        if (node := self._slow_rules.due(self._frontier.way, idle=idle)) is None:
            return None
        rule, settings = node.candidates.start_rule(), self._budget.settings
        self._slow_rules.update(node)
        # A rule bounds its own work by counts. Under a budget of tactics, the clock must not decide first.
        limit = settings.tactic_time * (10 if self._budget.repeats else 1)
        return RuleJob(node, rule, min(limit, self._budget.remaining))

    def _job(
        self,
        node: Node,
        indices: list[int],
        source: Literal["draw", "routine", "stopped"],
        *,
        by_hand: bool = False,
    ) -> TacticJob:
        candidates = node.candidates
        time_slice = math.inf if by_hand else self._frontier.policy.time_slice(candidates, indices)

        def limit() -> float:
            if by_hand:
                return self._budget.settings.tactic_time
            return self._budget.tactic_limit(time_slice, others_wait=len(candidates.all) > 1)

        candidates.claim(indices)
        self.update(node)
        tactics = [candidates.all[index].tactic for index in indices]
        return TacticJob(node, Batch(node.state, tactics, limit, False, time_slice), source, by_hand)
