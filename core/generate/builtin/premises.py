"""Lemmas that match the goal or its subterms, and the tactics that use them."""

import functools
import itertools
import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from prover3d.core.generate.builtin import bundles
from prover3d.core.generate.builtin.adapted import Fits
from prover3d.core.generate.builtin.index import Index
from prover3d.core.generate.builtin.library import Library
from prover3d.core.generate.builtin.paths import STAR, Term, arity, name_of, occurs
from prover3d.core.generate.builtin.relevance import Relevance
from prover3d.core.generate.builtin.scope import Scope
from prover3d.core.generate.builtin.view import Goal, Local, Sheet, bucket
from prover3d.core.lean.protocol import Lemma

_KEPT = {"goal": 22, "left": 26, "right": 8, "left-at": 10, "bound": 5, "premise": 8}
_ROWS_A_PATTERN = 120
_SUBTERMS = 120
_LOGIC = frozenset(["Eq", "Iff", "Not", "Ne", "And", "Or", "Exists", "True", "False", "OfNat.ofNat"])
_FORM = _LOGIC | {"*", "∀", "→", "λ", "let", "HEq"}
_VAGUE_KEPT = 4
_ANY_EQUATION = "Eq/3\t" + 3 * STAR


@dataclass(eq=False)
class Match:
    lemma: Lemma
    score: float
    strength: float
    vague: bool
    """Whether the pattern has only logic, types and literals, so that it matches most goals."""
    foreign: int
    hypothesis: Local | None


