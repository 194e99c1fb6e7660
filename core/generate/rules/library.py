"""For the rules that use lemmas, and steps from other proofs."""

import functools
import math
import re
from collections import Counter
from collections.abc import Callable, Iterator

from prover3d.core.generate.rules.goal import Goal, per_goal
from prover3d.core.generate.rules.rule import Offer, Propose, Subject
from prover3d.core.lean.protocol import Lemma
from prover3d.core.lean.term_tools import sides
from prover3d.core.library.matches import Match, Matches, Use, concludes, shrinks, suppliers
from prover3d.core.library.steps import AdaptedStep, citations
from prover3d.core.library.traits import bucket
from prover3d.core.library.words import IDENTIFIER, identifiers, last_component

_BUNDLE_SIZES = {
    "rewrites": (2, 3, 5),
    "best": (1, 2, 3, 6),
    "local": (2, 4),
    "cited": (2, 3, 6),
    "about": (2, 4, 8),
    "commuting": (3,),
}
_LEAD = re.compile(rf"(rwa?|erw|simp_rw|exact|apply|refine|unfold) [\[(@]*(← ?)?({IDENTIFIER.pattern})")
_MISFIT = 1.5
"""What a step loses if it starts with a lemma or a definition that does not fit."""
_SPECIFIC = 8


class Premise(Subject):
    """A lemma that may help."""

    name: str
    """As it is written here."""
    simp: bool
    conditional: bool
    """Whether it has premises."""
    general: bool
    """Whether it has explicit variables."""
    applied: str | None
    """The lemma with a hypothesis for each of its premises, if there are such."""
    specific: bool = False
    """Whether rare symbols matched."""
    at: str | None = None
    """The hypothesis that it matches."""
    exact: bool = False
    """Whether it fits the target, with hypotheses for all its premises."""
    swapped: bool = False
    """Whether it fits exactly only once the target's sides are swapped."""


class Bundle(Subject):
    """Several lemmas to hand to automation at once. Polishing later drops those that were idle."""

    group: str
    size: int
    names: str


@per_goal
def _steps(goal: Goal) -> list[AdaptedStep]:
    return goal.knowledge.steps(goal.shape, goal.query.closers)


@per_goal
def _cited(goal: Goal) -> Counter[str]:
    return citations(_steps(goal), goal.knowledge.scope)


@per_goal
def _matches(goal: Goal) -> Matches:
    return goal.knowledge.matcher.matches(goal.shape, goal.constants, _cited(goal), len(goal.steps))


@per_goal
def _fits(goal: Goal) -> dict[str, set[str]]:
    """By the last component of a lemma's name, the ways in which it matches."""
    found: dict[str, set[str]] = {}
    for use, matches in _matches(goal).every.items():
        for match in matches:
            found.setdefault(match.lemma.name.rpartition(".")[2], set()).add(use)
    return found


def goal_traits(goal: Goal) -> tuple[str, ...]:
    """How many `simp` lemmas surely rewrite the target, and the hypotheses."""
    every = _matches(goal).every
    counts = {
        use: sum(each.lemma.simp and not (each.vague or each.lemma.statement.premises) for each in matches)
        for use, matches in (("left", every["left"]), ("left-at", every["left-at"]))
    }
    return tuple(f"simp-{use}:{bucket(count, 0, 1, 3)}" for use, count in counts.items())


def _premise(
    goal: Goal, lemma: Lemma, rank: int, origin: str, evidence: float, first: tuple[str, ...]
) -> Premise:
    statement, name = lemma.statement, goal.knowledge.scope.spell(lemma)
    given = statement.premises and suppliers(statement, goal.facts)
    applied = " ".join([name, *["_"] * statement.variables, *given]) if given else None
    standing, cited = goal.knowledge.relevance.standing(lemma), _cited(goal).get(lemma.name, 0)
    own = _lemma_traits(
        rank, len(statement.premises), shrinks(statement.conclusion), bucket(cited, 0, 30, 80)
    )
    traits = first + own + standing.traits
    return Premise(
        origin, evidence, traits, name, lemma.simp, bool(statement.premises), statement.variables > 0, applied
    )


@functools.cache
def _lemma_traits(rank: int, premises: int, ends: bool, cited: int) -> tuple[str, ...]:
    return (
        f"rank:{bucket(rank, 0, 2, 5, 11)}",
        f"premises:{min(premises, 3)}",
        f"loops:{not ends}",
        f"cited:{cited}",
    )


@functools.lru_cache(maxsize=1 << 12)
def _match_traits(strength: float, foreign: int, vague: bool) -> tuple[str, ...]:
    return (
        f"match:{bucket(strength, 3, 5, 8, 12, 17, 24)}",
        f"foreign:{bucket(foreign, 0, 1, 3, 6)}",
        f"vague:{vague}",
    )


def _matching(use: Use) -> Callable[[Goal], list[Premise]]:
    def described(goal: Goal, match: Match, rank: int) -> Premise:
        origin = f"{match.lemma.name} matches {match.hypothesis or 'the goal'}"
        evidence = min(0.45 * match.score, 2.2) - 0.5 * math.log(rank + 1)
        it = _premise(
            goal,
            match.lemma,
            rank,
            origin,
            evidence,
            _match_traits(match.strength, match.foreign, match.vague),
        )
        it.specific, it.at = match.strength > _SPECIFIC, match.hypothesis
        if it.conditional:
            it.traits += (f"supplied:{it.applied is not None}",)
        if use == "goal" and match in _matches(goal).exact:
            it.exact, it.swapped = True, bool(sides(goal.target)) and not concludes(match.lemma, goal.shape)
        return it

    return per_goal(
        lambda goal: [described(goal, each, rank) for rank, each in enumerate(_matches(goal).best[use])]
    )


