"""Lemmas that are about the same things as the goal, though none of their patterns may match it yet."""

import functools
import heapq
import math
from collections import Counter, defaultdict
from typing import NamedTuple

from prover3d.core.lean.protocol import Lemma, Shape
from prover3d.core.library.keys import goal_symbols, symbols_of
from prover3d.core.library.lemmas import Library
from prover3d.core.library.traits import bucket
from prover3d.core.library.words import name_words

_KEPT = 14


class Standing(NamedTuple):
    """What speaks for a lemma anywhere in one theorem's proof."""

    score: float
    traits: tuple[str, ...]


class _Weighed(NamedTuple):
    lemma: Lemma
    symbols: frozenset[str]
    total: float
    """The weight of its symbols."""
    standing: float


def _symbols(lemma: Lemma) -> frozenset[str]:
    return symbols_of("".join((lemma.statement.conclusion, *lemma.statement.premises)))


class Relevance:
    def __init__(self, library: Library, theorem: str | None) -> None:
        self._words = set(name_words(theorem))
        lines = sorted({lemma.line for lemma in library.local.lemmas if lemma.line}, reverse=True)
        self._age = {line: age for age, line in enumerate(lines)}
        self._standings: dict[str, Standing] = {}
        self._library = library
        near = [*library.local.lemmas, *(each for each in library.namesakes(theorem or "") if not each.line)]
        self._in_file = Counter(symbol for lemma in near for symbol in _symbols(lemma))
        self._size = len(near)
        self._near: dict[str, list[Lemma]] = defaultdict(list)
        for lemma in near:
            for symbol in _symbols(lemma):
                self._near[symbol].append(lemma)
        self._weight = functools.cache(self._weight_of)
        self._total = functools.cache(self._total_of)
        self._weighed = functools.cache(self._weigh)
        self._having = functools.cache(self._lemmas_with)
        self._best = functools.lru_cache(maxsize=1 << 10)(self._best_for)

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

    def about(self, shape: Shape) -> list[tuple[Lemma, float]]:
        """The best, each with the share of its statement that the goal has too."""
        return self._best(goal_symbols(shape))

    def _best_for(self, symbols: frozenset[str]) -> list[tuple[Lemma, float]]:
        pool: dict[str, _Weighed] = {}
        for symbol in sorted(symbols):
            pool |= self._having(symbol)
        found = []
        for name, (_, own, total, standing) in pool.items():
            if shared := self._total(own & symbols):
                found.append(
                    (-(0.6 * math.log(shared) + 2.5 * shared / total + standing), name, shared / total)
                )
        return [(pool[name].lemma, cover) for _, name, cover in heapq.nsmallest(_KEPT, found)]

    def _weight_of(self, symbol: str) -> float:
        return self._library.rarity(symbol) * math.log(2 + self._size / max(self._in_file[symbol], 1))

    def _total_of(self, symbols: frozenset[str]) -> float:
        return sum(map(self._weight, sorted(symbols)))

    def _weigh(self, lemma: Lemma) -> _Weighed:
        return _Weighed(lemma, symbols := _symbols(lemma), self._total(symbols), self.standing(lemma).score)

    def _lemmas_with(self, symbol: str) -> dict[str, _Weighed]:
        """By name: the file's own, the theorem's namesakes, and if the symbol is rare, the imported ones."""
        index = self._library.imported
        imported = (index.lemmas[row] for row in index.rare.get(symbol, []))
        return {lemma.name: self._weighed(lemma) for lemma in (*self._near.get(symbol, ()), *imported)}