class Premises:
    def __init__(self, library: Library, scope: Scope, theorem: str | None) -> None:
        self._library = library
        self._scope = scope
        self._relevance = Relevance(library, theorem)
        self._strength = functools.cache(self._strength_of)
        self._lookup = functools.cache(self._look_up)

    def propose(
        self, goal: Goal, cited: Counter[str], unfoldable: list[str], sheet: Sheet
    ) -> tuple[list[str], Fits]:
        """Write the candidates. Return the lemmas that are most about the goal, and all that match it."""
        every_match, spell = self._matches(goal, cited), self._scope.spell
        found = {use: _leading(matches, _KEPT[use]) for use, matches in every_match.items()}
        fits: dict[str, set[str]] = {}
        for use, matches in every_match.items():
            for match in matches:
                fits.setdefault(match.lemma.name.rpartition(".")[2], set()).add(use)
        for use in ("left", "left-at"):
            simplifying = sum(match.lemma.simp and _surely_rewrites(match) for match in every_match[use])
            sheet.common.append(f"simp-{use}:{bucket(simplifying, 0, 1, 3)}")
        exact = _exact(every_match, goal)
        found["goal"] += [match for match in exact if match not in found["goal"]]
        for use, matches in found.items():
            for rank, match in enumerate(matches):
                lemma = match.lemma
                traits: tuple[str, ...] = (
                    f"match:{bucket(match.strength, 3, 5, 8, 12, 17, 24)}",
                    f"foreign:{bucket(match.foreign, 0, 1, 3, 6)}",
                    f"vague:{match.vague}",
                    *self._traits(lemma, rank, cited),
                )
                if lemma.statement.premises:
                    traits += (f"supplied:{_applied(lemma, '', goal) is not None}",)
                score = min(0.45 * match.score, 2.2) - 0.5 * math.log(rank + 1)
                origin = f"{lemma.name} matches {match.hypothesis.name if match.hypothesis else 'the goal'}"
                for rule, tactic, prior in _uses(use, match, spell(lemma), goal):
                    sheet.add(tactic, prior + score, origin, rule, *traits)
                for rule, tactic in _closing(match, spell(lemma), goal) if match in exact else ():
                    sheet.add(tactic, score - 4.5, origin, rule, *traits, routine=True)
        about = self._relevance.about(goal)
        for rank, (lemma, cover) in enumerate(about):
            traits = (f"cover:{bucket(cover, 0.3, 0.5, 0.7, 0.9)}", *self._traits(lemma, rank, cited))
            traits += tuple(f"fits:{use}" for use in sorted(fits.get(lemma.name.rpartition(".")[2], ["no"])))
            origin = f"{lemma.name} is about the same things"
            for rule, tactic, prior in _loose_uses(lemma, spell(lemma), goal, unfoldable):
                sheet.add(tactic, prior + cover - 0.6 * math.log(rank + 1), origin, rule, *traits)

        rewrites = sorted(found["left"] + found["left-at"], key=lambda match: -match.score)
        others = found["goal"][:4] + found["premise"][:3] + found["bound"][:2]
        every = sorted(rewrites + others, key=lambda match: -match.score)
        groups = {
            "rewrites": [match.lemma for match in rewrites if not match.lemma.simp and _shrinks(match.lemma)],
            "best": [match.lemma for match in every],
            "local": [match.lemma for match in every if match.lemma.line],
            "cited": list(filter(None, (self._library.find(name) for name, _ in cited.most_common(6)))),
            "about": [lemma for lemma, _ in about],
            "commuting": self._commuting(rewrites),
        }
        written = {group: [spell(lemma) for lemma in lemmas] for group, lemmas in groups.items()}
        bundles.propose(written, unfoldable, bool(goal.proofs), sheet)
        return written["about"][:4], fits

    def _traits(self, lemma: Lemma, rank: int, cited: Counter[str]) -> tuple[str, ...]:
        return (
            f"rank:{bucket(rank, 0, 2, 5, 11)}",
            f"premises:{min(len(lemma.statement.premises), 3)}",
            f"loops:{not _shrinks(lemma)}",
            f"cited:{bucket(cited.get(lemma.name, 0), 0, 30, 80)}",
            *self._relevance.standing(lemma).traits,
        )

    def _commuting(self, rewrites: list[Match]) -> list[Lemma]:
        """The three laws with which `simp` sorts the operands of the goal's best-matched operation."""
        for match in rewrites:
            if (stem := match.lemma.name.removesuffix("_comm")) != match.lemma.name:
                laws = [self._library.find(f"{stem}_{law}") for law in ("comm", "assoc", "left_comm")]
                if all(laws):
                    return list(filter(None, laws))
        return []

    def _matches(self, goal: Goal, cited: Counter[str]) -> dict[str, list[Match]]:
        target = goal.target
        queries: list[tuple[str, str, Local | None]] = [("goal", target.path(), None)]
        if len(sides := target.sides()) == 2:
            swapped = "".join(target.symbols[: sides[0]]) + target.path(sides[1]) + target.path(sides[0])
            queries.append(("goal", swapped, None))
        queries += [(table, path, None) for path in _subterms(target) for table in ("left", "right", "bound")]
        for local in goal.proofs[-6:]:
            if local.term and local.plain:
                queries.append(("premise", local.term.path(), local))
                queries += [("left", path, local) for path in _subterms(local.term)[:16]]
        familiar = goal.constants | _LOGIC
        best: dict[str, dict[str, Match]] = {use: {} for use in _KEPT}
        for table, path, hypothesis in queries:
            found = best["left-at" if hypothesis and table == "left" else table]
            for lemma, strength, symbols, vague in self._lookup(table, path):
                old = found.get(lemma.name)
                if old and old.strength >= strength:
                    continue
                foreign = len(lemma.constants) - len(familiar.intersection(lemma.constants))
                if not (lemma.line or lemma.name in cited or _worth_trying(table, symbols, vague, foreign)):
                    continue
                score = 1.5 * math.log(1 + strength) - 0.9 * math.log(1 + foreign) - 2.0 - 0.5 * vague
                score += 0.35 * (math.log(1 + cited.get(lemma.name, 0)) - len(lemma.statement.premises))
                score += self._relevance.standing(lemma).score
                found[lemma.name] = Match(lemma, score, strength, vague, foreign, hypothesis)
        return {use: list(found.values()) for use, found in best.items()}

    def _look_up(self, table: str, path: str) -> list[tuple[Lemma, float, list[str], bool]]:
        """Each lemma that matches, with its pattern's strength, symbols other than logic, and vagueness."""
        term = Term(path)
        found = []
        for index in (self._library.local, self._library.imported):
            for pattern, rows in index.tables[table].matches(term, 0):
                if pattern == _ANY_EQUATION and table != "goal":
                    continue
                strength = self._strength(pattern)
                symbols = [symbol for symbol in pattern.split("\t")[:-1] if name_of(symbol) not in _FORM]
                vague = not any(map(arity, symbols))
                found += [(lemma, strength, symbols, vague) for lemma in _plainest(index, rows)]
        return found

    def _strength_of(self, pattern: str) -> float:
        """How much a match of the pattern says: the summed rarity of its symbols."""
        symbols = (symbol + "\t" for symbol in pattern.split("\t")[:-1])
        return sum(self._library.rarity(symbol) for symbol in symbols if symbol != STAR)