concluding = _matching("goal")
rewriting = _matching("left")
rewriting_back = _matching("right")
rewriting_hypotheses = _matching("left-at")
bounding = _matching("bound")
following = _matching("premise")


def exact(goal: Goal) -> list[Premise]:
    return [it for it in concluding(goal) if it.exact and not it.conditional]


def supplied(goal: Goal) -> list[Premise]:
    return [it for it in concluding(goal) if it.exact and it.conditional]


def apply(it: Premise) -> str:
    return f"{'apply' if it.conditional or it.general else 'exact'} {it.name}"


def simp_with(names: str, goal: Goal) -> str:
    return f"simp [{names}, *]" if goal.proofs else f"simp [{names}]"


@per_goal
def about(goal: Goal) -> list[Premise]:
    """The lemmas that are about the same things as the goal. They need not match it."""
    found = []
    for rank, (lemma, cover) in enumerate(goal.knowledge.relevance.about(goal.shape)):
        origin, evidence = f"{lemma.name} is about the same things", cover - 0.6 * math.log(rank + 1)
        it = _premise(goal, lemma, rank, origin, evidence, (f"cover:{bucket(cover, 0.3, 0.5, 0.7, 0.9)}",))
        it.traits += tuple(
            f"fits:{use}" for use in sorted(_fits(goal).get(last_component(lemma.name), ["no"]))
        )
        found.append(it)
    return found


@per_goal
def related(goal: Goal) -> list[str]:
    return [it.name for it in about(goal)[:4]]


@per_goal
def bundles(goal: Goal) -> list[Bundle]:
    found = []
    for group, lemmas in _groups(goal).items():
        names = list(dict.fromkeys(map(goal.knowledge.scope.spell, lemmas)))
        for size in sorted({min(size, len(names)) for size in _BUNDLE_SIZES[group]} - {0}):
            origin, traits = (
                f"the {size} {group} lemmas" if size > 1 else names[0],
                (f"group:{group}", f"size:{size}"),
            )
            found.append(Bundle(origin, 0.0, traits, group, size, ", ".join(names[:size])))
    return found


def bundles_of(*groups: str) -> Callable[[Goal], list[Bundle]]:
    return lambda goal: [it for it in bundles(goal) if it.group in groups]


def _groups(goal: Goal) -> dict[str, list[Lemma]]:
    best, library = _matches(goal).best, goal.knowledge.library
    rewrites = sorted(best["left"] + best["left-at"], key=lambda match: -match.score)
    others = best["goal"][:4] + best["premise"][:3] + best["bound"][:2]
    every = [match.lemma for match in sorted(rewrites + others, key=lambda match: -match.score)]
    rewriting = [match.lemma for match in rewrites]
    return {
        "rewrites": [lemma for lemma in rewriting if not lemma.simp and shrinks(lemma.statement.conclusion)],
        "best": every,
        "local": [lemma for lemma in every if lemma.line],
        "cited": list(filter(None, (library.find(name) for name, _ in _cited(goal).most_common(6)))),
        "about": [lemma for lemma, _ in goal.knowledge.relevance.about(goal.shape)],
        "commuting": _commuting(rewriting, goal),
    }


def _commuting(rewriting: list[Lemma], goal: Goal) -> list[Lemma]:
    """The three laws with which `simp` sorts the operands of the goal's best-matched operation."""
    for lemma in rewriting:
        if (stem := lemma.name.removesuffix("_comm")) != lemma.name:
            laws = [goal.knowledge.library.find(f"{stem}_{law}") for law in ("comm", "assoc", "left_comm")]
            if all(laws):
                return list(filter(None, laws))
    return []


def steps_from(source: str) -> Propose:
    def propose(goal: Goal) -> Iterator[Offer]:
        return (_fitted(step, goal) for step in _steps(goal) if step.source == source)

    return propose


@per_goal
def _present(goal: Goal) -> set[str]:
    return set(map(last_component, goal.constants)) | {each.name for each in goal.hypotheses}


def _fitted(step: AdaptedStep, goal: Goal) -> Offer:
    """With how well the lemmas that it names fit this goal."""
    present, fits, knows = _present(goal), _fits(goal), goal.knowledge.scope.knows
    names, lead = _read_step(step.text)
    lemmas = [name in fits for name in names if name not in present and knows(name)]
    traits = (
        *step.traits,
        f"fitting:{bucket(sum(lemmas) / len(lemmas), 0, 0.5, 0.99) if lemmas else 'none'}",
    )
    if lead is None:
        return Offer(step.text, step.origin, step.evidence, traits)
    name, use = lead
    if use in fits.get(name, ()):
        fit = "fits"
    else:
        fit = "present" if name in present else "misfit" if knows(name) or use != "goal" else "unknown"
    return Offer(
        step.text, step.origin, step.evidence - _MISFIT * (fit == "misfit"), (*traits, f"lead:{use}:{fit}")
    )


@functools.lru_cache(maxsize=1 << 13)
def _read_step(text: str) -> tuple[list[str], tuple[str, str] | None]:
    """The last component of each of its names. If it starts by using a lemma, that and how it must match."""
    names = list(map(last_component, identifiers(text)))
    if not (lead := _LEAD.match(text)):
        return names, None
    use = "goal" if lead[1] in ("exact", "apply", "refine") else "right" if lead[2] else "left"
    return names, (
        last_component(lead[3]),
        "left-at" if use == "left" and "] at " in text.partition("\n")[0] else use,
    )
