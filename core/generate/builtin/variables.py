"""Case splits and induction on the goal's variables."""

from prover3d.core.generate.builtin.view import FROM_GOAL, Goal, Local, Sheet, lemma_list
from prover3d.core.lean.protocol import Constant

_NEVER_SPLIT = frozenset(["Int", "Rat", "Real", "Complex", "String", "Char"])
_RECUR_ON_A_NUMBER = frozenset(["HPow.hPow", "Finset.range", "Finset.Icc", "Finset.Ico", "List.range"])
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


def _changeable(local: Local, goal: Goal) -> bool:
    """Whether induction on another variable may need to generalise it."""
    occurs = any(symbol.startswith(f"#{local.about.index}/") for symbol in goal.symbols)
    return occurs and local.about.role in ("data", "function")


def _split_terms(goal: Goal, lemmas: str, earlier: int, sheet: Sheet) -> None:
    (h,), terms = goal.fresh(["h"]), goal.shape.scrutinees
    for rank, (text, kind) in enumerate(terms):
        start, score = f"cases {h} : {text}", -2.4 - 0.3 * rank - 0.6 * earlier
        for rule, rest in {
            "": "",
            "-simp": f" <;> simp_all{lemmas}",
            "-grind": f" <;> grind{lemmas}",
        }.items():
            sheet.add(
                start + rest, score, f"the term {text}", f"cases-term{rule}", f"type:{kind}", f"rank:{rank}"
            )
    if len(terms) > 1:
        h, k = goal.fresh(["h", "h"])
        both = f"cases {h} : {terms[0][0]} <;> cases {k} : {terms[1][0]} <;> grind{lemmas}"
        sheet.add(both, -3.2 - earlier, FROM_GOAL, "cases-terms")


def _obvious_inductions(goal: Goal) -> list[Local]:
    """The target's first two variables of a recursive type. A number needs something that recurs on it."""
    if any("induction" in step for step in goal.steps):
        return []
    found = [
        local
        for local in goal.data
        if local.symbol in goal.symbols and (kind := goal.known(local.about.head)) and _is_recursive(kind)
    ]
    recurs = any(
        name in _RECUR_ON_A_NUMBER or ((known := goal.known(name)) and known.kind == "recursive")
        for name in goal.shape.constants
    )
    return ([local for local in found if local.about.head != "Nat"] or found * recurs)[:2]


def _is_recursive(kind: Constant) -> bool:
    return any(role == "recursive" for _, fields in kind.constructors for _, role in fields)


def propose(goal: Goal, unfoldable: list[str], related: list[str], sheet: Sheet) -> None:
    """`related` are lemmas that may close the cases."""
    lemmas = lemma_list(unfoldable)
    inducted = sum("induction" in step for step in goal.steps)
    split = sum("cases" in step for step in goal.steps)
    finite, obvious = [], _obvious_inductions(goal)
    for local in goal.data[-8:]:
        kind, x = goal.known(local.about.head), local.name
        present = local.symbol in goal.symbols
        if local.about.head == "Prop" and present:
            sheet.add(f"by_cases {goal.fresh(['h'])[0]} : {x} <;> simp_all", -2.6, FROM_GOAL, "by_cases")
        if not kind or not 0 < len(kind.constructors) <= 8 or kind.name in _NEVER_SPLIT:
            continue
        recursive = _is_recursive(kind)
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
        if present:
            sheet.add(f"cases {x} <;> grind{lemmas}", score - 2.8, origin, "cases-grind", *traits)
        if recursive:
            others = " ".join(
                other.name for other in goal.locals if other is not local and _changeable(other, goal)
            )
            for tag, clause in (
                {"": ""} | ({"-general": f" generalizing {others}"} if others else {})
            ).items():
                start, arms = f"induction {x}{clause}", _arms(goal, local, kind, True)
                # Generalising only strengthens the hypothesis, but `simp_all` may loop with the stronger one.
                strongest = bool(clause) == bool(others)
                for rest, loss, rule, routine in (
                    (f"with {arms}", 1.0, "induction", strongest),
                    (f"<;> simp_all{lemmas}", 1.4, "induction-simp", not clause),
                    (f"<;> grind{lemmas}", 2.2, "induction-grind", strongest),
                ):
                    routine &= local in obvious
                    sheet.add(f"{start} {rest}", score - loss, origin, rule + tag, *traits, routine=routine)
                tactic = f"{start} <;> simp{lemma_list([*unfoldable, '*'])}"
                sheet.add(tactic, score - 2.0, origin, f"induction-simp-star{tag}", *traits)
                for closer in ("simp_all", "grind") if related and present else ():
                    tactic = f"{start} <;> {closer}{lemma_list(unfoldable[:2] + related)}"
                    sheet.add(tactic, score - 2.4, origin, f"induction-{closer}-about{tag}", *traits)
    _split_terms(goal, lemmas, split, sheet)
    if len(finite) > 1:
        cases = " <;> ".join(f"cases {x}" for x in finite[-3:])
        sheet.add(f"{cases} <;> simp_all{lemmas}", -2.2 - split, FROM_GOAL, "cases-all")