def _exact(matches: dict[str, list[Match]], goal: Goal) -> list[Match]:
    """The lemmas that fit the target, and whose premises all fit hypotheses. The closest fits come first."""
    direct = {match.lemma.name: match for match in matches["goal"]}
    strength = {name: match.strength for name, match in direct.items()}
    for match in matches["premise"]:
        # Unification may see through a difference below the head, such as `f ∘ g` for `fun x => f (g x)`.
        if match.lemma.statement.conclusion.startswith(goal.target.symbols[0]):
            direct.setdefault(match.lemma.name, replace(match, hypothesis=None))
            strength[match.lemma.name] = strength.get(match.lemma.name, 0.0) + match.strength
    ranked = sorted(direct.values(), key=lambda match: (-strength[match.lemma.name], match.foreign))
    outright = (match for match in ranked if not match.lemma.statement.premises)
    supplied = (match for match in ranked if match.lemma.statement.premises and goal.proofs)
    supplied = (match for match in supplied if _applied(match.lemma, "", goal))
    # A pattern does not say which of its variables are equal, so the closest fit need not be the right one.
    kept = 4 if len(goal.steps) <= 1 else 2
    return [*itertools.islice(outright, kept), *itertools.islice(supplied, kept)]


def _closing(match: Match, name: str, goal: Goal) -> Iterator[tuple[str, str]]:
    """The rule and tactic of each way to close the goal with a lemma that fits it exactly."""
    statement = match.lemma.statement
    if statement.premises:
        yield "apply-close", f"exact {_applied(match.lemma, name, goal)}"
        if len(goal.proofs) > 1:
            yield "apply-close", f"apply {name} <;> assumption"
    elif occurs(statement.conclusion, goal.target, top=True) or not goal.target.sides():
        yield "apply", f"{'apply' if statement.variables else 'exact'} {name}"
    else:
        yield "apply-symm", f"symm; apply {name}"


def _worth_trying(table: str, symbols: list[str], vague: bool, foreign: int) -> bool:
    """For a lemma that nothing nearby speaks for. One that fits any goal only makes idle steps."""
    if table in ("right", "bound"):
        return not vague and foreign <= 1
    return bool(symbols) or (table == "left" and not foreign)


def _surely_rewrites(match: Match) -> bool:
    return not (match.vague or match.lemma.statement.premises)


def _leading(matches: Iterable[Match], count: int) -> list[Match]:
    ranked = sorted(matches, key=lambda match: -match.score)
    surplus = {match.lemma.name for match in [match for match in ranked if match.vague][_VAGUE_KEPT:]}
    return [match for match in ranked if match.lemma.name not in surplus][:count]


def _plainest(index: Index, rows: list[int]) -> list[Lemma]:
    lemmas = [index.lemmas[row] for row in rows]
    if len(lemmas) > _ROWS_A_PATTERN:
        lemmas.sort(key=lambda lemma: len(lemma.constants))
    return lemmas[:_ROWS_A_PATTERN]


