"""Tactics that take no arguments, with the goals that they suit."""

from prover3d.core.generate.builtin.view import Goal, Sheet

_ORDER = frozenset(["LE.le", "LT.lt"])
_RELATIONS = _ORDER | {"Eq", "Not", "False", "And", "Or", "Iff", "Dvd.dvd"}
_ALGEBRA = frozenset(["HAdd.hAdd", "HMul.hMul", "HSub.hSub", "HDiv.hDiv", "HPow.hPow", "Neg.neg", "Inv.inv"])

# tactic: (score, heads of the targets that it suits, constants of which the goal must have one)
_STOCK: dict[str, tuple[float, frozenset[str] | None, frozenset[str] | None]] = {
    "simp": (0.2, None, None),
    "simp_all": (0.0, None, None),
    "grind": (-0.2, None, None),
    "grind +locals": (-2.0, None, None),
    "rfl": (-0.3, _ORDER | {"Eq", "Iff", "HEq", "HasSubset.Subset"}, None),
    "omega": (-0.2, _RELATIONS, frozenset(["Nat", "Int", "Fin"])),
    "decide": (-1.8, None, None),
    "decide +kernel": (-3.0, _RELATIONS, frozenset(["HPow.hPow", "Rat", "Nat.gcd", "Nat.lcm"])),
    "trivial": (-2.0, None, None),
    "constructor": (-2.2, None, None),
    "simp +contextual": (-2.5, frozenset(["∀", "→", "Iff"]), None),
    "simp +arith": (-3.0, _RELATIONS, frozenset(["Nat", "Int"])),
    "simp [eq_comm]": (-3.4, frozenset(["Iff"]), frozenset(["Eq"])),
    "congr 1": (-2.4, frozenset(["Eq"]), None),
    "congr": (-3.0, frozenset(["Eq"]), None),
    "ac_rfl": (-2.8, frozenset(["Eq"]), _ALGEBRA),
    "funext x": (-3.2, frozenset(["Eq"]), None),
    "ext": (-2.2, frozenset(["Eq"]), None),
    "ext <;> simp": (-2.6, frozenset(["Eq"]), None),
    "ext <;> grind": (-3.0, frozenset(["Eq"]), None),
    "ext <;> simp_all": (-3.2, frozenset(["Eq"]), None),
    "left": (-1.6, frozenset(["Or"]), None),
    "right": (-1.6, frozenset(["Or"]), None),
    "norm_cast": (-2.8, None, frozenset(["Nat.cast", "Int.cast"])),
    "push_cast": (-3.0, None, frozenset(["Nat.cast", "Int.cast"])),
    "infer_instance": (-4.5, None, None),
    "dsimp only": (-4.0, None, None),
    "aesop": (-1.0, None, None),
    "tauto": (-2.4, None, frozenset(["And", "Or", "Iff", "Not"])),
    "norm_num": (-1.4, _RELATIONS, frozenset(["OfNat.ofNat"])),
    "ring": (-0.8, frozenset(["Eq"]), _ALGEBRA),
    "ring_nf": (-2.6, _RELATIONS, _ALGEBRA),
    "abel": (-2.6, frozenset(["Eq"]), _ALGEBRA),
    "field_simp": (-1.8, _RELATIONS, frozenset(["HDiv.hDiv", "Inv.inv"])),
    "linarith": (-0.8, _ORDER | {"Eq", "False"}, _ORDER | _ALGEBRA),
    "nlinarith": (-1.8, _ORDER | {"Eq", "False"}, frozenset(["HMul.hMul", "HPow.hPow"])),
    "positivity": (-1.4, _ORDER | {"Not"}, frozenset(["OfNat.ofNat"])),
    "gcongr": (-1.8, _ORDER | {"HasSubset.Subset"}, None),
    "order": (-2.0, _ORDER | {"Eq", "False"}, _ORDER),
}
_WITH_HYPOTHESES = {
    "assumption": -1.2,
    "contradiction": -2.6,
    "simp at *": -3.0,
    "simp [*]": -1.4,
    "subst_vars": -2.8,
    "solve_by_elim": -3.0,
}

_ROUTINE = frozenset([
    "rfl", "assumption", "simp", "simp_all", "omega", "decide", "grind", "norm_num", "linarith", "nlinarith",
    "positivity", "ring", "field_simp", "gcongr", "aesop", "tauto",
])  # fmt: skip
_ANY_TARGET = frozenset(["omega", "linarith", "norm_num"])
"""These also refute hypotheses or evaluate predicates, so an unsuitable target only costs score."""

# The shipped model has met only Lean's own tactics, so it is told which of them each of these resembles.
_KIN = {
    "aesop": "grind", "tauto": "grind", "ring": "grind", "abel": "grind", "nlinarith": "grind",
    "linarith": "omega", "positivity": "omega", "order": "omega",
    "norm_num": "simp", "ring_nf": "simp", "field_simp": "simp", "gcongr": "constructor",
}  # fmt: skip

PROBES = [
    *_STOCK,
    *_WITH_HYPOTHESES,
    "by_contra h",
    "fun_induction f",
    "fun_cases f",
    "obtain ⟨a⟩ := h",
    "rcases h with a",
]
"""One use of each tactic that may not exist at a hole."""


def propose(goal: Goal, sheet: Sheet) -> None:
    """A state that came with no structure gets every tactic."""
    blind = not goal.constants
    for tactic, (score, heads, constants) in _STOCK.items():
        suits = blind or not heads or goal.target.head in heads
        if (suits or tactic in _ANY_TARGET) and (blind or not constants or constants & goal.constants):
            rule, trait = _KIN.get(tactic, tactic), f"on:{goal.target.head}"
            sheet.add(
                tactic, score - 3 * (not suits), "a stock tactic", rule, trait, routine=tactic in _ROUTINE
            )
    for tactic, score in _WITH_HYPOTHESES.items() if blind or goal.proofs else ():
        trait = f"proofs:{min(len(goal.proofs), 3)}"
        sheet.add(tactic, score, "a stock tactic", tactic, trait, routine=tactic in _ROUTINE)
