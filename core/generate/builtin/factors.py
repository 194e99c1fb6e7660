"""Tactics for products and powers: how they grow, and what they divide."""

import bisect
from collections.abc import Iterator

from prover3d.core.generate.builtin.numbers import MOST_CASES, Numbers, Product, Value
from prover3d.core.generate.builtin.view import FROM_GOAL, Goal, Sheet

_LARGEST = 10_000
"""Of the numerals whose divisors the kernel lists."""
_FURTHEST_BOUND = 200


def propose(goal: Goal, numbers: Numbers, sheet: Sheet) -> None:
    if not numbers.products:
        return
    facts = "\n".join(_growth_facts(numbers))
    if facts and not any(facts in step for step in goal.steps):
        sheet.add(facts, -2.2, FROM_GOAL, "growth")
        sheet.add(f"{facts}\nomega", -1.4, FROM_GOAL, "growth-omega")
    for x in sorted(numbers.low.keys() - numbers.high.keys()) if any(numbers.totals()) else ():
        _bound(goal, x, numbers, sheet)
    for kind, value, total in numbers.totals(equal=True):
        if len(value.factors) > 1 and 0 < total <= _LARGEST:
            _divisors(goal, kind, value, total, sheet)


def _bound(goal: Goal, x: str, numbers: Numbers, sheet: Sheet) -> None:
    """Find the value from which on some hypothesis' side outgrows its numeral."""

    def outgrown(least: int) -> bool:
        totals = numbers.assuming(x, least).totals()
        return any(x in value.variables and (value.least or 0) > total for _, value, total in totals)

    values = range(numbers.low[x] + 1, numbers.low[x] + _FURTHEST_BOUND)
    if (place := bisect.bisect_left(values, True, key=outgrown)) < len(values):
        claim = f"have {goal.fresh([f'h{x}'])[0]} : {x} ≤ {values[place] - 1} := by"
        lines = [claim, "false_or_by_contra", *_growth_facts(numbers.assuming(x, values[place])), "omega"]
        sheet.add("\n  ".join(lines), -0.6, FROM_GOAL, "bound")


def _divisors(goal: Goal, kind: str, product: Value, total: int, sheet: Sheet) -> None:
    divisors = [each for each in range(1, total + 1) if total % each == 0]
    if len(divisors) > MOST_CASES:
        return
    h, d = goal.fresh(["h", "d"])
    listed = f"∀ {d} ≤ {total}, {d} ∣ {total} → {d} ∈ {divisors}"
    for place, factor in enumerate(product.factors):
        others = " * ".join(product.factors[:place] + product.factors[place + 1 :])
        fact = f"⟨{others}, by grind⟩"
        if kind == "Int":
            fact, factor = f"Int.natAbs_dvd_natAbs.mpr ({fact} : {factor} ∣ {total})", f"Int.natAbs {factor}"
        lines = [
            f"have {h} : {factor} ∣ {total} := {fact}",
            f"replace {h} := (by decide +kernel : {listed}) _ (Nat.le_of_dvd (by decide) {h}) {h}",
            f"simp only [List.mem_cons, List.not_mem_nil, or_false] at {h}",
            f"rcases {h} with {' | '.join([h] * len(divisors))} <;> grind",
        ]
        sheet.add("\n".join(lines), -1.0 - 0.3 * place, FROM_GOAL, "divisors")


def _growth_facts(numbers: Numbers) -> list[str]:
    return [fact for product in numbers.products for fact in _growth(product)][:8]


def _growth(product: Product) -> Iterator[str]:
    """Linear lower bounds on a product or power, from those of its parts."""
    left, right, kind = product.left, product.right, product.kind
    if left.least is None or right.least is None:
        return
    whole = f"{left.text} {product.sign} {right.text}"
    if product.sign == "*":
        rule = (
            "Nat.mul_le_mul_{} _ (by omega)"
            if kind == "Nat"
            else "Int.mul_le_mul_of_nonneg_{} (by omega) (by omega)"
        )
        if left.least:
            yield f"have : {left.least} * {right.text} ≤ {whole} := {rule.format('right')}"
        if right.least:
            yield f"have : {left.text} * {right.least} ≤ {whole} := {rule.format('left')}"
    elif kind == "Nat" and left.least and not right.variables:
        yield f"have : {left.least} ^ {right.text} ≤ {whole} := Nat.pow_le_pow_left (by omega) _"
    elif kind == "Nat" and left.least and not left.variables:
        yield f"have : {left.text} ^ {right.least} ≤ {whole} := Nat.pow_le_pow_right (by omega) (by omega)"
