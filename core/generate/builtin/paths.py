"""Terms as paths (see `core/lean/protocol.py`), and a table that finds the patterns which match one."""

import bisect
import functools
from collections.abc import Iterable, Iterator

from msgspec import Struct

STAR = "*/0\t"


@functools.lru_cache(maxsize=1 << 16)
def arity(symbol: str) -> int:
    return int(symbol.rpartition("/")[2])


def name_of(symbol: str) -> str:
    return symbol.rpartition("/")[0]


class Term:
    """`symbols[i:ends[i]]` is the subterm at i."""

    def __init__(self, path: str) -> None:
        self.symbols = symbols = [symbol + "\t" for symbol in path.split("\t")[:-1]]
        self.ends = ends = [0] * len(symbols)
        for index in reversed(range(len(symbols))):
            end = index + 1
            for _ in range(arity(symbols[index])):
                end = ends[end] if end < len(ends) else end
            ends[index] = end
        self.head = name_of(symbols[0])

    def arguments(self, index: int = 0) -> list[int]:
        found, child = [], index + 1
        while child < self.ends[index]:
            found.append(child)
            child = self.ends[child]
        return found

    def sides(self) -> list[int]:
        """Where the two sides of an equation or equivalence start; nothing for another term."""
        return self.arguments()[-2:] if self.symbols[0] in ("Eq/3\t", "Iff/2\t") else []

    def path(self, index: int = 0) -> str:
        return "".join(self.symbols[index : self.ends[index]])


class Table(Struct):
    """A discrimination tree, kept as its sorted paths so that it loads with no building."""

    patterns: list[str]
    rows: list[list[int]]

    @classmethod
    def of(cls, entries: Iterable[tuple[str, int]]) -> "Table":
        rows: dict[str, list[int]] = {}
        for pattern, row in entries:
            if pattern != STAR:
                rows.setdefault(pattern, []).append(row)
        patterns = sorted(rows)
        return cls(patterns, [rows[pattern] for pattern in patterns])

    def matches(self, term: Term, start: int) -> Iterator[tuple[str, list[int]]]:
        """Each pattern of which the subterm at `start` could be an instance, with its rows."""
        patterns, stop = self.patterns, term.ends[start]
        waiting = [("", 0, start)]
        while waiting:
            prefix, low, at = waiting.pop()
            if at == stop:
                yield prefix, self.rows[low]
                continue
            symbol = term.symbols[at]
            steps = (
                [(symbol, at + 1)]
                if symbol == STAR or not prefix
                else [(symbol, at + 1), (STAR, term.ends[at])]
            )
            for step, onward in steps:
                longer = prefix + step
                place = bisect.bisect_left(patterns, longer, low)
                if place < len(patterns) and patterns[place].startswith(longer):
                    waiting.append((longer, place, onward))


def occurs(pattern: str, term: Term, *, top: bool = False) -> bool:
    """Whether the pattern matches somewhere in the term, or with `top` all of it. A bare `*` does not."""
    table, head = Table.of([(pattern, 0)]), pattern[: pattern.find("\t") + 1]
    places = (at for at, symbol in enumerate(term.symbols[:1] if top else term.symbols) if symbol == head)
    return any(next(table.matches(term, at), None) for at in places)
