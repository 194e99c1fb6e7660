"""The built-in generator. Its log-probabilities are its rules' weights, normalised over the candidates."""

from collections.abc import Callable

from prover3d.core.generate.builtin import adapted, arithmetic, definitions, stock, structural, variables
from prover3d.core.generate.builtin.borrowed import borrow
from prover3d.core.generate.builtin.library import Library
from prover3d.core.generate.builtin.naming import well_formed
from prover3d.core.generate.builtin.precedents import Precedents
from prover3d.core.generate.builtin.premises import Premises
from prover3d.core.generate.builtin.scope import Scope
from prover3d.core.generate.builtin.view import Goal, Sheet
from prover3d.core.generate.types import Candidate, Query
from prover3d.core.lean.protocol import Shape
from prover3d.core.lean.types import Environment, TacticRunner


class BuiltinGenerator:
    slow = False

    def __init__(self, notify: Callable[[str], None], patience: float | None) -> None:
        self._library = Library(notify, patience)
        self._precedents = Precedents()
        self._hole: tuple[TacticRunner, Environment, Scope, Premises] | None = None
        self._borrowed: list[adapted.Adapted] = []

    def prepare(self, runner: TacticRunner) -> None:
        self._hole = None
        if environment := runner.environment:
            theorem = runner.hole.theorem
            self._library.prepare(environment)
            self._precedents.prepare(environment, theorem)
            scope = Scope(environment, theorem, self._library, stock.PROBES)
            self._hole = runner, environment, scope, Premises(self._library, scope, theorem)
            self._borrowed = borrow(environment, theorem, runner.roots[0], self._library, scope)

    def propose(self, query: Query) -> list[Candidate]:
        if self._hole is None:
            # Another backend gives only text.
            goal = Goal(Shape(), query.steps, lambda _: None)
            stock.propose(goal, sheet := Sheet(goal, set()))
            return sheet.best(query.n, with_routine=query.routine)
        if self._library.arrived():
            self.prepare(self._hole[0])
        _, environment, scope, premises = self._hole
        goal = Goal(environment.shape(query.state), query.steps, scope.constant)
        scope.learn(goal.constants | {local.about.head for local in goal.locals} - {"", "∀", "Prop"})
        sheet = Sheet(goal, scope.missing)
        if settled := environment.settled(query.state):
            sheet.add(f"show {settled}", 3.0, "what later lines make of the goal", "show")
        stock.propose(goal, sheet)
        arithmetic.propose(goal, sheet)
        unfoldable = definitions.propose(goal, scope, self._library, sheet)
        structural.propose(goal, unfoldable, sheet)
        steps = self._precedents.near(goal, scope) + self._borrowed + adapted.reused(query.closers)
        steps = well_formed(steps, goal, scope)
        related, fits = premises.propose(goal, adapted.citations(steps, scope), unfoldable, sheet)
        adapted.propose(goal, steps, fits, scope, sheet)
        variables.propose(goal, unfoldable, related, sheet)
        sheet.mend_grind_calls(scope.refused_by_grind)
        best = sheet.best(query.n, with_routine=query.routine)
        return [candidate for candidate in best if candidate.tactic not in query.malformed]
