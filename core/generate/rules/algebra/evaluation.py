"""Running terms about numbers in Python, with Lean's meaning. Reals are taken to be rationals."""

import math
import operator
from collections.abc import Callable, Collection, Mapping, Sequence
from fractions import Fraction
from typing import Any

from prover3d.core.lean.term_tools import conclusion, head, normal, sides
from prover3d.core.lean.terms import App, Arrow, Num, Term, Var

Values = dict[str, Any]
Program = Callable[[Values], Any]
Equations = Callable[[str], Sequence[Term]]
"""Those of a definition, by its name."""

FIELDS = ("Rat", "Real")
TYPES = ("Nat", "Int", *FIELDS)
_MOST_BITS = 4096
_MOST_DEPTH = 60


class Unsupported(Exception):
    """The term has something that cannot be run here."""


class TooLarge(Exception):
    """A value would take too long to work out."""


def _power(base: Any, exponent: int) -> Any:
    if abs(base) not in (0, 1) and exponent * _bits(base) > _MOST_BITS:
        raise TooLarge
    return base**exponent


def _bits(value: Any) -> int:
    return int(value.numerator.bit_length() + value.denominator.bit_length())


def _is_prime(n: int) -> bool:
    if n > 10**7:
        raise TooLarge
    return n > 1 and all(n % each for each in range(2, math.isqrt(n) + 1))


_ANYWHERE: dict[str, Callable[..., Any]] = {
    "True": lambda: True, "False": lambda: False, "Not": operator.not_, "Iff": operator.eq,
    "Eq": operator.eq, "LE.le": operator.le, "LT.lt": operator.lt,
    "HAdd.hAdd": operator.add, "HSub.hSub": operator.sub, "HMul.hMul": operator.mul, "Neg.neg": operator.neg,
    "Min.min": min, "Max.max": max, "abs": abs, "Int.natAbs": abs, "Int.toNat": lambda a: max(a, 0),
    "Nat.cast": int, "Int.cast": int, "Int.ofNat": int, "Nat.succ": lambda a: a + 1,
    "Nat.gcd": math.gcd, "Nat.lcm": math.lcm, "Nat.Prime": _is_prime,
}  # fmt: skip
_WHOLE: dict[str, Callable[..., Any]] = {
    "HDiv.hDiv": lambda a, b: b and (a - a % abs(b)) // b,
    "HMod.hMod": lambda a, b: a % abs(b) if b else a,
    "Dvd.dvd": lambda a, b: b % a == 0 if a else b == 0,
    "Even": lambda a: a % 2 == 0,
    "Odd": lambda a: a % 2 == 1,
}
_IN_A_FIELD: dict[str, Callable[..., Any]] = {"HDiv.hDiv": lambda a, b: b and Fraction(a) / b}
_BY_TYPE: dict[str, Mapping[str, Callable[..., Any]]] = {
    "Nat": _ANYWHERE | _WHOLE | {"HSub.hSub": lambda a, b: max(a - b, 0)},
    "Int": _ANYWHERE | _WHOLE,
} | dict.fromkeys(FIELDS, _ANYWHERE | _IN_A_FIELD)


def operation(name: str, type: str) -> Callable[..., Any] | None:
    return _BY_TYPE.get(type, _ANYWHERE).get(name)


class Compiler:
    """It turns terms into functions of their variables' values."""

    def __init__(self, equations: Equations) -> None:
        self._equations = equations
        self._functions: dict[str, Callable[..., Any]] = {}
        self._depth = 0
        self.calls = 0
        """Of definitions so far. Past `most_calls`, each raises `TooLarge`."""
        self.most_calls = 0

    def compile(self, term: Term, variables: Collection[str]) -> Program:
        """`variables` must all be of one of `TYPES`."""
        match normal(term):
            case Var(name) if name in variables:
                return operator.itemgetter(name)
            case Num(value, App(type)) if type in TYPES:
                return lambda _: value
            case Arrow(premise, result):
                return self.compile(App("Or", (App("Not", (premise,)), result)), variables)
            case App(name, args, hidden):
                return self._apply(
                    name, [self.compile(each, variables) for each in args], list(map(head, hidden))
                )
        raise Unsupported

    def _apply(self, name: str, args: list[Program], types: list[str]) -> Program:
        match name, args:
            case "And", [one, other]:
                return lambda values: one(values) and other(values)
            case "Or", [one, other]:
                return lambda values: one(values) or other(values)
            case "ite", [condition, one, other]:
                return lambda values: one(values) if condition(values) else other(values)
            case "HPow.hPow", [base, exponent] if types[1:2] == ["Nat"]:
                return lambda values: _power(base(values), exponent(values))
        if types and types[0] not in TYPES:
            raise Unsupported
        function = operation(name, types[0] if types else "") or self._function(name)
        match args:
            case [one, other]:
                return lambda values: function(one(values), other(values))
        return lambda values: function(*[each(values) for each in args])

    def _function(self, name: str) -> Callable[..., Any]:
        """A definition, run by its equations."""
        if name in self._functions:
            return self._functions[name]
        cases: list[tuple[list[tuple[str | None, int]], Program]] = []
        known: dict[tuple[Any, ...], Any] = {}

        def call(*args: Any) -> Any:
            if args not in known:
                known[args] = self._run(cases, args)
            return known[args]

        self._functions[name] = call
        try:
            cases += map(self._case, self._equations(name))
        finally:
            if not cases:
                del self._functions[name]
        if not cases:
            raise Unsupported
        return call

    def _case(self, equation: Term) -> tuple[list[tuple[str | None, int]], Program]:
        match sides(conclusion(equation)[0]):
            case App(_, args, ()), right:
                patterns = list(map(_pattern, args))
                return patterns, self.compile(right, [name for name, _ in patterns if name])
        raise Unsupported

    def _run(self, cases: list[tuple[list[tuple[str | None, int]], Program]], args: tuple[Any, ...]) -> Any:
        self.calls, self._depth = self.calls + 1, self._depth + 1
        try:
            if (
                self.calls <= self.most_calls
                and self._depth <= _MOST_DEPTH
                and sum(map(_bits, args)) <= _MOST_BITS
            ):
                for patterns, body in cases:
                    pairs = list(zip(patterns, args, strict=True))
                    if all(
                        (not least or arg >= least) if name else arg == least for (name, least), arg in pairs
                    ):
                        return body({name: arg - least for (name, least), arg in pairs if name})
            raise TooLarge
        finally:
            self._depth -= 1


def _pattern(term: Term) -> tuple[str | None, int]:
    """`n + 2` as `("n", 2)`, and `2` as `(None, 2)`."""
    match term:
        case Var(name):
            return name, 0
        case Num(value):
            return None, value
        case App("Nat.succ", (inner,)):
            variable, least = _pattern(inner)
            return variable, least + 1
        case App("HAdd.hAdd", (Var(name), Num(value))):
            return name, value
    raise Unsupported
