"""Lemmas that are about the same things as the goal, though none of their patterns may match it yet."""

import functools
import math
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from prover3d.core.generate.builtin.library import Library
from prover3d.core.generate.builtin.paths import STAR
from prover3d.core.generate.builtin.view import Goal, bucket
from prover3d.core.lean.protocol import Lemma

_KEPT = 14

_Pool = dict[str, tuple[Lemma, set[str], float]]
"""By name: a lemma, its symbols, and their total weight."""


def name_words(name: str | None) -> list[str]:
    """The parts of a name's last component."""
    return re.findall(r"[^_']+", (name or "").rpartition(".")[2])


def symbols_of(path: str) -> set[str]:
    return {f"{symbol}\t" for symbol in path.split("\t")[:-1] if symbol[0] != "#"} - {STAR}


def _stated(lemma: Lemma) -> tuple[Lemma, set[str]]:
    return lemma, symbols_of("".join((lemma.statement.conclusion, *lemma.statement.premises)))


@dataclass(frozen=True)
class Standing:
    """What speaks for a lemma anywhere in one theorem's proof."""

    score: float
    traits: tuple[str, ...]


class Relevance:
    def __init__(self, library: Library, theorem: str | None) -> None:
        self._words = set(name_words(theorem))
        lines = sorted({lemma.line for lemma in library.local.lemmas if lemma.line}, reverse=True)
        self._age = {line: age for age, line in enumerate(lines)}
        self._standings: dict[str, Standing] = {}
        self._library = library
        namesakes = [lemma for lemma in library.namesakes(theorem or "") if not lemma.line]
        near = [_stated(lemma) for lemma in (*library.local.lemmas, *namesakes)]
        self._in_file = Counter(symbol for _, symbols in near for symbol in symbols)
        self._size = len(near)
        self._weight = functools.cache(self._weight_of)
        self._near = self._weighed(near)
        self._having = functools.cache(self._imported_with)

    def standing(self, lemma: Lemma) -> Standing:
        if lemma.name not in self._standings:
            words = set(name_words(lemma.name))
            kin = len(words & self._words) / max(len(words | self._words), 1)
            age = self._age.get(lemma.line)
            score = 1.2 * kin + (0.0 if age is None else 0.5 + 1.2 / (1 + age / 2))
            traits = (
                f"kin:{bucket(kin, 0, 0.25, 0.45, 0.7, 0.99)}",
                f"age:{'imported' if age is None else bucket(age, 0, 1, 3, 8, 25)}",
                f"simp:{lemma.simp}",
            )
            self._standings[lemma.name] = Standing(score, traits)
        return self._standings[lemma.name]

    def about(self, goal: Goal) -> list[tuple[Lemma, float]]:
        """The best, each with the share of its statement that the goal has too."""
        pool = self._near.copy()
        for symbol in goal.all_symbols:
            pool |= self._having(symbol)
        found = []
        for lemma, symbols, total in pool.values():
            if shared := sum(map(self._weight, sorted(symbols & goal.all_symbols))):
                merit = 0.6 * math.log(shared) + 2.5 * shared / total + self.standing(lemma).score
                found.append((-merit, lemma.name, lemma, shared / total))
        return [(lemma, cover) for *_, lemma, cover in sorted(found, key=lambda entry: entry[:2])[:_KEPT]]

    def _weight_of(self, symbol: str) -> float:
        return self._library.rarity(symbol) * math.log(2 + self._size / max(self._in_file[symbol], 1))

    def _weighed(self, stated: Iterable[tuple[Lemma, set[str]]]) -> _Pool:
        return {lemma.name: (lemma, own, sum(map(self._weight, sorted(own)))) for lemma, own in stated}

    def _imported_with(self, symbol: str) -> _Pool:
        index = self._library.imported
        return self._weighed(_stated(index.lemmas[row]) for row in index.rare.get(symbol, ()))
