"""The names in a tactic, and the words in a name."""

import functools
import re

IDENTIFIER = re.compile(r"(?<![\w.'?!])[^\W\d][\w'?!]*(?:\.[^\W\d][\w'?!]*)*")


@functools.lru_cache(maxsize=1 << 14)
def identifiers(tactic: str) -> tuple[str, ...]:
    return tuple(IDENTIFIER.findall(tactic))


@functools.lru_cache(maxsize=1 << 14)
def roots(tactic: str) -> frozenset[str]:
    """The first component of each identifier: `h` for `h.left`."""
    return frozenset(name.partition(".")[0] for name in identifiers(tactic))


def last_component(name: str) -> str:
    return name.rpartition(".")[2]


def name_words(name: str | None) -> tuple[str, ...]:
    """The parts of a name's last component."""
    return tuple(re.findall(r"[^_']+", last_component(name or "")))
