"""A step from a similar proof, with its lemmas renamed as the two theorems differ."""

import functools
import itertools
import re
from typing import NamedTuple

from prover3d.core.library.keys import name_of
from prover3d.core.library.scope import Scope
from prover3d.core.library.words import IDENTIFIER, last_component

_MOST_DIFFERENCES = 3


class Topic(NamedTuple):
    """What a goal is about, in the words that lemmas' names would use."""

    words: tuple[str, ...]
    """Of its theorem's name."""
    operations: frozenset[str]


def topic(key: str, words: tuple[str, ...]) -> Topic:
    return Topic(words, frozenset(filter(None, map(_operation, key.split("\t")))))


def analogues(text: str, theirs: Topic, ours: Topic, scope: Scope) -> list[str]:
    def variant(changes: dict[str, str]) -> str:
        # A word starts after `_` or `.`, and ends before one of them, a prime or a capital.
        pattern = re.compile(rf"(?<![^_.])(?:{'|'.join(map(re.escape, changes))})(?![a-z0-9?!])")

        def rename(name: re.Match[str]) -> str:
            other = pattern.sub(lambda word: changes[word[0]], name[0])
            real = other == name[0] or last_component(other) in ours.operations or scope.knows(other)
            return other if real else name[0]

        return IDENTIFIER.sub(rename, text)

    variants = (variant(changes) for changes in _changes(theirs, ours) if any(old in text for old in changes))
    return [each for each in dict.fromkeys(variants) if each != text]


@functools.lru_cache(maxsize=1 << 12)
def _changes(theirs: Topic, ours: Topic) -> list[dict[str, str]]:
    found = []
    if len(theirs.words) == len(ours.words):
        aligned = {old: new for old, new in zip(theirs.words, ours.words, strict=True) if old != new}
        if 0 < len(aligned) <= _MOST_DIFFERENCES:
            found += [aligned, {new: old for old, new in aligned.items()} | aligned]
    for old, new in ((frozenset(theirs.words), frozenset(ours.words)), (theirs.operations, ours.operations)):
        if max(len(old - new), len(new - old)) <= _MOST_DIFFERENCES:
            found += [{one: other} for one, other in itertools.product(sorted(old - new), sorted(new - old))]
    return found


@functools.lru_cache(maxsize=1 << 14)
def _operation(symbol: str) -> str:
    """`add` for `HAdd.hAdd`. Nothing for a symbol that is no constant."""
    stem = re.sub(r"^h(?=[A-Z])", "", last_component(name_of(symbol)))
    return stem[0].lower() + stem[1:] if stem[:1].isalpha() else ""
