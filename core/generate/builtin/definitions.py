"""Tactics that unfold the goal's definitions."""

from prover3d.core.generate.builtin.paths import name_of
from prover3d.core.generate.builtin.scope import Scope
from prover3d.core.generate.builtin.view import FROM_GOAL, Goal, Sheet
from prover3d.core.lean.protocol import Constant

_NEVER_UNFOLDED = frozenset(
    ["Not", "Ne", "ite", "dite", "GE.ge", "GT.gt", "optParam", "autoParam", "outParam"]
)


def propose(goal: Goal, scope: Scope, sheet: Sheet) -> list[str]:
    """Write the candidates, and return the definitions most worth unfolding."""
    shown = {name_of(symbol) for local in goal.proofs if local.term for symbol in local.term.symbols}
    in_target = {name_of(symbol) for symbol in goal.symbols}
    found = [
        (name in in_target, constant)
        for name in sorted((shown | in_target) - _NEVER_UNFOLDED)
        if (constant := goal.known(name)) and constant.kind in ("definition", "recursive")
    ]
    found.sort(key=lambda entry: (not entry[1].local, not entry[0]))
    for targeted, constant in found[:5]:
        name, bonus = scope.spell(constant), 1.0 * constant.local
        traits = (
            f"kind:{constant.kind}",
            f"local:{constant.local}",
            f"target:{targeted}",
            f"of:{min(len(found), 4)}",
        )
        forms = {"simp_all-def": (f"simp_all [{name}]", -2.0), "grind-def": (f"grind [{name}]", -2.4)}
        if targeted:
            forms |= {
                "simp-def": (f"simp [{name}]", -1.4),
                "unfold": (f"unfold {name}", -2.0),
                "simp-only-def": (f"simp only [{name}]", -2.6),
                "unfold-split": (f"unfold {name}; split <;> simp_all", -3.0),
                "rw-def": (f"rw [{name}]", -3.0),
            }
        if targeted and constant.kind == "recursive":
            forms["fun_induction"] = (f"fun_induction {name}", -2.2)
            forms["fun_induction-simp"] = (f"fun_induction {name} <;> simp_all [{name}]", -2.4)
            forms["fun_induction-grind"] = (f"fun_induction {name} <;> grind [{name}]", -2.8)
        for rule, (tactic, score) in forms.items():
            sheet.add(tactic, score + bonus, f"the definition of {constant.name}", rule, *traits)
        for local in goal.proofs[-4:]:
            if local.term and any(name_of(symbol) == constant.name for symbol in local.term.symbols):
                sheet.add(f"simp [{name}] at {local.name}", bonus - 3.0, FROM_GOAL, "simp-def-at", *traits)
    own = [constant for _, constant in found if constant.local]
    inner = [
        used
        for constant in own
        for name in constant.uses
        if (used := goal.known(name)) and _own_definition(used)
    ]
    chosen = list(
        dict.fromkeys(scope.spell(constant) for constant in own + inner or [each for _, each in found[:3]])
    )[:6]
    if len(chosen) > 1:
        for tactic in ("simp", "simp_all", "grind"):
            sheet.add(
                f"{tactic} [{', '.join(chosen)}]",
                -1.2 if own else -2.0,
                FROM_GOAL,
                f"{tactic}-defs",
                f"local:{bool(own)}",
            )
    return chosen


def _own_definition(constant: Constant) -> bool:
    return constant.local and constant.kind in ("definition", "recursive")
