"""Terms over the natural numbers and integers: their text, and the bounds that hypotheses give them."""

import copy
import functools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from prover3d.core.generate.builtin.paths import Term, name_of
from prover3d.core.generate.builtin.view import Goal, Local

MOST_CASES = 40
"""The most goals that one split on remainders, divisors or a guessed range may make."""
_SIGNS = {"HAdd.hAdd": "+", "HSub.hSub": "-", "HMul.hMul": "*", "HPow.hPow": "^"}
_HUGE = 10**9
_LONGEST = 400
"""Characters of a term that a tactic may quote."""
_TYPES = ("Nat", "Int")


@dataclass(frozen=True)
class Value:
    text: str
    least: int | None
    """A lower bound that is not negative, if one is known."""
    variables: frozenset[str]
    factors: tuple[str, ...]


@dataclass(frozen=True)
class Product:
    """A product or power that linear arithmetic cannot see into."""

    sign: str
    kind: str
    left: Value
    right: Value


class Numbers:
    def __init__(self, goal: Goal) -> None:
        self.terms = [goal.target, *(local.term for local in goal.proofs if local.term and local.plain)]
        symbols = {symbol for term in self.terms for symbol in term.symbols}
        self.variables = {
            local.symbol: local
            for local in goal.data
            if local.about.head in _TYPES and local.symbol in symbols
        }
        self.numerals = sorted(int(name) for name in map(name_of, symbols) if name.isdecimal())
        self.low = {local.name: 0 for local in self.variables.values() if local.about.head == "Nat"}
        self.high: dict[str, int] = {}
        self._values: dict[Term, list[Value | None]] = {}
        for term in self.terms[1:]:
            self._read_bounds(term)

    @functools.cached_property
    def products(self) -> list[Product]:
        return list(dict.fromkeys(product for term in self.terms for product in self._products(term)))

    def assuming(self, name: str, least: int) -> Self:
        other = copy.copy(self)
        other.low, other._values = self.low | {name: least}, {}
        vars(other).pop("products", None)
        return other

    def totals(self, *, equal: bool = False) -> Iterator[tuple[str, Value, int]]:
        """Each hypothesis that a term is at most, or `equal` to, a numeral: the type and those two."""
        for term in self.terms[1:]:
            sides = term.arguments()[1:]
            if len(sides) == 2 and (term.head == "Eq" or (term.head in ("LE.le", "LT.lt") and not equal)):
                for side, other in (sides, sides[::-1])[: 1 + (term.head == "Eq")]:
                    total = name_of(term.symbols[other])
                    if total.isdecimal() and (value := self.value(term, side)) and value.variables:
                        yield name_of(term.symbols[1]), value, int(total)

    def moduli(self) -> list[int]:
        names = (
            name_of(term.symbols[term.arguments(at)[1 if symbol.startswith("Dvd") else 2]])
            for term in self.terms
            for at, symbol in enumerate(term.symbols)
            if symbol in ("Dvd.dvd/3\t", "HMod.hMod/3\t") and len(term.arguments(at)) == 3
        )
        return sorted({int(name) for name in names if name.isdecimal()})

    def _read_bounds(self, term: Term) -> None:
        waiting = [(0, False)]
        while waiting:
            at, negated = waiting.pop()
            name, arguments = name_of(term.symbols[at]), term.arguments(at)
            if name == "Not" or (name == "And" and not negated):
                waiting += [(argument, negated != (name == "Not")) for argument in reversed(arguments)]
            if name not in ("LE.le", "LT.lt") or len(arguments) != 3:
                continue
            below, above = (term.symbols[side] for side in (arguments[:0:-1] if negated else arguments[1:]))
            gap = int((name == "LT.lt") != negated)
            small, large = self.variables.get(below), self.variables.get(above)
            if small and name_of(above).isdecimal():
                bound = int(name_of(above)) - gap
                self.high[small.name] = min(bound, self.high.get(small.name, bound))
            floor = int(name_of(below)) if name_of(below).isdecimal() else small and self.low.get(small.name)
            if large and isinstance(floor, int):
                self.low[large.name] = max(floor + gap, self.low.get(large.name, 0))

    def _products(self, term: Term) -> Iterator[Product]:
        """The inner ones first."""
        for at in reversed(range(len(term.symbols))):
            sign, parts = self._operation(term, at)
            if sign in ("*", "^") and (left := parts[0]) and (right := parts[1]):
                opaque = (
                    (left.variables and right.variables) if sign == "*" else left.variables | right.variables
                )
                if opaque:
                    yield Product(sign, name_of(term.symbols[at + 1]), left, right)

    def _operation(self, term: Term, at: int) -> tuple[str | None, list[Value | None]]:
        sign = _SIGNS.get(name_of(term.symbols[at]))
        if (
            not sign
            or len(arguments := term.arguments(at)) != 3
            or name_of(term.symbols[at + 1]) not in _TYPES
        ):
            return None, []
        return sign, [self.value(term, argument) for argument in arguments[1:]]

    def value(self, term: Term, at: int) -> Value | None:
        if term not in self._values:
            # From the last symbol to the first, so that each part is known before its whole.
            values: list[Value | None] = [None] * len(term.symbols)
            self._values[term] = values
            for index in reversed(range(len(values))):
                values[index] = self._value(term, index)
        return self._values[term][at]

    def _value(self, term: Term, at: int) -> Value | None:
        local: Local | None = self.variables.get(term.symbols[at])
        if local:
            return Value(local.name, self.low.get(local.name), frozenset([local.name]), (local.name,))
        if (name := name_of(term.symbols[at])).isdecimal():
            return Value(name, int(name), frozenset(), (name,))
        sign, parts = self._operation(term, at)
        if not sign or not (left := parts[0]) or not (right := parts[1]):
            return None
        text = f"({left.text} {sign} {right.text})"
        if len(text) > _LONGEST:
            return None
        factors = left.factors + right.factors if sign == "*" else (text,)
        return Value(text, _least(sign, left, right), left.variables | right.variables, factors)


def _least(sign: str, left: Value, right: Value) -> int | None:
    if left.least is None or right.least is None:
        return None
    if sign == "-":
        exact = not right.variables and right.least < _HUGE
        return left.least - right.least if exact and left.least >= right.least else None
    if sign == "^":
        return min(left.least ** min(right.least, 64), _HUGE) if left.least or right.least else None
    return min(left.least + right.least if sign == "+" else left.least * right.least, _HUGE)
