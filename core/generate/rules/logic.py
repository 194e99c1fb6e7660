"""For the rules on a goal's own connectives and hypotheses."""

import itertools
import re
from collections.abc import Iterable, Iterator

from prover3d.core.generate.rules.algebra.numbers import numerals
from prover3d.core.generate.rules.goal import Goal, per_goal
from prover3d.core.generate.rules.rule import Offer, Subject
from prover3d.core.lean.protocol import Constant, Hypothesis
from prover3d.core.lean.term_tools import conclusion, head, match_term, sides, subterms
from prover3d.core.lean.terms import Term, Var
from prover3d.core.library.traits import bucket, first_symbol, overlap

_MATCHER = re.compile(r"\.match_\d")
_PAIRS = ("And", "Exists", "Dvd.dvd")
_OPEN_WITH_INTRO = ("∀", "→", "Not", "HasSubset.Subset", "False")


class Assumption(Subject):
    """A hypothesis that is a proof."""

    name: str
    plain: bool
    """Whether it takes no arguments."""
    head: str
    """Of its conclusion."""
    type: Constant | None
    """The constant at that head, once abbreviations are unfolded."""
    shared: float
    """The share of its symbols that the target has too."""
    rewrites: tuple[bool, bool]
    """Whether it is an equation whose left side, and whose right side, is found in the target."""
    solves_variable: bool
    branches: bool
    hypothesis: Hypothesis


@per_goal
def assumptions(goal: Goal) -> list[Assumption]:
    """The last ten, the latest first."""
    return [_assumption(goal, each, age) for age, each in enumerate(reversed(goal.proofs[-10:]))]


@per_goal
def facts(goal: Goal) -> list[Assumption]:
    return [each for each in assumptions(goal) if each.plain]


def pairs(goal: Goal) -> list[Assumption]:
    return [each for each in facts(goal) if each.head in _PAIRS]


def obtain(it: Assumption, goal: Goal, second: str = "") -> str:
    names = goal.fresh(f"{it.name}l", f"{it.name}r") if it.head == "And" else goal.fresh("w", "hw")
    return f"obtain ⟨{names[0]}, {second or names[1]}⟩ := {it.name}"


@per_goal
def derivations(goal: Goal) -> list[Assumption]:
    """The facts that are of an inductive predicate, other than those with rules of their own."""
    return [
        each for each in _uncommon(goal) if each.type and each.type.kind == "inductive" and each.head != "Iff"
    ]


def defined_facts(goal: Goal) -> list[Assumption]:
    return [
        each
        for each in _uncommon(goal)
        if each.type and each.type.kind == "definition" and each.head != "Not"
    ]


def _uncommon(goal: Goal) -> list[Assumption]:
    return [each for each in facts(goal) if each.head not in (*_PAIRS, "Membership.mem", "Or", "Eq")]


def _assumption(goal: Goal, hypothesis: Hypothesis, age: int) -> Assumption:
    assert hypothesis.statement
    name, key = hypothesis.name, hypothesis.statement.conclusion
    (term, bound), shared, symbol = (
        conclusion(hypothesis.type),
        overlap(key, goal.shape.key),
        first_symbol(key),
    )
    traits = (
        f"hyp:{'#' if symbol[0] == '#' else symbol}",
        f"plain:{hypothesis.plain}",
        f"age:{min(age, 3)}",
        f"shared:{bucket(shared, 0.3, 0.6, 0.85)}",
        f"ih:{'ih' in name}",
    )
    left, right = [_occurs(side, bound, goal) for side in sides(term)] or [False, False]
    return Assumption(
        origin=f"the hypothesis {name}",
        evidence=0.5 * ("ih" in name) - 0.12 * age,
        traits=traits,
        name=name,
        plain=hypothesis.plain,
        head=head(term),
        type=goal.known(hypothesis.head),
        shared=shared,
        rewrites=(left, right),
        solves_variable=any(isinstance(side, Var) and side.name not in bound for side in sides(term)),
        branches=branches(hypothesis.constants),
        hypothesis=hypothesis,
    )


def _occurs(pattern: Term, variables: tuple[str, ...], goal: Goal) -> bool:
    if isinstance(pattern, Var) and pattern.name in variables:
        return False
    return any(
        match_term(pattern, each, variables) is not None for each in _by_head(goal).get(head(pattern), ())
    )


@per_goal
def _by_head(goal: Goal) -> dict[str, list[Term]]:
    found: dict[str, list[Term]] = {}
    for term in subterms(goal.target):
        found.setdefault(head(term), []).append(term)
    return found


def branches(constants: Iterable[str]) -> bool:
    """Whether a term with these constants has an `if` or a `match`."""
    return any(
        name in ("ite", "dite", "cond") or (".match_" in name and _MATCHER.search(name)) for name in constants
    )


@per_goal
def target_branches(goal: Goal) -> bool:
    return branches(goal.shape.constants)


@per_goal
def introduced(goal: Goal) -> list[str]:
    """A name for each of the target's binders."""
    return goal.fresh(*(name or "h" for name in goal.shape.binders))


def is_atomic(goal: Goal) -> bool:
    """Whether the target is more than `False` or something to `intro`."""
    return goal.head not in _OPEN_WITH_INTRO


def is_defined(goal: Goal) -> bool:
    return (
        is_atomic(goal) and (constant := goal.known(goal.head)) is not None and constant.kind == "definition"
    )


def concludes(it: Assumption, goal: Goal) -> bool:
    return it.head == goal.head or (it.head == "Not" and goal.head == "False")


def instances(goal: Goal) -> Iterator[Offer]:
    """Each general hypothesis, given the latest variables or proofs."""
    for it in assumptions(goal):
        if (statement := it.hypothesis.statement) and not it.plain:
            latest = (goal.data if statement.variables else goal.proofs)[-4:]
            names = [other.name for other in latest if other is not it.hypothesis]
            start = f"have {goal.new('this')} := {it.name}"
            for chosen in itertools.islice(itertools.product(names, repeat=1 + (statement.variables > 1)), 5):
                yield Offer(f"{start} {' '.join(chosen)}", it.origin, it.evidence, it.traits)


def plain_witnesses(goal: Goal) -> Iterator[Offer]:
    for witness in [each.name for each in goal.data[-5:]] + ["0", "1"]:
        yield Offer(f"refine ⟨{witness}, ?_⟩", traits=(f"numeral:{witness.isdigit()}",))


def nearby_witnesses(goal: Goal) -> Iterator[Offer]:
    """A number of the goal, one more or less, or divided by one of the target's numerals."""
    names = [each.name for each in goal.data[-3:] if each.head in ("Nat", "Int")]
    divisors = [each for each in numerals([goal.target]) if each > 1]
    for x, change in itertools.product(names, ["+ 1", "- 1", *(f"/ {each}" for each in divisors[:2])]):
        yield Offer(f"exact ⟨{x} {change}, by grind⟩")


def witnesses_by_proof(goal: Goal) -> Iterator[Offer]:
    return (Offer(f"refine ⟨_, {each.name}, ?_⟩") for each in goal.proofs[-3:])


def settled(goal: Goal) -> Iterator[Offer]:
    if text := goal.knowledge.environment.settled(goal.query.state):
        yield Offer(f"show {text}", "what later lines make of the goal")
