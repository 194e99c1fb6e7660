"""For the rules on remainders and divisibility of products and powers."""

from collections.abc import Iterator

from prover3d.core.generate.rules.algebra.numbers import MOST_CASES, Product, numbers_of
from prover3d.core.generate.rules.goal import Goal
from prover3d.core.generate.rules.rule import Offer
from prover3d.core.lean.terms import Num

_LONGEST_PERIOD = 20


def remainders(goal: Goal) -> Iterator[Offer]:
    numbers = numbers_of(goal)
    if numbers.unknowns and numbers.moduli:
        kind = numbers.unknowns[0].head
        mod, power = ("mod", "Nat.pow_mod") if kind == "Nat" else ("emod", "Int.pow_succ")
        yield Offer(f"simp [{kind}.dvd_iff_{mod}_eq_zero, {kind}.add_{mod}, {kind}.mul_{mod}, {power}, *]")


def residues(goal: Goal) -> Iterator[Offer]:
    """Split the unknowns by their remainders, all at once or one alone."""
    numbers = numbers_of(goal)
    if not (names := [each.name for each in numbers.unknowns]) or _exponentials(goal) or goal.after("∃ q"):
        return
    for modulus in numbers.moduli:
        for chosen in (names, *([name] for name in names)):
            if modulus ** len(chosen) <= MOST_CASES:
                splits = " <;>\n  ".join(_by_remainder(name, modulus) for name in chosen)
                yield Offer(f"{splits} <;> grind", traits=(f"all:{chosen == names}",))


def periods(goal: Goal) -> Iterator[Offer]:
    """The remainders of a numeral's powers repeat, so the exponent's own remainder decides."""
    for modulus in numbers_of(goal).moduli:
        for power in _exponentials(goal):
            if power.kind == "Nat" and isinstance(base := power.left.term, Num):
                returns = (n for n in range(1, _LONGEST_PERIOD + 1) if pow(base.value, n, modulus) == 1)
                if period := next(returns, None):
                    exponent = goal.argument(power.right.term)
                    yield Offer(_by_period(base.value, exponent, modulus, period, goal.new("h")))


def _exponentials(goal: Goal) -> list[Product]:
    return [each for each in numbers_of(goal).products if each.sign == "^" and each.right.variables]


def _by_remainder(x: str, modulus: int) -> str:
    q = "k" if x == "q" else "q"
    forms = " ∨ ".join(f"{x} = {modulus} * {q} + {residue}" for residue in range(modulus))
    cases = " | ".join(["rfl"] * modulus)
    return f"rcases (⟨{x} / {modulus}, by omega⟩ : ∃ {q}, {forms}) with ⟨{q}, {cases}⟩"


def _by_period(base: int, exponent: str, modulus: int, period: int, h: str) -> str:
    cases = " ∨ ".join(f"{exponent} % {period} = {residue}" for residue in range(period))
    laws = f"← Nat.div_add_mod {exponent} {period}, Nat.pow_add, Nat.pow_mul, Nat.mul_mod, Nat.pow_mod"
    lines = [
        f"have : {base} ^ {exponent} % {modulus} = {base} ^ ({exponent} % {period}) % {modulus} := by",
        f"  conv => lhs; rw [{laws}]",
        "  simp",
        f"rcases (by omega : {cases}) with {' | '.join([h] * period)} <;> rw [{h}] at this <;> grind",
    ]
    return "\n".join(lines)
