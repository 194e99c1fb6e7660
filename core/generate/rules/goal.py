"""A goal as the rules see it."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar

from prover3d.core.generate.types import Query
from prover3d.core.lean.protocol import Constant
from prover3d.core.lean.term_tools import free_variables, fresh_name, head, subterms
from prover3d.core.lean.terms import Num, Term, Var
from prover3d.core.library.knowledge import Knowledge
from prover3d.core.library.words import IDENTIFIER

T = TypeVar("T")


class Unprintable(Exception):
    """Lean finds the term ill typed, or has no text for it. That ends the rule's turn at this goal."""


class Goal:
    def __init__(self, query: Query, knowledge: Knowledge, printed: dict[object, str | None]) -> None:
        """`printed` keeps the text of terms for all the goals of one hole."""
        self.query, self.knowledge, self._printed = query, knowledge, printed
        self.steps = query.steps
        self.shape = shape = knowledge.environment.shape(query.state)
        self.target, self.head = shape.target, head(shape.target)
        self.hypotheses = hypotheses = shape.hypotheses
        self.proofs = [each for each in hypotheses if each.statement]
        self.facts = [each for each in self.proofs if each.plain]
        """The proofs that take no arguments."""
        self.data = [each for each in hypotheses if each.role == "data"]
        self.constants = set(shape.constants).union(*(each.constants for each in hypotheses))
        """All that the goal has, seen or not."""
        self._types = {each.name: each.type for each in hypotheses}
        self.in_target = {each.name for each in subterms(self.target) if isinstance(each, Var)} & {
            *self._types
        }
        """The hypotheses that the target shows."""
        self.results: dict[object, Any] = {}
        knowledge.scope.learn(self.constants | {each.head for each in hypotheses} - {"", "∀", "Prop"})

    def known(self, name: str) -> Constant | None:
        """A constant of the goal, or one that a definition among those uses."""
        return self.knowledge.scope.constant(name)

    def after(self, words: str) -> int:
        """How many of the steps that led here have these words."""
        return sum(words in step for step in self.steps)

    def fresh(self, *wanted: str, freed: str = "") -> list[str]:
        """Names like the wanted ones, distinct and not in use."""
        taken, names = self._types.keys() - {freed}, []
        for name in wanted:
            names.append(fresh_name(name if name != "_" and IDENTIFIER.fullmatch(name) else "x", taken))
            taken.add(names[-1])
        return names

    def new(self, *wanted: str, between: str = " ") -> str:
        """The same, written out."""
        return between.join(self.fresh(*wanted))

    def text(self, term: Term, *, typed: bool = False) -> str:
        """The term, printed by Lean. With `typed`, for a place where Lean knows what type to expect."""
        match term:
            case Var(name) if name in self._types:
                return name
            case Num(value) if typed:
                return str(value)
        key = term, typed, *((name, self._types.get(name)) for name in sorted(free_variables(term)))
        if key not in self._printed:
            self._printed[key] = self.knowledge.environment.print_term(self.query.state, term, typed=typed)
        if (text := self._printed[key]) is None:
            raise Unprintable(term)
        return text

    def argument(self, term: Term) -> str:
        """Its typed text, with the brackets that it needs beside a function or an operator."""
        text = self.text(term, typed=True)
        return text if text.isdecimal() or IDENTIFIER.fullmatch(text) else f"({text})"


def per_goal(function: Callable[[Goal], T]) -> Callable[[Goal], T]:
    """For what several rules need: it is worked out once for each goal."""

    @functools.wraps(function)
    def remembered(goal: Goal) -> T:
        if function not in goal.results:
            goal.results[function] = function(goal)
        result: T = goal.results[function]
        return result

    return remembered
