"""Tactics made from the goal's own connectives, variables, hypotheses and definitions."""

import itertools
import re

from prover3d.core.generate.builtin.paths import STAR, Table, Term, name_of
from prover3d.core.generate.builtin.scope import Scope
from prover3d.core.generate.builtin.view import Goal, Local, Sheet, bucket
from prover3d.core.lean.protocol import Constant

_NEVER_UNFOLDED = frozenset(
    ["Not", "Ne", "ite", "dite", "GE.ge", "GT.gt", "optParam", "autoParam", "outParam"]
)
_NEVER_SPLIT = frozenset(["Int", "Rat", "Real", "Complex", "String", "Char"])
_FIELD_NAMES = {"head": "x", "tail": "xs", "val": "v", "fst": "a", "snd": "b"}
_ORIGIN = "made from the goal"


def propose(goal: Goal, scope: Scope, sheet: Sheet) -> list[str]:
    """Write the candidates, and return the definitions most worth unfolding."""
    _connectives(goal, sheet)
    unfoldable = _definitions(goal, scope, sheet)
    _variables(goal, unfoldable, sheet)
    for age, local in enumerate(reversed(goal.proofs[-10:])):
        _hypothesis(goal, local, age, unfoldable, sheet)
    return unfoldable


def _connectives(goal: Goal, sheet: Sheet) -> None:
    head = goal.target.head
    if binders := goal.shape.binders:
        names = goal.fresh([name or "h" for name in binders])
        sheet.add(f"intro {' '.join(names)}", 0.6, _ORIGIN, "intro-all")
        if len(names) > 1:
            sheet.add(f"intro {names[0]}", -1.6, _ORIGIN, "intro-one")
    elif head == "Not":
        sheet.add(f"intro {goal.fresh(['h'])[0]}", -0.6, _ORIGIN, "intro-not")
    elif head == "HasSubset.Subset":
        sheet.add(f"intro {' '.join(goal.fresh(['x', 'hx']))}", -0.4, _ORIGIN, "intro-subset")
    elif head != "False":
        sheet.add(f"by_contra {goal.fresh(['h'])[0]}", -3.6, _ORIGIN, "by_contra")
    if head in ("And", "Iff"):
        sheet.add("constructor", 0.0, _ORIGIN, "constructor-logic")
        sheet.add("constructor <;> simp_all", -2.6, _ORIGIN, "constructor-simp")
    if head == "Exists":
        for witness in [local.name for local in goal.data[-5:]] + ["0", "1"]:
            sheet.add(f"refine ⟨{witness}, ?_⟩", -2.0, _ORIGIN, "witness", f"numeral:{witness.isdigit()}")
        sheet.add("exact ⟨_, rfl⟩", -1.8, _ORIGIN, "witness-rfl")
    if _branches(goal.shape.constants):
        sheet.add("split", -0.4, _ORIGIN, "split")
        sheet.add("split <;> simp_all", -1.0, _ORIGIN, "split-simp")
    moduli = {
        name_of(term.symbols[term.arguments(at)[1 if symbol.startswith("Dvd") else 2]])
        for term in (goal.target, *(local.term for local in goal.proofs if local.term))
        for at, symbol in enumerate(term.symbols)
        if symbol in ("Dvd.dvd/3\t", "HMod.hMod/3\t")
    }
    for local in [local for local in goal.data if local.about.head in ("Nat", "Int")][:2]:
        _enumerate(goal, local, sorted(int(modulus) for modulus in moduli if modulus.isdigit()), sheet)


def _enumerate(goal: Goal, number: Local, moduli: list[int], sheet: Sheet) -> None:
    """Go through the residues of a number, or its values if it is bounded."""
    x, (h,) = number.name, goal.fresh(["h"])
    for modulus in moduli if "HPow.hPow" in goal.constants or "HMul.hMul" in goal.constants else ():
        if 2 <= modulus <= 8:
            cases = " ∨ ".join(f"{x} % {modulus} = {residue}" for residue in range(modulus))
            split = f"rcases (by omega : {cases}) with {' | '.join([h] * modulus)}"
            kind = number.about.head
            lemmas = (
                "Nat.add_mod, Nat.mul_mod, Nat.pow_mod"
                if kind == "Nat"
                else "Int.add_emod, Int.mul_emod, Int.pow_succ"
            )
            closer = f"simp [{kind}.dvd_iff_{'mod' if kind == 'Nat' else 'emod'}_eq_zero, {lemmas}, {h}]"
            sheet.add(f"{split} <;> {closer}", -1.8, _ORIGIN, "residues")
    for local in goal.proofs:
        symbols = local.term.symbols if local.term else []
        if local.plain and symbols[:3] in (
            ["LT.lt/3\t", "Nat/0\t", number.symbol],
            ["LE.le/3\t", "Nat/0\t", number.symbol],
        ):
            sheet.add(
                f"revert {x}; decide +kernel", -1.8 if symbols[3][0].isdigit() else -6, _ORIGIN, "bounded"
            )


def _branches(constants: tuple[str, ...]) -> bool:
    return any(name in ("ite", "dite", "cond") or re.search(r"\.match_\d", name) for name in constants)


def _definitions(goal: Goal, scope: Scope, sheet: Sheet) -> list[str]:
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
                sheet.add(f"simp [{name}] at {local.name}", bonus - 3.0, _ORIGIN, "simp-def-at", *traits)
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
                _ORIGIN,
                f"{tactic}-defs",
                f"local:{bool(own)}",
            )
    return chosen


