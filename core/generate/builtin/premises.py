"""Lemmas that match the goal or its subterms, and the tactics that use them."""

import functools
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from prover3d.core.generate.builtin.library import Index, Library
from prover3d.core.generate.builtin.paths import STAR, Term, arity
from prover3d.core.generate.builtin.scope import Scope
from prover3d.core.generate.builtin.view import Goal, Local, Sheet, bucket
from prover3d.core.lean.protocol import Lemma

_KEPT = {"goal": 22, "left": 26, "right": 8, "left-at": 10, "premise": 8}
_ROWS_A_PATTERN = 120
_SUBTERMS = 120
_LOGIC = frozenset(["Eq", "Iff", "Not", "Ne", "And", "Or", "Exists", "True", "False", "OfNat.ofNat"])


@dataclass
class Match:
    lemma: Lemma
    score: float
    strength: float
    foreign: int
    local: bool
    cited: int
    hypothesis: Local | None


class Premises:
    def __init__(self, library: Library, scope: Scope) -> None:
        self._library = library
        self._scope = scope
        self._strength = functools.cache(self._strength_of)
        self._lookup = functools.cache(self._look_up)

    def propose(self, goal: Goal, cited: Counter[str], unfoldable: list[str], sheet: Sheet) -> None:
        found = self._matches(goal, cited)
        for use, matches in found.items():
            for rank, match in enumerate(matches):
                lemma, statement = match.lemma, match.lemma.statement
                traits = (
                    f"match:{bucket(match.strength, 3, 5, 8, 12, 17, 24)}",
                    f"foreign:{bucket(match.foreign, 0, 1, 3, 6)}",
                    f"rank:{bucket(rank, 0, 2, 5, 11)}",
                    f"premises:{min(len(statement.premises), 3)}",
                    f"cited:{bucket(match.cited, 0, 30, 80)}",
                    f"kind:{'local' if match.local else 'imported'}{'-simp' if lemma.simp else ''}",
                )
                score = min(0.45 * match.score, 2.2) - 0.5 * math.log(rank + 1)
                origin = f"{lemma.name} matches {match.hypothesis.name if match.hypothesis else 'the goal'}"
                for rule, tactic, prior in _uses(use, match, self._scope.spell(lemma), goal):
                    sheet.add(tactic, prior + score, origin, rule, *traits)
        self._bundle(found, cited, unfoldable, sheet)

    def _bundle(
        self, found: dict[str, list[Match]], cited: Counter[str], unfoldable: list[str], sheet: Sheet
    ) -> None:
        """Hand several lemmas to automation at once. Polishing later drops those that were idle."""
        rewrites = sorted(found["left"] + found["left-at"], key=lambda match: -match.score)
        every = sorted(rewrites + found["goal"][:4] + found["premise"][:3], key=lambda match: -match.score)
        spell = self._scope.spell
        groups = {
            "rewrites": [spell(match.lemma) for match in rewrites if not match.lemma.simp],
            "best": [spell(match.lemma) for match in every],
            "local": [spell(match.lemma) for match in every if match.local],
            "cited": [
                spell(lemma) for name, _ in cited.most_common(6) if (lemma := self._library.find(name))
            ],
        }
        for group, names in groups.items():
            names = list(dict.fromkeys(names))
            for size in (1, 2, 3, 6) if group != "rewrites" else (2, 3, 5):
                if size <= len(names):
                    listed = ", ".join(names[:size])
                    about = (
                        f"the {size} {group} lemmas" if size > 1 else names[0],
                        f"group:{group}",
                        f"size:{size}",
                    )
                    if group != "rewrites":
                        sheet.add(f"grind [{listed}]", -2.6, about[0], "grind-with", *about[1:])
                    if group != "best":
                        sheet.add(f"simp_all [{listed}]", -2.7, about[0], "simp_all-with", *about[1:])
                    if unfoldable and size in (2, 3):
                        both = f"simp_all [{', '.join(unfoldable)}, {listed}]"
                        sheet.add(both, -3.0, about[0], "simp_all-both", *about[1:])

    def _matches(self, goal: Goal, cited: Counter[str]) -> dict[str, list[Match]]:
        target = goal.target
        queries: list[tuple[str, str, Local | None]] = [("goal", target.path(), None)]
        if len(sides := target.sides()) == 2:
            swapped = "".join(target.symbols[: sides[0]]) + target.path(sides[1]) + target.path(sides[0])
            queries.append(("goal", swapped, None))
        queries += [(table, path, None) for path in _subterms(target) for table in ("left", "right")]
        for local in goal.proofs[-6:]:
            if local.term and local.plain:
                queries.append(("premise", local.term.path(), local))
                queries += [("left", path, local) for path in _subterms(local.term)[:16]]
        familiar = goal.constants | _LOGIC
        best: dict[str, dict[str, Match]] = {use: {} for use in _KEPT}
        for table, path, local in queries:
            found = best["left-at" if local and table == "left" else table]
            for lemma, strength, is_local in self._lookup(table, path):
                old = found.get(lemma.name)
                if old and old.strength >= strength:
                    continue
                foreign = len(lemma.constants) - len(familiar.intersection(lemma.constants))
                lean = cited.get(lemma.name, 0)
                score = (
                    1.5 * math.log(1 + strength) - 0.9 * math.log(1 + foreign) - 0.35 * len(lemma.statement.premises)
                    + 0.9 * is_local + 0.35 * math.log(1 + lean) - 2.0
                )  # fmt: skip
                found[lemma.name] = Match(lemma, score, strength, foreign, is_local, lean, local)
        return {
            use: sorted(found.values(), key=lambda match: -match.score)[: _KEPT[use]]
            for use, found in best.items()
        }

    def _look_up(self, table: str, path: str) -> list[tuple[Lemma, float, bool]]:
        term = Term(path)
        found = []
        for index in (self._library.local, self._library.imported):
            local = index is self._library.local
            for pattern, rows in index.tables[table].matches(term, 0):
                strength = self._strength(pattern)
                found += [(lemma, strength, local) for lemma in _plainest(index, rows)]
        return found

    def _strength_of(self, pattern: str) -> float:
        """How much a match of the pattern says: the summed rarity of its symbols."""
        index = self._library.imported
        total = len(index.lemmas) + 1000
        symbols = (symbol + "\t" for symbol in pattern.split("\t")[:-1])
        return sum(
            math.log(total / (index.frequency.get(symbol, 0) + 10)) for symbol in symbols if symbol != STAR
        )


def _plainest(index: Index, rows: list[int]) -> list[Lemma]:
    lemmas = [index.lemmas[row] for row in rows]
    if len(lemmas) > _ROWS_A_PATTERN:
        lemmas.sort(key=lambda lemma: len(lemma.constants))
    return lemmas[:_ROWS_A_PATTERN]


def _subterms(term: Term) -> list[str]:
    inner = (at for at, symbol in enumerate(term.symbols) if symbol[0] not in "#*" and arity(symbol))
    return list(dict.fromkeys(map(term.path, inner)))[:_SUBTERMS]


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
        yield "rw", f"rw [{name}]", -2.6 - 0.4 * lemma.simp
        if not lemma.simp:
            yield "simp-with", f"simp [{name}{', *' if goal.proofs else ''}]", -2.8
    elif use == "right":
        yield "rw-back", f"rw [← {name}]", -3.3
    elif use == "left-at":
        yield "rw-at", f"rw [{name}] at {at}", -3.5
    else:
        yield "forward", f"have {goal.fresh(['this'])[0]} := {name} {at}", -3.6
