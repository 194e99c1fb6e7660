"""The built-in generator. Its log-probabilities are its rules' weights, normalised over the candidates."""

import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from prover3d.core.generate.rules.goal import Goal, Unprintable
from prover3d.core.generate.rules.library import goal_traits
from prover3d.core.generate.rules.processes import ProcessPool
from prover3d.core.generate.rules.rule import NOTHING, Propose, Rule, Slow, Work
from prover3d.core.generate.rules.stock import unseen
from prover3d.core.generate.rules.table import RULES, STOCK
from prover3d.core.generate.rules.tally import Tally
from prover3d.core.generate.types import Candidate, Query, SlowRule
from prover3d.core.lean.protocol import Shape
from prover3d.core.lean.types import TacticRunner
from prover3d.core.library.knowledge import Knowledge
from prover3d.core.library.lemmas import Library
from prover3d.core.library.nearby import NearbyProofs


@dataclass(frozen=True)
class _AtHole:
    runner: TacticRunner
    knowledge: Knowledge
    missing: frozenset[str]
    """The tactics that the imports lack."""
    quick: list[tuple[Rule, Propose]]
    slow: list[tuple[Rule, Slow]]
    printed: dict[object, str | None] = field(default_factory=dict)


class BuiltinGenerator:
    slow = False

    def __init__(
        self,
        notify: Callable[[str], None] = print,
        patience: float | None = None,
        rules: Sequence[Rule] = RULES,
    ) -> None:
        """`patience` is how many seconds to wait for a new index of lemmas. None is as long as it takes."""
        self.library = Library(notify, patience)
        self.rules = rules
        self._nearby = NearbyProofs()
        self._processes = ProcessPool()
        self._hole: _AtHole | None = None
        self._latest: tuple[Goal, Tally] | None = None

    def prepare(self, runner: TacticRunner) -> None:
        self._hole = self._latest = None
        if environment := runner.environment:
            knowledge = Knowledge(
                environment, runner.hole.theorem, runner.roots[0], self.library, self._nearby
            )
            needs = [rule.needs for rule in self.rules]
            tactics = knowledge.scope.missing_tactics(
                sorted({text for each in needs for text in each.tactics})
            )
            lemmas = knowledge.scope.missing_lemmas([name for each in needs for name in each.lemmas])
            rules = [
                rule
                for rule in self.rules
                if lemmas.isdisjoint(rule.needs.lemmas)
                and tactics.isdisjoint(text.split()[0] for text in rule.needs.tactics)
            ]
            quick = [(rule, rule.propose) for rule in rules if not isinstance(rule.propose, Slow)]
            slow = [(rule, rule.propose) for rule in rules if isinstance(rule.propose, Slow)]
            self._hole = _AtHole(runner, knowledge, frozenset(tactics), quick, slow)

    def propose(self, query: Query) -> list[Candidate]:
        if self._hole and self.library.arrived():
            self.prepare(self._hole.runner)
        if (hole := self._hole) is None:
            return _all_stock(query)
        goal = Goal(query, hole.knowledge, hole.printed)
        if goal.shape == Shape():
            self._latest = None
            return _all_stock(query, hole.missing)
        inaccessible = tuple(each.name for each in goal.hypotheses if not each.visible)
        tally = Tally(query, hole.missing, inaccessible, goal_traits(goal))
        self._latest = goal, tally
        return _apply(hole.quick, goal, tally)

    def slow_rules(self, query: Query) -> list[SlowRule]:
        if self._hole is None or self._latest is None or self._latest[0].query is not query:
            return []
        goal, tally = self._latest
        plans = ((rule, slow.plan(goal)) for rule, slow in self._hole.slow if rule.needs.met_by(goal))
        return [self._job(rule, work, goal, tally) for rule, work in plans if work]

    def close(self) -> None:
        """End the processes of slow rules. They also end with this one."""
        self._processes.close()

    def _job(self, rule: Rule, work: Work[Any], goal: Goal, tally: Tally) -> SlowRule:
        def run(limit: float, cancelled: threading.Event) -> Callable[[], list[Candidate]]:
            results = self._processes.run(work.compute, limit, cancelled)
            return lambda: _apply(
                [(rule, lambda _: work.propose(results[0]))] if results else [], goal, tally
            )

        return SlowRule(rule.name, run)


def _apply(rules: Iterable[tuple[Rule, Propose]], goal: Goal, tally: Tally) -> list[Candidate]:
    for rule, propose in rules:
        try:
            if (rule.needs is NOTHING or rule.needs.met_by(goal)) and (offers := propose(goal)):
                tally.add(rule, offers)
        except Unprintable:
            continue
    tally.mend_grind_calls(goal.knowledge.scope.refused_by_grind)
    return tally.take()


def _all_stock(query: Query, missing: frozenset[str] = frozenset()) -> list[Candidate]:
    """Every stock tactic, for a goal that came with no structure. Another backend gives only text."""
    tally = Tally(query, missing, (), ())
    for rule in STOCK:
        tally.add(rule, [unseen(rule)])
    return tally.take()
