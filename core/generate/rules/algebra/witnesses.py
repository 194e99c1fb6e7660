"""The slow rules that search for numbers: witnesses of an `∃`, and instances that refute a `∀`."""

import functools
from collections.abc import Iterator, Sequence

from prover3d.core.generate.rules.algebra.enumeration import Problem, solve
from prover3d.core.generate.rules.algebra.evaluation import TYPES, Compiler, Unsupported
from prover3d.core.generate.rules.goal import Goal
from prover3d.core.generate.rules.rule import Offer, Work
from prover3d.core.lean.term_tools import free_variables
from prover3d.core.lean.terms import App, Forall, Fun, Term

_FOUND = "found by trying small terms"
_MOST_UNKNOWNS = 4


def for_target(goal: Goal) -> Work[list[Term] | None] | None:
    unknowns, claim = dict[str, str](), goal.target
    while True:
        match claim:
            case App("Exists", (Fun(name, App(type), body),)) if type in TYPES:
                unknowns[name], claim = type, body
            case _:
                break

    def propose(terms: list[Term] | None) -> Iterator[Offer]:
        if terms:
            written = ", ".join(goal.text(term, typed=True) for term in terms)
            yield Offer(f"exact ⟨{written}, by grind⟩", _FOUND)
            yield Offer(f"refine ⟨{written}, ?_⟩", _FOUND)

    problem = _problem(goal, unknowns, claim)
    return problem and Work(functools.partial(solve, problem), propose)


def against_hypothesis(goal: Goal) -> Work[list[Term] | None] | None:
    """For the latest hypothesis about all numbers that can be evaluated."""
    for hypothesis in reversed(goal.proofs):
        unknowns, claim = dict[str, str](), hypothesis.type
        while True:
            match claim:
                case Forall(name, App(type), body, "explicit") if type in TYPES:
                    unknowns[name], claim = type, body
                case _:
                    break
        if problem := _problem(goal, unknowns, App("Not", (claim,))):
            return Work(
                functools.partial(solve, problem), functools.partial(_instance, goal, hypothesis.name)
            )
    return None


def _instance(goal: Goal, name: str, terms: list[Term] | None) -> Iterator[Offer]:
    if terms:
        instance = " ".join([name, *map(goal.argument, terms)])
        yield Offer(f"exact absurd ({instance}) (by grind)", _FOUND)
        yield Offer(f"have {goal.new('this')} := {instance}", _FOUND)


def _problem(goal: Goal, unknowns: dict[str, str], claim: Term) -> Problem | None:
    """None if the claim cannot be evaluated. Hypotheses that cannot be are left out."""
    if not 0 < len(unknowns) <= _MOST_UNKNOWNS:
        return None
    numbers = {each.name: each.head for each in goal.data if each.head in TYPES}
    equations: dict[str, Sequence[Term]] = {}

    def read(name: str) -> Sequence[Term]:
        constant = goal.known(name)
        if constant and (constant.kind == "recursive" or (constant.kind == "definition" and constant.local)):
            definition = goal.knowledge.scope.definition(name)
            equations[name] = definition.equations if definition else ()
        return equations.get(name, ())

    def runs(term: Term) -> bool:
        try:
            Compiler(read).compile(term, numbers | unknowns)
        except Unsupported:
            return False
        return True

    if not runs(claim):
        return None
    used = free_variables(claim) - unknowns.keys()
    assumptions = [each.type for each in goal.facts if runs(each.type)] if used else []
    used = used.union(*map(free_variables, assumptions))
    return Problem(
        {name: numbers[name] for name in sorted(used & numbers.keys())},
        assumptions,
        unknowns,
        claim,
        equations,
    )
