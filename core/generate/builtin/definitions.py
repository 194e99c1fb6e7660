"""Tactics that unfold the goal's definitions."""

from prover3d.core.generate.builtin.library import Library
from prover3d.core.generate.builtin.paths import name_of
from prover3d.core.generate.builtin.scope import Scope
from prover3d.core.generate.builtin.view import FROM_GOAL, Goal, Sheet, bucket
from prover3d.core.lean.protocol import Constant

_NEVER_UNFOLDED = frozenset(
    ["Not", "Ne", "ite", "dite", "GE.ge", "GT.gt", "optParam", "autoParam", "outParam"]
)
_UNFOLDABLE = ("definition", "recursive")
_UNFOLDING = ("simp-def", "grind-def")
_FEW_LEMMAS = 8
"""With no more imported lemmas about it than this, a definition is treated as the file's own."""


def propose(goal: Goal, scope: Scope, library: Library, sheet: Sheet) -> list[str]:
    """Write the candidates, and return the definitions most worth unfolding."""
    lemmas: dict[str, tuple[int, int]] = {}
    for symbol in goal.all_symbols:
        lemmas[name_of(symbol)] = max(library.mentions(symbol), lemmas.get(name_of(symbol), (0, 0)))
    in_target = {name_of(symbol) for symbol in goal.symbols}
    found = [
        constant
        for name in sorted(lemmas.keys() - _NEVER_UNFOLDED)
        if (constant := goal.known(name)) and constant.kind in _UNFOLDABLE
    ]
    # A private definition is known by another name than the one in the goal.
    counts = {constant: lemmas.get(constant.name, (0, 0)) for constant in found}
    own = [constant for constant in found if constant.local or counts[constant][0] <= _FEW_LEMMAS]
    targeted = {goal.known(name) for name in in_target}
    found.sort(key=lambda each: (each not in own, each not in targeted, sum(counts[each])))
    inner = [
        used
        for constant in own
        for name in constant.uses
        if (used := goal.known(name)) and used.kind in _UNFOLDABLE and (used.local or not constant.local)
    ]
    chosen = list(dict.fromkeys(map(scope.spell, own + inner or found[:2])))[:6]
    inducted = any("induction" in step for step in goal.steps)
    for constant in found[:5]:
        count = sum(counts[constant])
        bonus = 1.0 * (constant in own) - 0.4 * bucket(count, 25, 80)
        traits = (
            f"kind:{constant.kind}",
            f"local:{constant in own}",
            f"lemmas:{bucket(count, 0, 2, 8, 25, 80)}",
            f"target:{constant in targeted}",
            f"of:{min(len(found), 4)}",
        )
        name = scope.spell(constant)
        for rule, (tactic, score) in _forms(name, constant, constant in targeted).items():
            obvious = not inducted if rule == "fun_induction-grind" else rule in _UNFOLDING and not chosen[1:]
            origin = f"the definition of {constant.name}"
            sheet.add(tactic, score + bonus, origin, rule, *traits, routine=obvious and constant in own)
        for local in goal.proofs[-4:]:
            if local.term and any(name_of(symbol) == constant.name for symbol in local.term.symbols):
                sheet.add(f"simp [{name}] at {local.name}", bonus - 3.0, FROM_GOAL, "simp-def-at", *traits)
    for tactic in ("simp", "simp_all", "grind") if len(chosen) > 1 else ():
        text, score = f"{tactic} [{', '.join(chosen)}]", -1.2 if own else -2.6
        sheet.add(text, score, FROM_GOAL, f"{tactic}-defs", f"local:{bool(own)}", routine=bool(own))
    return chosen if own else chosen[:1]


def _forms(name: str, constant: Constant, in_target: bool) -> dict[str, tuple[str, float]]:
    """For each rule, its tactic and score."""
    forms = {"simp_all-def": (f"simp_all [{name}]", -2.0), "grind-def": (f"grind [{name}]", -2.4)}
    if in_target:
        forms |= {
            "simp-def": (f"simp [{name}]", -1.4),
            "unfold": (f"unfold {name}", -2.0),
            "simp-only-def": (f"simp only [{name}]", -2.6),
            "unfold-split": (f"unfold {name}; split <;> simp_all", -3.0),
            "rw-def": (f"rw [{name}]", -3.0),
            "fun_cases-simp": (f"fun_cases {name} <;> simp_all", -3.3),
            "unfold-grind": (f"unfold {name}; grind", -3.3),
        }
    if in_target and constant.kind == "recursive":
        forms["fun_induction"] = (f"fun_induction {name}", -2.2)
        forms["fun_induction-simp"] = (f"fun_induction {name} <;> simp_all [{name}]", -2.4)
        forms["fun_induction-grind"] = (f"fun_induction {name} <;> grind [{name}]", -2.8)
    return forms
