"""Getting a goal's candidates: generate, predict, draw, and revise."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from prover3d.core.generate.pool import GeneratorPool
from prover3d.core.generate.types import Candidate, Critic, Query
from prover3d.core.search import events
from prover3d.core.search.budget import Budget
from prover3d.core.search.candidates import CandidateSet
from prover3d.core.search.experience import Experience
from prover3d.core.search.graph import Node
from prover3d.core.search.policy import policy_for
from prover3d.core.search.summary import rounded, summarise
from prover3d.core.select.types import Filter, checked_draw, checked_predictions
from prover3d.core.settings import Settings
from prover3d.core.transition.types import TransitionModel


@dataclass(frozen=True)
class Parts:
    generators: GeneratorPool
    filter: Callable[[Settings], Filter]
    model: Callable[[], TransitionModel]
    critic: Critic | None


class Expander:
    def __init__(
        self, parts: Parts, theorem: str | None, budget: Budget, emit: Callable[[events.Event], None]
    ) -> None:
        self._parts, self._theorem, self._budget, self._emit = parts, theorem, budget, emit
        self._rng = np.random.default_rng(budget.settings.seed)
        self.experience = Experience()
        self.slow = parts.generators.slow
        self.filter = parts.filter(budget.settings)

    def configure(self, settings: Settings) -> None:
        self.filter = self._parts.filter(settings)

    def prefetch(self, node: Node) -> None:
        """Have the slow generators start on a goal."""
        if not node.expanded:
            self._parts.generators.prefetch(self._query(node))

    def propose(self, node: Node, limit: float | None) -> bool:
        """Give the goal its candidates and predictions. False if a slow generator took over `limit`."""
        start, new = self._budget.elapsed, not node.expanded
        if new:
            if (proposal := self._parts.generators.propose(self._query(node), limit)) is None:
                return False
            slow_rules = () if policy_for(self._budget.settings).one_visit else proposal.slow_rules
            node.candidates, node.expanded = CandidateSet(proposal.generated, slow_rules), True
            self._budget.candidates += proposal.generated
            self._add(node, proposal.candidates)
        self._predict(node, start, new=new)
        return True

    def extend(self, node: Node, found: Callable[[], Sequence[Candidate]]) -> None:
        """Add what a slow rule has found."""
        start, before = self._budget.elapsed, len(node.candidates.all)
        self._add(node, found())
        self._budget.candidates += (added := len(node.candidates.all) - before)
        self._predict(node, start, new=bool(added))

    def draw(self, node: Node) -> None:
        if node.candidates.all:
            start, pool = self._budget.elapsed, node.candidates.pool()
            draw = checked_draw(self.filter.draw(pool, self._budget.settings.k, self._rng), pool)
            node.candidates.pick(draw.picked)
            seconds = self._budget.charge("filter", start)
            probabilities = draw.probabilities.round(6).tolist()
            self._emit(events.Drawn(start + seconds, node.id, draw.picked, probabilities, seconds))

    def revise(self, node: Node) -> None:
        start = self._budget.elapsed
        if revised := node.candidates.revise(timed=not self._budget.repeats):
            self._emit(
                events.Revised(start + self._budget.charge("filter", start), node.id, *rounded(revised))
            )

    def _add(self, node: Node, candidates: Sequence[Candidate]) -> None:
        known = len(node.candidates.all)
        node.candidates.add(self.experience.annotate(node, candidates))
        # A person may have run some of them already.
        for tactic, outcome in node.ran.items():
            index = node.candidates.index(tactic)
            if index is not None and index >= known and not self._budget.cut_short(outcome):
                node.candidates.record(index, outcome)

    def _predict(self, node: Node, start: float, *, new: bool) -> None:
        """`start` is when the work on these candidates began."""
        candidates, generating = node.candidates, self._budget.charge("generate", start)
        if self.filter.needs_model and candidates.predictions is None and candidates.all:
            predictions = self._parts.model().predict(node.state.text, self._theorem, candidates.all)
            candidates.predict(checked_predictions(predictions))
        elif not new:
            return
        predicted = summarise(candidates.predictions) if candidates.predictions else None
        predicting = self._budget.charge("filter", start + generating)
        self._emit(
            events.Proposed(
                self._budget.elapsed,
                node.id,
                candidates.all,
                predicted,
                generating,
                predicting,
                candidates.routine,
            )
        )

    def _query(self, node: Node) -> Query:
        steps = tuple(edge.outcome.tactic for edge in node.lineage())[::-1]
        settings, seen = self._budget.settings, self.experience
        return Query(
            node.state, settings.n, settings.seed, self._theorem, steps, seen.closers,
            settings.runs_routine, seen.malformed,
        )  # fmt: skip
