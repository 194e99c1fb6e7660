"""Tactics made from the goal's own connectives and hypotheses."""

import itertools
import re

from prover3d.core.generate.builtin.paths import name_of, occurs
from prover3d.core.generate.builtin.view import FROM_GOAL, Goal, Local, Sheet, bucket, lemma_list


def propose(goal: Goal, unfoldable: list[str], sheet: Sheet) -> None:
    _connectives(goal, unfoldable, sheet)
    for age, local in enumerate(reversed(goal.proofs[-10:])):
        _hypothesis(goal, local, age, unfoldable, sheet)


def _connectives(goal: Goal, unfoldable: list[str], sheet: Sheet) -> None:
    head = goal.target.head
    if binders := goal.shape.binders:
        names = goal.fresh([name or "h" for name in binders])
        sheet.add(f"intro {' '.join(names)}", 0.6, FROM_GOAL, "intro-all", routine=True)
        if len(names) > 1:
            sheet.add(f"intro {names[0]}", -1.6, FROM_GOAL, "intro-one")
    elif head == "Not":
        sheet.add(f"intro {goal.fresh(['h'])[0]}", -0.6, FROM_GOAL, "intro-not")
    elif head == "HasSubset.Subset":
        sheet.add(f"intro {' '.join(goal.fresh(['x', 'hx']))}", -0.4, FROM_GOAL, "intro-subset")
    elif head != "False":
        if (kind := goal.known(head)) and kind.kind == "definition":
            sheet.add(f"intro {' '.join(goal.fresh(['x', 'hx']))}", -2.2, FROM_GOAL, "intro-defined")
        sheet.add(f"by_contra {goal.fresh(['h'])[0]}", -3.6, FROM_GOAL, "by_contra")
    if head in ("And", "Iff"):
        sheet.add("constructor", 0.0, FROM_GOAL, "constructor-logic")
        sheet.add("constructor <;> simp_all", -2.6, FROM_GOAL, "constructor-simp")
    if head == "Exists":
        for witness in [local.name for local in goal.data[-5:]] + ["0", "1"]:
            sheet.add(f"refine ⟨{witness}, ?_⟩", -2.0, FROM_GOAL, "witness", f"numeral:{witness.isdigit()}")
        numbers = [local.name for local in goal.data[-3:] if local.about.head in ("Nat", "Int")]
        divisors = sorted(name for name in map(name_of, goal.symbols) if name.isdecimal() and int(name) > 1)
        for x, change in itertools.product(numbers, ["+ 1", "- 1", *(f"/ {each}" for each in divisors[:2])]):
            sheet.add(f"exact ⟨{x} {change}, by grind⟩", -2.2, FROM_GOAL, "witness")
        sheet.add("exact ⟨_, rfl⟩", -1.8, FROM_GOAL, "witness-rfl")
        for local in goal.proofs[-3:]:
            sheet.add(f"refine ⟨_, {local.name}, ?_⟩", -2.8, FROM_GOAL, "witness-by-proof")
    if _branches(goal.shape.constants):
        sheet.add("split", -0.4, FROM_GOAL, "split")
        sheet.add("split <;> simp_all", -1.0, FROM_GOAL, "split-simp")
        sheet.add("split <;> rfl", -2.4, FROM_GOAL, "split-rfl")
        if unfoldable:
            sheet.add(f"split <;> simp_all{lemma_list(unfoldable)}", -1.6, FROM_GOAL, "split-simp-defs")


def _branches(constants: tuple[str, ...]) -> bool:
    return any(name in ("ite", "dite", "cond") or re.search(r"\.match_\d", name) for name in constants)


def _hypothesis(goal: Goal, local: Local, age: int, unfoldable: list[str], sheet: Sheet) -> None:
    term, statement, h = local.term, local.about.statement, local.name
    assert term and statement
    shared = len({*term.symbols} & goal.symbols) / len({*term.symbols})
    traits = (
        f"hyp:{term.head if term.head[0] != '#' else '#'}",
        f"plain:{local.plain}",
        f"age:{min(age, 3)}",
        f"shared:{bucket(shared, 0.3, 0.6, 0.85)}",
        f"ih:{'ih' in h}",
    )

    def add(tactic: str, score: float, rule: str) -> None:
        sheet.add(tactic, score - 0.12 * age + 0.5 * ("ih" in h), f"the hypothesis {h}", rule, *traits)

    if term.head == goal.target.head or (term.head == "Not" and goal.target.head == "False"):
        add(f"apply {h}", -1.2 if not local.plain or term.head == "Not" else -3.0, "apply-hyp")
    add(f"simpa using {h}", -3.4 + 1.6 * shared, "simpa")
    if unfoldable:
        add(f"simpa [{', '.join(unfoldable)}] using {h}", -4.2 + 1.6 * shared, "simpa-defs")
    for side, arrow in zip(term.sides(), ("", "← "), strict=False):
        if occurs(term.path(side), goal.target):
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
        add(f"obtain ⟨{names[0]}, rfl⟩ := {h}", -2.0, "obtain-rfl")
    elif term.head == "Membership.mem":
        add(f"obtain ⟨{', '.join(goal.fresh(['w', 'hw']))}, rfl⟩ := {h}", -3.0, "obtain-member")
        add(f"cases {h}", -3.2, "cases-member")
    elif term.head == "Or":
        add(f"rcases {h} with {h} | {h}", -0.8, "rcases")
    elif term.head == "Eq":
        if any(term.symbols[side][0] == "#" and term.ends[side] == side + 1 for side in term.sides()):
            add(f"subst {h}", -1.2, "subst")
        add(f"cases {h}", -3.6, "cases-eq")
    elif kind and kind.kind == "inductive" and term.head != "Iff":
        add(f"cases {h}", -1.8, "cases-hyp")
        add(f"cases {h} <;> simp_all{lemma_list(unfoldable)}", -2.6, "cases-hyp-simp")
        if any(role == "recursive" for _, fields in kind.constructors for _, role in fields):
            add(f"induction {h}", -1.8, "induction-hyp")
            add(f"induction {h} <;> simp_all", -2.4, "induction-hyp-simp")
    elif kind and kind.kind == "definition" and term.head != "Not":
        add(f"obtain ⟨{', '.join(goal.fresh(['w', 'hw']))}⟩ := {h}", -2.8, "obtain-defined")
    if _branches(local.about.constants):
        add(f"split at {h}", -1.4, "split-at")
