"""For the rules on products and powers: how they grow, and what they divide."""

import bisect
import functools
import itertools
from collections.abc import Iterator

from prover3d.core.generate.rules.algebra.numbers import MOST_CASES, Numbers, Product, numbers_of
from prover3d.core.generate.rules.goal import Goal, per_goal
from prover3d.core.generate.rules.rule import FROM_GOAL, Offer
from prover3d.core.lean.term_tools import op

_LARGEST = 10_000
"""Of the numerals whose divisors the kernel lists."""
_FURTHEST_BOUND = 200
_MOST_FACTS = 8


@per_goal
def growth(goal: Goal) -> str | None:
    """Linear lower bounds on the products and powers, unless a step has already stated them."""
    facts = "\n".join(_growth_facts(goal, numbers_of(goal)))
    return facts if facts and not goal.after(facts) else None


def bounds(goal: Goal) -> Iterator[Offer]:
    """For a variable, the value from which on some hypothesis' side outgrows its numeral."""
    numbers = numbers_of(goal)
    for x in (
        sorted(numbers.low.keys() - numbers.high.keys()) if numbers.products and any(numbers.totals()) else ()
    ):
        values = range(numbers.low[x] + 1, numbers.low[x] + _FURTHEST_BOUND)
        place = bisect.bisect_left(values, True, key=functools.partial(_outgrown, numbers, x))
        if place < len(values):
            claim = f"have {goal.new(f'h{x}')} : {x} ≤ {values[place] - 1} := by"
            facts = _growth_facts(goal, numbers.assuming(x, values[place]))
            yield Offer("\n  ".join([claim, "false_or_by_contra", *facts, "omega"]))


def _outgrown(numbers: Numbers, x: str, least: int) -> bool:
    totals = numbers.assuming(x, least).totals()
    return any(x in value.variables and (value.least or 0) > total for _, value, total in totals)


def divisors(goal: Goal) -> Iterator[Offer]:
    """Where a product equals a numeral, go through the values of each factor."""
    numbers = numbers_of(goal)
    for kind, product, total in numbers.totals(equal=True) if numbers.products else ():
        if len(factors := product.factors) < 2 or not 0 < total <= _LARGEST:
            continue
        if len(values := [each for each in range(1, total + 1) if total % each == 0]) > MOST_CASES:
            continue
        h, d = goal.fresh("h", "d")
        listed = f"∀ {d} ≤ {total}, {d} ∣ {total} → {d} ∈ {values}"
        for place, factor in enumerate(map(goal.argument, factors)):
            others = functools.reduce(lambda a, b: op(a, "*", b), factors[:place] + factors[place + 1 :])
            fact = f"⟨{goal.text(others, typed=True)}, by grind⟩"
            if kind == "Int":
                fact, factor = (
                    f"Int.natAbs_dvd_natAbs.mpr ({fact} : {factor} ∣ {total})",
                    f"Int.natAbs {factor}",
                )
            lines = [
                f"have {h} : {factor} ∣ {total} := {fact}",
                f"replace {h} := (by decide +kernel : {listed}) _ (Nat.le_of_dvd (by decide) {h}) {h}",
                f"simp only [List.mem_cons, List.not_mem_nil, or_false] at {h}",
                f"rcases {h} with {' | '.join([h] * len(values))} <;> grind",
            ]
            yield Offer("\n".join(lines), FROM_GOAL, -0.3 * place)


def _growth_facts(goal: Goal, numbers: Numbers) -> list[str]:
    facts = (fact for product in numbers.products for fact in _lower_bounds(goal, product))
    return list(itertools.islice(facts, _MOST_FACTS))


def _lower_bounds(goal: Goal, product: Product) -> Iterator[str]:
    """Linear ones on a product or power, from those of its parts."""
    sign, kind, left, right = product
    if left.least is None or right.least is None or not (left.least or (right.least and sign == "*")):
        return
    a, b = goal.argument(left.term), goal.argument(right.term)
    if sign == "*":
        law = (
            "Nat.mul_le_mul_{} _ (by omega)"
            if kind == "Nat"
            else "Int.mul_le_mul_of_nonneg_{} (by omega) (by omega)"
        )
        if left.least:
            yield f"have : {left.least} * {b} ≤ {a} * {b} := {law.format('right')}"
        if right.least:
            yield f"have : {a} * {right.least} ≤ {a} * {b} := {law.format('left')}"
    elif kind == "Nat" and not right.variables:
        yield f"have : {left.least} ^ {b} ≤ {a} ^ {b} := Nat.pow_le_pow_left (by omega) _"
    elif kind == "Nat" and not left.variables:
        yield f"have : {a} ^ {right.least} ≤ {a} ^ {b} := Nat.pow_le_pow_right (by omega) (by omega)"