def _own_definition(constant: Constant) -> bool:
    return constant.local and constant.kind in ("definition", "recursive")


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


def _variables(goal: Goal, unfoldable: list[str], sheet: Sheet) -> None:
    lemmas = f" [{', '.join(unfoldable)}]" if unfoldable else ""
    inducted = sum("induction" in step for step in goal.steps)
    split = sum("cases" in step for step in goal.steps)
    finite = []
    for local in goal.data[-8:]:
        kind, x = goal.known(local.about.head), local.name
        present = local.symbol in goal.symbols
        if local.about.head == "Prop" and present:
            sheet.add(f"by_cases {goal.fresh(['h'])[0]} : {x} <;> simp_all", -2.6, _ORIGIN, "by_cases")
        if not kind or not 0 < len(kind.constructors) <= 8 or kind.name in _NEVER_SPLIT:
            continue
        recursive = any(role == "recursive" for _, fields in kind.constructors for _, role in fields)
        score = -2.0 * (not present) - 0.8 * (kind.name == "Nat") - 0.6 * split - 1.4 * inducted
        traits = (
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
            for clause, tag in dict(
                [("", ""), (f" generalizing {others}" if others else "", "-general" if others else "")]
            ).items():
                start, arms = f"induction {x}{clause}", _arms(goal, local, kind, True)
                sheet.add(f"{start} with {arms}", score - 1.0, origin, f"induction{tag}", *traits)
                sheet.add(
                    f"{start} <;> simp_all{lemmas}", score - 1.4, origin, f"induction-simp{tag}", *traits
                )
                sheet.add(f"{start} <;> grind{lemmas}", score - 2.2, origin, f"induction-grind{tag}", *traits)
    if len(finite) > 1:
        cases = " <;> ".join(f"cases {x}" for x in finite[-3:])
        sheet.add(f"{cases} <;> simp_all{lemmas}", -2.2 - split, _ORIGIN, "cases-all")


def _occurs(term: Term, start: int, target: Term) -> bool:
    """Whether the subterm, read as a pattern, matches somewhere in the target."""
    if term.symbols[start] == STAR:
        return False
    table = Table.of([(term.path(start), 0)])
    places = (at for at, symbol in enumerate(target.symbols) if symbol == term.symbols[start])
    return any(next(table.matches(target, at), None) for at in places)


def _hypothesis(goal: Goal, local: Local, age: int, unfoldable: list[str], sheet: Sheet) -> None:
    term, statement, h = local.term, local.about.statement, local.name
    assert term and statement
    shared = len({*term.symbols} & goal.symbols) / len({*term.symbols})
    traits = (
        f"hyp:{term.head if term.head[0] != '#' else '#'}",
        f"plain:{local.plain}",
        f"age:{min(age, 3)}",
    )
    traits += (f"shared:{bucket(shared, 0.3, 0.6, 0.85)}", f"ih:{'ih' in h}")

    def add(tactic: str, score: float, rule: str) -> None:
        sheet.add(tactic, score - 0.12 * age + 0.5 * ("ih" in h), f"the hypothesis {h}", rule, *traits)

    if term.head == goal.target.head or (term.head == "Not" and goal.target.head == "False"):
        add(f"apply {h}", -1.2 if not local.plain or term.head == "Not" else -3.0, "apply-hyp")
    add(f"simpa using {h}", -3.4 + 1.6 * shared, "simpa")
    if unfoldable:
        add(f"simpa [{', '.join(unfoldable)}] using {h}", -4.2 + 1.6 * shared, "simpa-defs")
    for side, arrow in zip(term.sides(), ("", "← "), strict=False):
        if _occurs(term, side, goal.target):
            add(f"rw [{arrow}{h}]", -1.0 - 0.8 * bool(arrow), f"rw-hyp{arrow}")
            add(f"simp [{arrow}{h}]", -1.4 - 1.2 * bool(arrow), f"simp-hyp{arrow}")
    if not local.plain:
        arguments = [
            other.name
            for other in (goal.data if statement.variables else goal.proofs)[-4:]
            if other is not local
        ]
        for chosen in itertools.islice(
            itertools.product(arguments, repeat=min(max(statement.variables, 1), 2)), 5
        ):
            add(f"have {goal.fresh(['this'])[0]} := {h} {' '.join(chosen)}", -3.6, "instantiate")
        return
    add(f"simp at {h}", -2.6, "simp-at")
    kind = goal.known(local.about.head)
    if term.head in ("And", "Exists", "Dvd.dvd"):
        names = goal.fresh([f"{h}l", f"{h}r"] if term.head == "And" else ["w", "hw"])
        add(f"obtain ⟨{', '.join(names)}⟩ := {h}", -0.8, "obtain")
    elif term.head == "Or":
        add(f"rcases {h} with {h} | {h}", -0.8, "rcases")
    elif term.head == "Eq":
        if any(term.symbols[side][0] == "#" and term.ends[side] == side + 1 for side in term.sides()):
            add(f"subst {h}", -1.2, "subst")
        add(f"cases {h}", -3.6, "cases-eq")
    elif kind and kind.kind == "inductive" and term.head != "Iff":
        add(f"cases {h}", -1.8, "cases-hyp")
        if any(role == "recursive" for _, fields in kind.constructors for _, role in fields):
            add(f"induction {h}", -1.8, "induction-hyp")
            add(f"induction {h} <;> simp_all", -2.4, "induction-hyp-simp")
    if _branches(local.about.constants):
        add(f"split at {h}", -1.4, "split-at")