def _subterms(term: Term) -> list[str]:
    inner = (at for at, symbol in enumerate(term.symbols) if symbol[0] not in "#*" and arity(symbol))
    return list(dict.fromkeys(map(term.path, inner)))[:_SUBTERMS]


@functools.lru_cache(maxsize=1 << 12)
def _shrinks(lemma: Lemma) -> bool:
    """Whether rewriting with it can end: its left side is not found again in its right."""
    term = Term(lemma.statement.conclusion)
    if not term.sides():
        return True
    left, right = term.sides()
    return term.path(left) == STAR or not occurs(term.path(left), Term(term.path(right)))


def _applied(lemma: Lemma, name: str, goal: Goal) -> str | None:
    """The lemma with a hypothesis for each of its premises, if there are such."""
    statement, unused, arguments = lemma.statement, [local for local in goal.proofs if local.plain], []
    for premise in statement.premises:
        fitting = (local for local in unused if local.term and occurs(premise, local.term, top=True))
        if (local := next(fitting, None)) is None:
            return None
        unused.remove(local)
        arguments.append(local.name)
    return " ".join([name, *["_"] * statement.variables, *arguments]) if arguments else None


def _uses(use: str, match: Match, name: str, goal: Goal) -> Iterator[tuple[str, str, float]]:
    """The rule, tactic and prior score of each way to use a match."""
    lemma, statement = match.lemma, match.lemma.statement
    at = match.hypothesis.name if match.hypothesis else ""
    if use == "goal":
        yield "apply", f"{'apply' if statement.premises or statement.variables else 'exact'} {name}", -2.4
        if statement.premises and goal.proofs:
            yield "apply-close", f"apply {name} <;> assumption", -3.6
        if goal.target.sides() and match.strength > 8:
            yield "apply-symm", f"symm; apply {name}", -4.0
    elif use == "left":
        if applied := _applied(lemma, name, goal):
            yield "rw-applied", f"rw [{applied}]", -2.2
        yield "rw", f"rw [{name}]", -2.6 - 0.4 * lemma.simp - 0.8 * bool(applied)
        if not lemma.simp:
            yield "simp-with", f"simp [{name}{', *' if goal.proofs else ''}]", -2.8
    elif use == "right":
        yield "rw-back", f"rw [← {_applied(lemma, name, goal) or name}]", -3.3
        if match.strength > 8:
            yield "simp-back", f"simp [← {name}]", -3.9
    elif use == "left-at":
        yield "rw-at", f"rw [{name}] at {at}", -3.5
        if not lemma.simp:
            yield "simp_all-at", f"simp_all [{name}]", -3.7
    elif use == "bound":
        yield "grind-bound", f"grind [{name}]", -3.3
    else:
        yield "forward", f"have {goal.fresh(['this'])[0]} := {name} {at}", -3.6


def _loose_uses(
    lemma: Lemma, name: str, goal: Goal, unfoldable: list[str]
) -> Iterator[tuple[str, str, float]]:
    """Ways that need no exact match."""
    statement, applied = lemma.statement, _applied(lemma, name, goal)
    yield "grind-about", f"grind [{name}]", -3.0
    if not lemma.simp:
        yield "simp-about", f"simp [{name}{', *' if goal.proofs else ''}]", -3.1
    if unfoldable:
        listed = ", ".join(unfoldable)
        yield "simp-defs-about", f"simp [{listed}, {name}]", -3.7
        yield "apply-unfolding", f"apply {name}", -4.2
        if applied or not statement.premises:
            yield "simpa-defs-about", f"simpa [{listed}] using {applied or f'{name} ..'}", -4.3
    if applied:
        yield "simpa-applied", f"simpa using {applied}", -2.9
        yield "forward-applied", f"have {goal.fresh(['this'])[0]} := {applied}", -3.4
    elif not statement.premises:
        yield "simpa-about", f"simpa using {name}{' ..' * bool(statement.variables)}", -3.9
