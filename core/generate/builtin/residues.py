"""Tactics for remainders and divisibility of products and powers."""

from prover3d.core.generate.builtin.numbers import MOST_CASES, Numbers, Product
from prover3d.core.generate.builtin.view import FROM_GOAL, Goal, Local, Sheet

_LONGEST_PERIOD = 20


def propose(goal: Goal, unknowns: list[Local], numbers: Numbers, sheet: Sheet) -> None:
    """`unknowns` are the variables that stand in products and powers."""
    if not unknowns or not (moduli := [modulus for modulus in numbers.moduli() if modulus > 1]):
        return
    kind = unknowns[0].about.head
    mod, power = ("mod", "Nat.pow_mod") if kind == "Nat" else ("emod", "Int.pow_succ")
    laws = f"{kind}.dvd_iff_{mod}_eq_zero, {kind}.add_{mod}, {kind}.mul_{mod}, {power}"
    sheet.add(f"simp [{laws}, *]", -2.0, FROM_GOAL, "remainders")
    powers = [each for each in numbers.products if each.sign == "^" and each.right.variables]
    for modulus in moduli:
        for product in powers:
            _period(goal, product, modulus, sheet)
        for chosen in () if powers else (unknowns, *([local] for local in unknowns)):
            if modulus ** len(chosen) <= MOST_CASES and not any("∃ q" in step for step in goal.steps):
                splits = " <;>\n  ".join(_by_remainder(local.name, modulus) for local in chosen)
                sheet.add(f"{splits} <;> grind", -1.4, FROM_GOAL, "residues", f"all:{chosen == unknowns}")


def _by_remainder(x: str, modulus: int) -> str:
    q = "k" if x == "q" else "q"
    forms = " ∨ ".join(f"{x} = {modulus} * {q} + {residue}" for residue in range(modulus))
    cases = " | ".join(["rfl"] * modulus)
    return f"rcases (⟨{x} / {modulus}, by omega⟩ : ∃ {q}, {forms}) with ⟨{q}, {cases}⟩"


def _period(goal: Goal, power: Product, modulus: int, sheet: Sheet) -> None:
    """The remainders of a numeral's powers repeat, so the exponent's own remainder decides."""
    base, exponent, (h,) = power.left.text, power.right.text, goal.fresh(["h"])
    if power.kind != "Nat" or not base.isdecimal():
        return
    periods = (steps for steps in range(1, _LONGEST_PERIOD + 1) if pow(int(base), steps, modulus) == 1)
    if (period := next(periods, None)) is None:
        return
    cases = " ∨ ".join(f"{exponent} % {period} = {residue}" for residue in range(period))
    laws = f"← Nat.div_add_mod {exponent} {period}, Nat.pow_add, Nat.pow_mul, Nat.mul_mod, Nat.pow_mod"
    lines = [
        f"have : {base} ^ {exponent} % {modulus} = {base} ^ ({exponent} % {period}) % {modulus} := by",
        f"  conv => lhs; rw [{laws}]",
        "  simp",
        f"rcases (by omega : {cases}) with {' | '.join([h] * period)} <;> rw [{h}] at this <;> grind",
    ]
    sheet.add("\n".join(lines), -1.0, FROM_GOAL, "period")
