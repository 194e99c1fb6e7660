"""A step from a similar proof, with its lemmas renamed as the two theorems differ."""

import itertools
import re
from collections.abc import Iterator

from prover3d.core.generate.builtin.paths import name_of
from prover3d.core.generate.builtin.scope import Scope
from prover3d.core.generate.builtin.view import IDENTIFIER

Subject = tuple[str, tuple[str, ...]]
"""The path of a goal's target, and the words of its theorem's name."""

_MOST_DIFFERENCES = 3


def analogues(text: str, theirs: Subject, ours: Subject, scope: Scope) -> list[str]:
    operations = _operations(ours[0])

    def variant(changes: dict[str, str]) -> str:
        # A word starts after `_` or `.`, and ends before one of them, a prime or a capital.
        pattern = re.compile(rf"(?<![^_.])(?:{'|'.join(map(re.escape, changes))})(?![a-z0-9?!])")

        def rename(name: re.Match[str]) -> str:
            other = pattern.sub(lambda word: changes[word[0]], name[0])
            real = other == name[0] or other.rpartition(".")[2] in operations or scope.knows(other)
            return other if real else name[0]

        return IDENTIFIER.sub(rename, text)

    variants = (variant(changes) for changes in _changes(theirs, ours) if any(old in text for old in changes))
    return [each for each in dict.fromkeys(variants) if each != text]


def _changes(theirs: Subject, ours: Subject) -> Iterator[dict[str, str]]:
    if len(theirs[1]) == len(ours[1]):
        aligned = {old: new for old, new in zip(theirs[1], ours[1], strict=True) if old != new}
        if 0 < len(aligned) <= _MOST_DIFFERENCES:
            yield aligned
            yield {new: old for old, new in aligned.items()} | aligned
    for old, new in ((set(theirs[1]), set(ours[1])), (_operations(theirs[0]), _operations(ours[0]))):
        if max(len(old - new), len(new - old)) <= _MOST_DIFFERENCES:
            yield from (
                {one: other} for one, other in itertools.product(sorted(old - new), sorted(new - old))
            )


def _operations(path: str) -> set[str]:
    names = (name_of(symbol).rpartition(".")[2] for symbol in path.split("\t"))
    stems = (re.sub(r"^h(?=[A-Z])", "", name) for name in names)
    return {stem[0].lower() + stem[1:] for stem in stems if stem[:1].isalpha()}
