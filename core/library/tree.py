"""A discrimination tree: it finds the patterns of which a key is an instance."""

import functools
from collections.abc import Iterator

from prover3d.core.library.keys import STAR, Key
from prover3d.core.library.packed import SortedMap


class DiscriminationTree:
    """It is kept as its sorted patterns, and a node is a prefix of some. So it loads with no building."""

    def __init__(self, patterns: SortedMap[list[int]]) -> None:
        self._rows = patterns.values
        self._find = functools.lru_cache(maxsize=1 << 15)(patterns.find_prefix)

    def matches(self, key: Key) -> Iterator[tuple[str, list[int]]]:
        """Each pattern that matches, with the rows that are filed under it."""
        symbols, ends, find = key.symbols, key.ends, self._find
        waiting = [("", 0, 0)]
        while waiting:
            prefix, place, at = waiting.pop()
            if at == ends[0]:
                yield prefix, self._rows[place]
                continue
            if (child := find(longer := prefix + symbols[at])) is not None:
                waiting.append((longer, child, at + 1))
            if prefix and symbols[at] != STAR and (child := find(longer := prefix + STAR)) is not None:
                waiting.append((longer, child, ends[at]))
