"""Case splits and induction on the goal's variables."""

from prover3d.core.generate.builtin.view import FROM_GOAL, Goal, Local, Sheet, lemma_list
from prover3d.core.lean.protocol import Constant

_NEVER_SPLIT = frozenset(["Int", "Rat", "Real", "Complex", "String", "Char"])
_FIELD_NAMES = {"head": "x", "tail": "xs", "val": "v", "fst": "a", "snd": "b"}


def _arms(goal: Goal, local: Local, kind: Constant, induction: bool) -> str:
    arms = []
    for constructor, fields in kind.constructors:
        recursive = [role for _, role in fields if role == "recursive"]
        wanted = [
            local.name
            if role == "recursive" and len(recursive) == 1
            else "h"
            if role == "proof"
            else _FIELD_NAMES.get(name, name)
            for name, role in fields
        ]
        names = goal.fresh(wanted + ["ih"] * len(recursive) * induction, freed=local.name)
        arms.append(f"| {' '.join([constructor, *names])} => ?_")
    return " ".join(arms)


def propose(goal: Goal, unfoldable: list[str], related: list[str], sheet: Sheet) -> None:
    """`related` are lemmas that may close the cases."""
    lemmas = lemma_list(unfoldable)
    inducted = sum("induction" in step for step in goal.steps)
    split = sum("cases" in step for step in goal.steps)
    finite = []
    for local in goal.data[-8:]:
        kind, x = goal.known(local.about.head), local.name
        present = local.symbol in goal.symbols
        if local.about.head == "Prop" and present:
            sheet.add(f"by_cases {goal.fresh(['h'])[0]} : {x} <;> simp_all", -2.6, FROM_GOAL, "by_cases")
        if not kind or not 0 < len(kind.constructors) <= 8 or kind.name in _NEVER_SPLIT:
            continue
        recursive = any(role == "recursive" for _, fields in kind.constructors for _, role in fields)
        score = -2.0 * (not present) - 0.8 * (kind.name == "Nat") - 0.6 * split - 1.4 * inducted
        traits: tuple[str, ...] = (
            f"type:{kind.name if '.' not in kind.name and not kind.local else 'other'}",
            f"target:{present}",
        )
        traits += (f"again:{min(inducted, 2)}{min(split, 2)}", f"recursive:{recursive}")
        origin = f"the variable {x}"
        sheet.add(f"cases {x} with {_arms(goal, local, kind, False)}", score - 1.8, origin, "cases", *traits)
        sheet.add(f"cases {x} <;> simp_all{lemmas}", score - 1.9, origin, "cases-simp", *traits)
        if present and (len(kind.constructors) > 1 or not recursive) and kind.name != "Nat":
            finite.append(x)
        if recursive:
            others = " ".join(
                other.name for other in goal.data if other is not local and other.symbol in goal.symbols
            )
            for tag, clause in (
                {"": ""} | ({"-general": f" generalizing {others}"} if others else {})
            ).items():
                start, arms = f"induction {x}{clause}", _arms(goal, local, kind, True)
                sheet.add(f"{start} with {arms}", score - 1.0, origin, f"induction{tag}", *traits)
                sheet.add(
                    f"{start} <;> simp_all{lemmas}", score - 1.4, origin, f"induction-simp{tag}", *traits
                )
                sheet.add(f"{start} <;> grind{lemmas}", score - 2.2, origin, f"induction-grind{tag}", *traits)
                for closer in ("simp_all", "grind") if related and present else ():
                    tactic = f"{start} <;> {closer}{lemma_list(related)}"
                    sheet.add(tactic, score - 2.4, origin, f"induction-{closer}-about{tag}", *traits)
    if len(finite) > 1:
        cases = " <;> ".join(f"cases {x}" for x in finite[-3:])
        sheet.add(f"{cases} <;> simp_all{lemmas}", -2.2 - split, FROM_GOAL, "cases-all")
