"""A goal's arithmetic over the naturals and integers, and the bounds that hypotheses give its terms."""

import copy
import functools
from collections.abc import Iterable, Iterator
from typing import NamedTuple, Self

from prover3d.core.generate.rules.goal import Goal, per_goal
from prover3d.core.lean.protocol import Hypothesis
from prover3d.core.lean.term_tools import OPERATORS, conclusion, head, normal, subterms
from prover3d.core.lean.terms import App, Num, Term, Var

MOST_CASES = 40
"""The most goals that one split on remainders, divisors or a guessed range may make."""
_SIGNS = {OPERATORS[sign]: sign for sign in "+-*^"}
_LARGEST_NUMERAL = 999_999
_HUGE = 10**9
_MOST_PARTS = 120
"""Of a term that a tactic may quote."""
_TYPES = ("Nat", "Int")


class Value(NamedTuple):
    term: Term
    least: int | None
    """A lower bound that is not negative, if one is known."""
    variables: frozenset[str]
    factors: tuple[Term, ...]
    parts: int = 1


class Product(NamedTuple):
    """A product or power that linear arithmetic cannot see into."""

    sign: str
    kind: str
    left: Value
    right: Value


def numerals(terms: Iterable[Term]) -> list[int]:
    found = {each.value for term in terms for each in subterms(term) if isinstance(each, Num)}
    return sorted(value for value in found if value <= _LARGEST_NUMERAL)


def _numeral(term: Term) -> int | None:
    return term.value if isinstance(term, Num) and term.value <= _LARGEST_NUMERAL else None


class Numbers:
    def __init__(self, goal: Goal) -> None:
        self._facts = [normal(conclusion(each.type)[0]) for each in goal.facts]
        terms = [goal.target, *self._facts]
        self._parts = [subterms(term) for term in terms]
        shown = {each.name for parts in self._parts for each in parts if isinstance(each, Var)}
        self.variables = {each.name: each for each in goal.data if each.head in _TYPES and each.name in shown}
        self.numerals = numerals(terms)
        self.low = {name: 0 for name, each in self.variables.items() if each.head == "Nat"}
        self.high: dict[str, int] = {}
        self._values: dict[Term, Value | None] = {}
        for fact in self._facts:
            self._read_bounds(fact, negated=False)

    @functools.cached_property
    def products(self) -> list[Product]:
        """The inner ones first."""
        found = (
            self._product(each) for parts in self._parts for each in reversed(parts) if isinstance(each, App)
        )
        return list(dict.fromkeys(filter(None, found)))

    @functools.cached_property
    def unknowns(self) -> list[Hypothesis]:
        """The first three variables that stand in products and powers."""
        names = {name for each in self.products for name in each.left.variables | each.right.variables}
        return [each for name, each in self.variables.items() if name in names][:3]

    @functools.cached_property
    def moduli(self) -> list[int]:
        found = set()
        for term in (each for parts in self._parts for each in parts):
            match term:
                case App("Dvd.dvd", (modulus, _)) | App("HMod.hMod", (_, modulus)):
                    found.add(_numeral(modulus) or 0)
        return sorted(found - {0, 1})

    def assuming(self, name: str, least: int) -> Self:
        other = copy.copy(self)
        other.low, other._values = self.low | {name: least}, {}
        vars(other).pop("products", None)
        return other

    def totals(self, *, equal: bool = False) -> Iterator[tuple[str, Value, int]]:
        """Each hypothesis that a term is at most, or `equal` to, a numeral: the type and those two."""
        for fact in self._facts:
            match fact:
                case App("Eq", (left, right), (type, *_)):
                    pairs = [(left, right), (right, left)]
                case App("LE.le" | "LT.lt", (left, right), (type, *_)) if not equal:
                    pairs = [(left, right)]
                case _:
                    continue
            for side, other in pairs:
                if (total := _numeral(other)) is not None and (value := self.value(side)) and value.variables:
                    yield head(type), value, total

    def value(self, term: Term) -> Value | None:
        """None for a term with anything but these variables, numerals, `+`, `-`, `*` and `^`."""
        if term not in self._values:
            self._values[term] = self._value(term)
        return self._values[term]

    def _value(self, term: Term) -> Value | None:
        if name := self._variable(term):
            return Value(term, self.low.get(name), frozenset([name]), (term,))
        if (value := _numeral(term)) is not None:
            return Value(term, value, frozenset(), (term,))
        if not (operation := self._operation(term)):
            return None
        sign, _, left, right = operation
        if (parts := 1 + left.parts + right.parts) > _MOST_PARTS:
            return None
        factors = left.factors + right.factors if sign == "*" else (term,)
        return Value(term, _least(sign, left, right), left.variables | right.variables, factors, parts)

    def _variable(self, term: Term) -> str | None:
        return term.name if isinstance(term, Var) and term.name in self.variables else None

    def _operation(self, term: Term) -> tuple[str, str, Value, Value] | None:
        match term:
            case App(name, (one, other), (App(kind), *_)) if name in _SIGNS and kind in _TYPES:
                if (left := self.value(one)) and (right := self.value(other)):
                    return _SIGNS[name], kind, left, right
        return None

    def _product(self, term: App) -> Product | None:
        if _SIGNS.get(term.head) not in ("*", "^") or not (operation := self._operation(term)):
            return None
        sign, _, left, right = operation
        opaque = (left.variables and right.variables) if sign == "*" else left.variables | right.variables
        return Product(*operation) if opaque else None

    def _read_bounds(self, fact: Term, *, negated: bool) -> None:
        match normal(fact):
            case App("Not", (inner,)):
                self._read_bounds(inner, negated=not negated)
            case App("And", both) if not negated:
                for each in both:
                    self._read_bounds(each, negated=False)
            case App("LE.le" | "LT.lt" as name, (left, right)):
                below, above = (right, left) if negated else (left, right)
                self._note_bound(below, above, gap=int((name == "LT.lt") != negated))

    def _note_bound(self, below: Term, above: Term, gap: int) -> None:
        small, large = self._variable(below), self._variable(above)
        if small and (ceiling := _numeral(above)) is not None:
            self.high[small] = min(ceiling - gap, self.high.get(small, ceiling))
        floor = self.low.get(small) if small else _numeral(below)
        if large and floor is not None:
            self.low[large] = max(floor + gap, self.low.get(large, 0))


numbers_of = per_goal(Numbers)


def _least(sign: str, left: Value, right: Value) -> int | None:
    if left.least is None or right.least is None:
        return None
    if sign == "-":
        exact = not right.variables and right.least < _HUGE
        return left.least - right.least if exact and left.least >= right.least else None
    if sign == "^":
        return min(left.least ** min(right.least, 64), _HUGE) if left.least or right.least else None
    return min(left.least + right.least if sign == "+" else left.least * right.least, _HUGE)
