"""Finding small terms that make a claim true, by trying them on samples. Every loop is bounded by a count."""

import itertools
import random
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any, NamedTuple

from prover3d.core.generate.rules.algebra.evaluation import (
    FIELDS,
    Compiler,
    Program,
    TooLarge,
    Values,
    operation,
)
from prover3d.core.lean.term_tools import OPERATORS, numeral, op, subterms
from prover3d.core.lean.terms import App, Num, Term, Var

_SAMPLES, _SAMPLE_TRIES = 24, 3000
_MOST_NUMERALS, _MOST_TERMS, _MOST_CHOICES = 60_000, 1200, 15_000
_MOST_CALLS = 20_000
_LARGEST_SIZE = 4
"""In variables and numerals."""


class Problem(NamedTuple):
    """For all `variables` that meet the `assumptions`, there are `unknowns` that meet the `claim`."""

    variables: dict[str, str]
    """By name, each one's type."""
    assumptions: list[Term]
    unknowns: dict[str, str]
    claim: Term
    equations: dict[str, Sequence[Term]]


class _Option(NamedTuple):
    term: Term | int
    values: tuple[Any, ...]
    """One for each sample."""
    constant: bool = True


def solve(problem: Problem) -> list[Term] | None:
    """A term for each unknown. That they pass on the samples is no proof."""
    compiler = Compiler(lambda name: problem.equations.get(name, ()))
    compiler.most_calls = _MOST_CALLS
    assumptions = [compiler.compile(each, problem.variables) for each in problem.assumptions]
    claim = compiler.compile(problem.claim, problem.variables | problem.unknowns)
    if not (samples := _samples(problem.variables, assumptions)):
        return None
    types = list(problem.unknowns.values())
    for pools, most in _rounds(problem, samples):
        for chosen in itertools.islice(_smallest_first([pools[type] for type in types]), most):
            if _passes(claim, samples, list(problem.unknowns), chosen):
                terms = zip((each.term for each in chosen), types, strict=True)
                return [numeral(term, App(type)) if isinstance(term, int) else term for term, type in terms]
    return None


def _rounds(problem: Problem, samples: list[Values]) -> Iterator[tuple[dict[str, list[_Option]], int]]:
    """The options for each type, and how many choices to try. Linear terms are easier to prove right."""
    types = dict.fromkeys(problem.unknowns.values())
    if len(samples) == 1:
        count = round(_MOST_NUMERALS ** (1 / len(problem.unknowns))) + 1
        yield {type: _numerals(type, count) for type in types}, _MOST_NUMERALS
    for linear in (True, False) if len(samples) > 1 else (True,):
        pools = {
            type: list(itertools.islice(_terms(problem, type, samples, linear), _MOST_TERMS))
            for type in types
        }
        yield pools, _MOST_CHOICES


def _passes(claim: Program, samples: list[Values], names: list[str], chosen: Sequence[_Option]) -> bool:
    try:
        for place, sample in enumerate(samples):
            for name, choice in zip(names, chosen, strict=True):
                sample[name] = choice.values[place]
            if not claim(sample):
                return False
    except TooLarge:
        return False
    return True


def _samples(variables: dict[str, str], assumptions: list[Program]) -> list[Values]:
    rng, found = random.Random(0), dict[tuple[Any, ...], Values]()
    for reach in itertools.islice(itertools.cycle((3, 12, 40, 1000)), _SAMPLE_TRIES if variables else 1):
        # One denominator, so that some samples have all their values close together.
        denominator = rng.choice((1, 2, 7, 100))
        sample = {name: _random(type, reach, denominator, rng) for name, type in variables.items()}
        with suppress(TooLarge):
            if all(assumption(sample) for assumption in assumptions):
                found[tuple(sample.values())] = sample
        if len(found) == _SAMPLES:
            break
    return list(found.values())


def _random(type: str, reach: int, denominator: int, rng: random.Random) -> Any:
    whole = rng.randint(0 if type == "Nat" else -reach, reach)
    return Fraction(whole, denominator) if type in FIELDS else whole


def _numerals(type: str, count: int) -> list[_Option]:
    values = range(count) if type == "Nat" else ((n + 1) // 2 * (1 if n % 2 else -1) for n in range(count))
    return [_Option(value, (value,)) for value in values]


def _terms(problem: Problem, type: str, samples: list[Values], linear: bool) -> Iterator[_Option]:
    """By size. One that has the same values as an earlier one is left out."""
    written = sorted({each.value for each in subterms(problem.claim) if isinstance(each, Num)})
    names = [name for name, own in problem.variables.items() if own == type]
    leaves = [_Option(Var(name), tuple(sample[name] for sample in samples), False) for name in names]
    leaves += [_Option(Num(value, App(type)), (value,) * len(samples)) for value in (0, 1, 2, *written[:4])]
    by_size: dict[int, list[_Option]] = {}
    seen = set()
    for size in range(1, _LARGEST_SIZE + 1):
        by_size[size] = []
        for choice in leaves if size == 1 else _combined(by_size, size, type, linear):
            if choice.values not in seen:
                seen.add(choice.values)
                by_size[size].append(choice)
                yield choice


def _combined(by_size: dict[int, list[_Option]], size: int, type: str, linear: bool) -> Iterator[_Option]:
    for first, sign in itertools.product(range(size - 1, 0, -1), "+-*/"):
        function = operation(OPERATORS[sign], type)
        assert function
        for left, right in itertools.product(by_size[first], by_size[size - first]):
            if not linear or sign in "+-" or (left if sign == "*" else right).constant:
                values = tuple(map(function, left.values, right.values))
                yield _Option(op(left.term, sign, right.term), values, left.constant and right.constant)


def _smallest_first(pools: list[list[_Option]]) -> Iterator[tuple[_Option, ...]]:
    """Every way to take one from each, by the latest place taken."""
    if len(pools) == 1:
        yield from zip(pools[0])
        return
    for top in range(max(map(len, pools))):
        for first, pool in enumerate(pools):
            before, after = (
                (each[:top] for each in pools[:first]),
                (each[: top + 1] for each in pools[first + 1 :]),
            )
            yield from itertools.product(*before, pool[top : top + 1], *after)
