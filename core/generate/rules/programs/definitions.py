"""For the rules that unfold the goal's definitions."""

import functools
from collections.abc import Callable, Iterator
from typing import NamedTuple

from prover3d.core.generate.rules.goal import Goal, per_goal
from prover3d.core.generate.rules.rule import FROM_GOAL, Offer, Subject, lemma_list
from prover3d.core.lean.protocol import Constant
from prover3d.core.lean.term_tools import conclusion, subterms
from prover3d.core.lean.terms import App, Term
from prover3d.core.library.traits import bucket

_NEVER_UNFOLDED = frozenset(
    ["Not", "Ne", "ite", "dite", "GE.ge", "GT.gt", "optParam", "autoParam", "outParam"]
)
_UNFOLDABLE = ("definition", "recursive")
_FEW_LEMMAS = 8
"""With no more imported lemmas about it than this, a definition is treated as the file's own."""


class Unfoldable(Subject):
    name: str
    """As it is written here."""
    constant: Constant
    in_target: bool
    alone: bool
    """Whether it is the file's own, and there is no other to unfold."""
    first_induction: bool
    """Whether it is the file's own, and no step so far was an induction."""


class _Survey(NamedTuple):
    definitions: list[Unfoldable]
    chosen: list[str]
    """Up to six to unfold together: the file's own and those that they use, or else two others."""
    own: bool


@per_goal
def _survey(goal: Goal) -> _Survey:
    lemmas, spell = goal.knowledge.library.mentions(goal.shape), goal.knowledge.scope.spell
    found = [
        constant
        for name in sorted(lemmas.keys() - _NEVER_UNFOLDED)
        if (constant := goal.known(name)) and constant.kind in _UNFOLDABLE
    ]
    # A private definition is known by another name than the one in the goal.
    counts = {constant: lemmas.get(constant.name, (0, 0)) for constant in found}
    own = [constant for constant in found if constant.local or counts[constant][0] <= _FEW_LEMMAS]
    targeted = {goal.known(name) for name in _shown(goal.target) if name in lemmas}
    found.sort(key=lambda each: (each not in own, each not in targeted, sum(counts[each])))
    inner = [
        used
        for constant in own
        for name in constant.uses
        if (used := goal.known(name)) and used.kind in _UNFOLDABLE and (used.local or not constant.local)
    ]
    chosen = list(dict.fromkeys(map(spell, own + inner or found[:2])))[:6]

    def described(constant: Constant) -> Unfoldable:
        count, is_own = sum(counts[constant]), constant in own
        return Unfoldable(
            origin=f"the definition of {constant.name}",
            evidence=1.0 * is_own - 0.4 * bucket(count, 25, 80),
            traits=(
                f"kind:{constant.kind}",
                f"local:{is_own}",
                f"lemmas:{bucket(count, 0, 2, 8, 25, 80)}",
                f"target:{constant in targeted}",
                f"of:{min(len(found), 4)}",
            ),
            name=spell(constant),
            constant=constant,
            in_target=constant in targeted,
            alone=is_own and not chosen[1:],
            first_induction=is_own and not goal.after("induction"),
        )

    return _Survey(list(map(described, found[:5])), chosen, bool(own))


@functools.lru_cache(maxsize=1 << 10)
def _shown(term: Term) -> set[str]:
    """The constants that a reader sees, and the type that each works on."""
    calls = [each for each in subterms(term) if isinstance(each, App)]
    types = (type for each in calls for type in each.hidden[each.head == "Membership.mem" :][:1])
    return {each.head for each in (*calls, *types) if isinstance(each, App)}


def definitions(goal: Goal) -> list[Unfoldable]:
    return _survey(goal).definitions


@per_goal
def in_target(goal: Goal) -> list[Unfoldable]:
    return [each for each in definitions(goal) if each.in_target]


def recursive(goal: Goal) -> list[Unfoldable]:
    return [each for each in in_target(goal) if each.constant.kind == "recursive"]


@per_goal
def unfoldable(goal: Goal) -> list[str]:
    """The definitions most worth giving to automation."""
    survey = _survey(goal)
    return survey.chosen if survey.own else survey.chosen[:1]


@per_goal
def defs(goal: Goal) -> str:
    """Those, as they follow `simp` or `grind`."""
    return lemma_list(unfoldable(goal))


def in_hypotheses(goal: Goal) -> Iterator[Offer]:
    for it in definitions(goal):
        for each in goal.proofs[-4:]:
            if it.constant.name in _shown(conclusion(each.type)[0]):
                yield Offer(f"simp [{it.name}] at {each.name}", FROM_GOAL, it.evidence, it.traits)


def all_at_once(tactic: str) -> Callable[[Goal], Iterator[Offer]]:
    def propose(goal: Goal) -> Iterator[Offer]:
        _, chosen, own = _survey(goal)
        if len(chosen) > 1:
            yield Offer(tactic + lemma_list(chosen), FROM_GOAL, 1.4 * own, (f"local:{own}",), routine=own)

    return propose
