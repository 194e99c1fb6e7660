"""Measures for traits, the short tags by which the transition model learns what a candidate is worth."""

import bisect
import functools

from prover3d.core.library.keys import parse_key


def bucket(value: float, *bounds: float) -> int:
    """How many of the bounds, which ascend, it is above."""
    return bisect.bisect_left(bounds, value)


def first_symbol(key: str) -> str:
    return key.partition("\t")[0].rpartition("/")[0]


@functools.lru_cache(maxsize=1 << 10)
def overlap(key: str, other: str) -> float:
    """The share of one key's symbols that the other has too."""
    symbols = set(parse_key(key).symbols)
    return len(symbols.intersection(parse_key(other).symbols)) / len(symbols)
