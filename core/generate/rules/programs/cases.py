"""For the rules that split cases, and induct on the goal's variables."""

from collections.abc import Iterator

from prover3d.core.generate.rules.goal import Goal, per_goal
from prover3d.core.generate.rules.library import related
from prover3d.core.generate.rules.programs.definitions import defs, unfoldable
from prover3d.core.generate.rules.rule import FROM_GOAL, Offer, Subject, lemma_list
from prover3d.core.lean.protocol import Constant
from prover3d.core.lean.terms import Sort

_NEVER_SPLIT = frozenset(["Int", "Rat", "Real", "Complex", "String", "Char"])
_RECUR_ON_A_NUMBER = frozenset(["HPow.hPow", "Finset.range", "Finset.Icc", "Finset.Ico", "List.range"])
_FIELD_NAMES = {"head": "x", "tail": "xs", "val": "v", "fst": "a", "snd": "b"}


class Variable(Subject):
    """One whose type has a few constructors."""

    name: str
    type: Constant
    in_target: bool


class Induction(Subject):
    variable: Variable
    start: str
    """The tactic, up to its arms."""
    obvious: bool
    """Whether a person would try this variable first."""
    strongest: bool
    """Whether it is obvious, and generalises all that it can."""


class Scrutinee(Subject):
    start: str


def is_recursive(type: Constant | None) -> bool:
    return type is not None and any(
        field.role == "recursive" for each in type.constructors for field in each.fields
    )


@per_goal
def variables(goal: Goal) -> list[Variable]:
    inducted, split = goal.after("induction"), goal.after("cases")
    found = []
    for each in goal.data[-8:]:
        type, present = goal.known(each.head), each.name in goal.in_target
        if type and 0 < len(type.constructors) <= 8 and type.name not in _NEVER_SPLIT:
            evidence = -2.0 * (not present) - 0.8 * (type.name == "Nat") - 0.6 * split - 1.4 * inducted
            traits = (
                f"type:{type.name if '.' not in type.name and not type.local else 'other'}",
                f"target:{present}",
                f"again:{min(inducted, 2)}{min(split, 2)}",
                f"recursive:{is_recursive(type)}",
            )
            found.append(Variable(f"the variable {each.name}", evidence, traits, each.name, type, present))
    return found


def arms(it: Variable, goal: Goal, *, induction: bool) -> str:
    """`| nil => ?_ | cons x xs ih => ?_`."""
    written = []
    for constructor in it.type.constructors:
        recursive = sum(field.role == "recursive" for field in constructor.fields)
        by_role = {"proof": "h"} | ({"recursive": it.name} if recursive == 1 else {})
        wanted = [
            by_role.get(each.role, _FIELD_NAMES.get(each.name, each.name)) for each in constructor.fields
        ]
        names = goal.fresh(*wanted, *["ih"] * recursive * induction, freed=it.name)
        written.append(f"| {' '.join([constructor.name, *names])} => ?_")
    return " ".join(written)


@per_goal
def inductions(goal: Goal) -> list[Induction]:
    return [
        Induction(
            it.origin, it.evidence, it.traits, it, f"induction {it.name}", obvious, obvious and not others
        )
        for it, others, obvious in _inductive(goal)
    ]


@per_goal
def general_inductions(goal: Goal) -> list[Induction]:
    """Generalising only strengthens the hypothesis, but `simp_all` may loop with the stronger one."""
    return [
        Induction(
            it.origin,
            it.evidence,
            it.traits,
            it,
            f"induction {it.name} generalizing {others}",
            False,
            obvious,
        )
        for it, others, obvious in _inductive(goal)
        if others
    ]


@per_goal
def _inductive(goal: Goal) -> list[tuple[Variable, str, bool]]:
    """Each variable of a recursive type, the others that it may need to generalise, and if it is obvious."""
    changeable = [
        each.name
        for each in goal.hypotheses
        if each.role in ("data", "function") and each.name in goal.in_target
    ]
    obvious = _obvious(goal)
    return [
        (it, " ".join(name for name in changeable if name != it.name), it.name in obvious)
        for it in variables(goal)
        if is_recursive(it.type)
    ]


def _obvious(goal: Goal) -> list[str]:
    """The target's first two variables of a recursive type. A number needs something that recurs on it."""
    if goal.after("induction"):
        return []
    found = [
        each for each in goal.data if each.name in goal.in_target and is_recursive(goal.known(each.head))
    ]
    recurs = any(
        name in _RECUR_ON_A_NUMBER or ((known := goal.known(name)) and known.kind == "recursive")
        for name in goal.shape.constants
    )
    return [each.name for each in [each for each in found if each.head != "Nat"] or found * recurs][:2]


def with_related(it: Induction, goal: Goal, closer: str) -> str | None:
    """The induction, closed with the lemmas that are most about the goal."""
    if not (it.variable.in_target and related(goal)):
        return None
    return f"{it.start} <;> {closer}{lemma_list(unfoldable(goal)[:2] + related(goal))}"


def propositions(goal: Goal) -> Iterator[Offer]:
    for each in goal.data[-8:]:
        if each.type == Sort("", 0) and each.name in goal.in_target:
            yield Offer(f"by_cases {goal.new('h')} : {each.name} <;> simp_all")


def all_finite(goal: Goal) -> Iterator[Offer]:
    names = [
        it.name
        for it in variables(goal)
        if it.in_target and it.type.name != "Nat" and (it.type.constructors[1:] or not is_recursive(it.type))
    ]
    if len(names) > 1:
        cases = " <;> ".join(f"cases {name}" for name in names[-3:])
        yield Offer(f"{cases} <;> simp_all{defs(goal)}", FROM_GOAL, -goal.after("cases"))


@per_goal
def scrutinees(goal: Goal) -> list[Scrutinee]:
    """The calls in the target that have few possible results."""
    return [
        Scrutinee(
            f"the term {text}",
            -0.3 * rank - 0.6 * goal.after("cases"),
            (f"type:{type}", f"rank:{rank}"),
            f"cases {goal.new('h')} : {text}",
        )
        for rank, (text, type) in enumerate(goal.shape.scrutinees)
    ]


def two_scrutinees(goal: Goal) -> Iterator[Offer]:
    if len(terms := goal.shape.scrutinees) > 1:
        h, k = goal.fresh("h", "h")
        both = f"cases {h} : {terms[0][0]} <;> cases {k} : {terms[1][0]} <;> grind{defs(goal)}"
        yield Offer(both, FROM_GOAL, -goal.after("cases"))
