"""Adding up what the rules offer at one goal, into its candidates."""

import functools
import itertools
import math
import re
from collections.abc import Callable, Iterable

from prover3d.core.generate.rules.rule import Offer, Rule, lemma_list
from prover3d.core.generate.types import ROUTINE, RULE, Candidate, Query
from prover3d.core.library.words import IDENTIFIER

_TACTIC_NAME = re.compile(r"(?:^|;>?|\bby|=>|[(·])\s*(\w+)", re.MULTILINE)
_GRIND_LIST = re.compile(r"\bgrind \[([^][]*)\]")
_MOST_TRAITS = 40


class Tally:
    """Scores are logarithms of weights. A tactic that several rules propose gets the sum of their weights."""

    def __init__(
        self, query: Query, missing: frozenset[str], inaccessible: tuple[str, ...], traits: tuple[str, ...]
    ) -> None:
        """A tactic with one of the `missing` words is left out. Every candidate gets the goal's `traits`."""
        self._query, self._exists, self._inaccessible = query, _without(missing), inaccessible
        last = IDENTIFIER.search(query.steps[-1].split("; ")[-1]) if query.steps else None
        self._after = f"after:{last[0] if last else ''}"
        self._traits = (*traits, self._after, f"depth:{min(len(query.steps), 5)}")
        self._routine: set[str] = set()
        self._scores: dict[str, float] = {}
        self._entries: dict[str, tuple[str, tuple[str, ...]]] = {}
        """Each tactic's origin and traits."""
        self._total: float | None = None

    def add(self, rule: Rule, offers: Iterable[Offer]) -> None:
        # This runs for every tactic at every goal, so the common case makes no call of its own.
        scores, pairs = self._scores, _pairs(rule.label)
        for each in offers:
            tactic, traits = each.tactic, each.traits
            if not self._exists(tactic):
                continue
            if each.routine or rule.routine:
                self._routine.add(tactic)
            traits = (pairs.rule, *traits, *map(pairs.__getitem__, traits))
            if tactic in scores:
                self._merge(tactic, rule.prior + each.evidence, each.origin, traits)
            else:
                scores[tactic], self._entries[tactic] = rule.prior + each.evidence, (each.origin, traits)

    def mend_grind_calls(self, refused_among: Callable[[set[str]], set[str]]) -> None:
        """Take out each parameter that `grind` would refuse, since one such fails the whole call."""
        calls = {tactic: _grind_parameters(tactic) for tactic in self._entries if "grind [" in tactic}
        refused = refused_among(set().union(*calls.values()))

        def mended(call: re.Match[str]) -> str:
            return "grind" + lemma_list([name for name in call[1].split(", ") if name not in refused])

        for tactic in (tactic for tactic, names in calls.items() if names & refused):
            new = _GRIND_LIST.sub(mended, tactic)
            self._merge(new, self._scores.pop(tactic), *self._entries.pop(tactic))
            if tactic in self._routine:
                self._routine.add(new)

    def take(self) -> list[Candidate]:
        """The best N of those added since the last call. Later calls keep the first one's scale."""
        routine = self._routine if self._query.routine else set()
        scores, entries, self._scores, self._entries = self._scores, self._entries, {}, {}
        ranked = sorted(scores, key=scores.__getitem__, reverse=True)
        ranked = sorted(ranked, key=routine.__contains__, reverse=True)[: self._query.n]
        if self._total is None:
            self._total = math.log(sum(map(math.exp, map(scores.__getitem__, ranked)))) if ranked else 0.0
        found, common, marked = [], self._traits, (*self._traits, ROUTINE)
        for tactic in ranked:
            origin, traits = entries[tactic]
            traits = (*traits, f"{traits[0]}:{self._after}", *(marked if tactic in routine else common))
            written = self._named(tactic) if self._inaccessible else tactic
            if written not in self._query.malformed:
                found.append(Candidate(written, scores[tactic] - self._total, origin, traits))
        return found

    def _merge(self, tactic: str, score: float, origin: str, traits: tuple[str, ...]) -> None:
        if (old := self._scores.get(tactic)) is not None:
            old_origin, old_traits = self._entries[tactic]
            origin = old_origin if old > score else origin
            traits = tuple(dict.fromkeys(old_traits + traits))[:_MOST_TRAITS]
            score = max(score, old) + math.log1p(math.exp(-abs(score - old)))
        self._scores[tactic], self._entries[tactic] = score, (origin, traits)

    def _named(self, tactic: str) -> str:
        """Give names to the inaccessible hypotheses that the tactic uses."""
        if not (used := _any_name(self._inaccessible).findall(tactic)):
            return tactic
        names = [name if name in used else "_" for name in self._inaccessible]
        return f"rename_i {' '.join(itertools.dropwhile('_'.__eq__, names))}; {tactic}"


class _Pairs(dict[str, str]):
    """Each trait joined to one rule's name. The model learns what it is worth in general, and there."""

    def __init__(self, label: str) -> None:
        self.label, self.rule = label, RULE + label

    def __missing__(self, trait: str) -> str:
        return self.setdefault(trait, f"{self.label}:{trait}")


_pairs = functools.cache(_Pairs)


@functools.lru_cache(maxsize=16)
def _without(missing: frozenset[str]) -> Callable[[str], bool]:
    """Whether a tactic does without these. Most come again at other goals."""
    return functools.lru_cache(maxsize=1 << 14)(
        lambda tactic: missing.isdisjoint(_TACTIC_NAME.findall(tactic))
    )


@functools.lru_cache(maxsize=256)
def _any_name(names: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w.'?!])(?:{'|'.join(map(re.escape, names))})(?![\w'?!])")


@functools.lru_cache(maxsize=1 << 14)
def _grind_parameters(tactic: str) -> set[str]:
    return {name for listed in _GRIND_LIST.findall(tactic) for name in listed.split(", ")}
