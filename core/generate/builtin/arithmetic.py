"""Tactics for goals about numbers that linear arithmetic alone cannot close."""

import itertools
import math

from prover3d.core.generate.builtin import factors, residues
from prover3d.core.generate.builtin.numbers import MOST_CASES, Numbers
from prover3d.core.generate.builtin.view import FROM_GOAL, Goal, Local, Sheet, bucket

_MOST_EVALUATIONS = 20_000
_MOST_VALUES = 100
"""Of a variable whose range the hypotheses state."""


def propose(goal: Goal, sheet: Sheet) -> None:
    _hints(goal, sheet)
    if goal.constants.isdisjoint(("Nat", "Int", "Rat")):
        return
    numbers = Numbers(goal)
    if not any(symbol[0] == "#" for symbol in goal.symbols) and not goal.shape.binders:
        sheet.add("decide +kernel", -0.5, FROM_GOAL, "evaluate")
    hard = {name for each in numbers.products for name in each.left.variables | each.right.variables}
    unknowns = [local for local in numbers.variables.values() if local.name in hard][:3]
    for local in unknowns:
        _values(goal, local, numbers, sheet)
    residues.propose(goal, unknowns, numbers, sheet)
    _evaluate_all(goal, numbers, bool(hard), sheet)
    factors.propose(goal, numbers, sheet)
    sides = [numbers.value(goal.target, side) for side in goal.target.sides()]
    if len(known := [side.text for side in sides if side]) == 2:
        for field in sorted(goal.constants & {"Rat", "Real"}):
            tactic = f"exact_mod_cast (by grind : ({known[0]} : {field}) = {known[1]})"
            sheet.add(tactic, -1.0, FROM_GOAL, "in-a-field")
    for local in goal.proofs[-4:] if numbers.numerals else ():
        if local.about.statement and local.about.statement.variables == 1 and "Nat" in local.about.constants:
            lines = (f"have := {local.name} {value}" for value in range(6))
            sheet.add("; ".join(lines), -3.0, f"the hypothesis {local.name}", "first-values")


def _values(goal: Goal, number: Local, numbers: Numbers, sheet: Sheet) -> None:
    """Go through a variable's values. With no stated bound, guess one, or split the small values off."""
    x, low = number.name, numbers.low.get(number.name)
    if not numbers.numerals or not goal.proofs:
        return
    if low is None:
        sheet.add(f"by_cases {goal.fresh(['h'])[0]} : 0 ≤ {x}", -3.0, FROM_GOAL, "sign")
        return
    stated = x in numbers.high and numbers.high[x] < low + _MOST_VALUES
    if values := range(low, numbers.high[x] + 1 if stated else low + 12):
        cases = " ∨ ".join(f"{x} = {value}" for value in values)
        split = f"rcases (by omega : {cases}) with {' | '.join(['rfl'] * len(values))}"
        traits = f"stated:{stated}", f"cases:{bucket(len(values), 8, 20)}"
        for closer in ("omega", "grind"):
            sheet.add(
                f"{split} <;> {closer}", -1.2 if stated else -2.6, FROM_GOAL, f"values-{closer}", *traits
            )
    if x not in numbers.high and not any(f" : {x} ≤ " in step for step in goal.steps):
        high = min(math.isqrt(numbers.numerals[-1]) + 2, MOST_CASES - 1)
        if high > low:
            sheet.add(f"by_cases {goal.fresh(['h'])[0]} : {x} ≤ {high}", -2.0, FROM_GOAL, "small-or-large")


def _evaluate_all(goal: Goal, numbers: Numbers, hard: bool, sheet: Sheet) -> None:
    """Have the kernel try every value of a few bounded natural numbers."""
    locals_ = list(numbers.variables.values())
    if not locals_ or any(local.about.head != "Nat" or local.name not in numbers.high for local in locals_):
        return
    if math.prod(numbers.high[local.name] + 1 for local in locals_) > _MOST_EVALUATIONS:
        return
    lines = [f"revert {' '.join(local.name for local in goal.proofs if local.plain)}"]
    # Lean decides `∀ x, x ≤ n → …` only when the bound comes straight after its variable.
    bounds = list(zip(locals_, goal.fresh([f"h{local.name}" for local in locals_]), strict=True))
    stated = [f"have {h} : {local.name} ≤ {numbers.high[local.name]} := by omega" for local, h in bounds]
    lines += [f"revert {h}; revert {local.name}" for local, h in reversed(bounds)]
    tactic = "\n".join([*stated, "; ".join(lines), "decide +kernel"])
    sheet.add(tactic, -0.8 if hard else -2.0, FROM_GOAL, "bounded")


def _hints(goal: Goal, sheet: Sheet) -> None:
    """Squares for `nlinarith`, which finds products of hypotheses itself."""
    if goal.target.head not in ("LE.le", "LT.lt") or goal.constants.isdisjoint(("HMul.hMul", "HPow.hPow")):
        return
    names = [local.name for local in goal.data if local.symbol in goal.symbols][:3]
    sums = [f"({a} {sign} {b})" for a, b in itertools.combinations(names, 2) for sign in "-+"]
    for terms in (sums, [*names, *(f"({name} - 1)" for name in names)]):
        if terms:
            hints = ", ".join(f"sq_nonneg {term}" for term in terms)
            sheet.add(f"nlinarith [{hints}]", -1.6, FROM_GOAL, "grind-with", routine=terms is sums)
