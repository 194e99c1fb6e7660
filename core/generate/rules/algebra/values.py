"""For the rules that go through a variable's values, or move an equation to where it is easier."""

import itertools
import math
from collections.abc import Iterator

from prover3d.core.generate.rules.algebra.numbers import MOST_CASES, numbers_of
from prover3d.core.generate.rules.goal import Goal, per_goal
from prover3d.core.generate.rules.rule import FROM_GOAL, Offer, Subject
from prover3d.core.lean.term_tools import sides
from prover3d.core.library.traits import bucket

_MOST_EVALUATIONS = 20_000
_MOST_VALUES = 100
"""Of a variable whose range the hypotheses state."""
_GUESSED_VALUES = 12


class Enumeration(Subject):
    split: str
    stated: bool
    """Whether the hypotheses give its range."""


@per_goal
def _unknowns(goal: Goal) -> list[tuple[str, int | None, int | None]]:
    """Each with its bounds."""
    numbers = numbers_of(goal)
    names = [each.name for each in numbers.unknowns] if numbers.numerals and goal.proofs else []
    return [(x, numbers.low.get(x), numbers.high.get(x)) for x in names]


def signs(goal: Goal) -> Iterator[Offer]:
    return (Offer(f"by_cases {goal.new('h')} : 0 ≤ {x}") for x, low, _ in _unknowns(goal) if low is None)


@per_goal
def enumerations(goal: Goal) -> list[Enumeration]:
    """With no stated bound, one is guessed."""
    found = []
    for x, low, high in _unknowns(goal):
        if low is not None:
            stop = high + 1 if high is not None and high < low + _MOST_VALUES else None
            if values := range(low, low + _GUESSED_VALUES if stop is None else stop):
                cases = " ∨ ".join(f"{x} = {value}" for value in values)
                split = f"rcases (by omega : {cases}) with {' | '.join(['rfl'] * len(values))}"
                traits = f"stated:{stop is not None}", f"cases:{bucket(len(values), 8, 20)}"
                found.append(Enumeration(FROM_GOAL, 0.0, traits, split, stop is not None))
    return found


def small_or_large(goal: Goal) -> Iterator[Offer]:
    for x, low, high in _unknowns(goal):
        if low is not None and high is None and not goal.after(f" : {x} ≤ "):
            limit = min(math.isqrt(numbers_of(goal).numerals[-1]) + 2, MOST_CASES - 1)
            if limit > low:
                yield Offer(f"by_cases {goal.new('h')} : {x} ≤ {limit}")


def bounded(goal: Goal) -> Iterator[Offer]:
    """Have the kernel try every value of a few bounded natural numbers."""
    numbers = numbers_of(goal)
    names, high = list(numbers.variables), numbers.high
    if not names or any(numbers.variables[x].head != "Nat" or x not in high for x in names):
        return
    if math.prod(high[x] + 1 for x in names) > _MOST_EVALUATIONS:
        return
    # Lean decides `∀ x, x ≤ n → …` only when the bound comes straight after its variable.
    bounds = list(zip(names, goal.fresh(*(f"h{x}" for x in names)), strict=True))
    stated = [f"have {h} : {x} ≤ {high[x]} := by omega" for x, h in bounds]
    reverts = [f"revert {' '.join(each.name for each in goal.facts)}"]
    reverts += [f"revert {h}; revert {x}" for x, h in reversed(bounds)]
    yield Offer(
        "\n".join([*stated, "; ".join(reverts), "decide +kernel"]), FROM_GOAL, 1.2 * bool(numbers.unknowns)
    )


def in_a_field(goal: Goal) -> Iterator[Offer]:
    """An equation of naturals or integers, from hypotheses about their casts."""
    if goal.constants.isdisjoint(("Nat", "Int", "Rat")):
        return
    if (both := sides(goal.target)) and all(map(numbers_of(goal).value, both)):
        left, right = (goal.text(side, typed=True) for side in both)
        for field in sorted(goal.constants & {"Rat", "Real"}):
            yield Offer(f"exact_mod_cast (by grind : ({left} : {field}) = {right})")


def first_values(goal: Goal) -> Iterator[Offer]:
    """A hypothesis about every natural number, at the first six."""
    for each in goal.proofs[-4:]:
        if (
            each.statement
            and each.statement.variables == 1
            and "Nat" in each.constants
            and numbers_of(goal).numerals
        ):
            tactic = "; ".join(f"have := {each.name} {value}" for value in range(6))
            yield Offer(tactic, f"the hypothesis {each.name}")


def squares(goal: Goal) -> Iterator[Offer]:
    """Hints for `nlinarith`, which finds products of hypotheses itself."""
    names = [each.name for each in goal.data if each.name in goal.in_target][:3]
    sums = [f"({a} {sign} {b})" for a, b in itertools.combinations(names, 2) for sign in "-+"]
    for terms in (sums, [*names, *(f"({name} - 1)" for name in names)]):
        if terms:
            hints = ", ".join(f"sq_nonneg {term}" for term in terms)
            yield Offer(f"nlinarith [{hints}]", routine=terms is sums)
