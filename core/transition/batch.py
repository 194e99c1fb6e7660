"""Transitions as arrays."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np
from numpy.typing import NDArray

from prover3d.core.transition.types import Transition

Indices = NDArray[np.int64]
Labels = NDArray[np.void]
"""One `LABEL` for each tactic."""
Columns = Sequence[Sequence[Sequence[int]]]
"""For each column, for each row, its tags or tokens."""

LABEL = np.dtype(
    [
        ("ran", "?"),
        ("succeeded", "?"),
        ("useful", "?"),
        ("censored", "?"),  # It was stopped, so `seconds` is a lower bound.
        ("closed", "?"),
        ("repeated", "?"),  # An earlier tactic at its goal left the same goals.
        ("seconds", "f4"),
        ("logp", "f4"),
        ("outcome", "u4"),  # A hash of the goals left, and 0 for every failure.
    ]
)


def label(transitions: Sequence[Transition]) -> Labels:
    """`transitions` are those of one goal, in the order in which they ran."""
    rows, outcomes = [], set[int]()
    for each in transitions:
        outcome = zlib.crc32(each.output.encode()) | 1 if each.succeeded else 0
        repeated = each.status == "progress" and outcome in outcomes
        flags = each.succeeded, each.useful, each.status in ("timeout", "crashed"), each.status == "solved"
        rows.append((True, *flags, repeated, each.seconds, each.candidate.logp, outcome))
        outcomes.add(outcome)
    return np.array(rows, LABEL)


@dataclass(frozen=True)
class Ragged:
    """Rows of integers, of any lengths."""

    values: NDArray[np.int32]
    offsets: Indices  # (rows + 1,)

    @classmethod
    def of(cls, rows: Sequence[Sequence[int]]) -> Self:
        offsets = np.cumsum([0, *map(len, rows)])
        return cls(np.fromiter(chain.from_iterable(rows), np.int32, offsets[-1]), offsets)

    @property
    def lengths(self) -> Indices:
        return self.offsets[1:] - self.offsets[:-1]

    def take(self, rows: Indices) -> Self:
        starts = self.offsets[rows]
        lengths = self.offsets[rows + 1] - starts
        offsets = np.concatenate([[0], np.cumsum(lengths)])
        places = np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])
        return type(self)(self.values[places], offsets)

    def rows(self) -> list[list[int]]:
        return [row.tolist() for row in np.split(self.values, self.offsets[1:-1])]


@dataclass(frozen=True)
class Batch:
    """N tactics at G goals. What the columns hold is up to the network that encoded them."""

    goals: Sequence[Ragged]  # each of G rows
    tactics: Sequence[Ragged]  # each of N rows
    goal_of: Indices  # (N,), ascending, onto 0..G-1

    @classmethod
    def at_one_goal(cls, goal: Columns, tactics: Columns) -> Self:
        goal_of = np.zeros(len(tactics[0]), np.int64)
        return cls([*map(Ragged.of, goal)], [*map(Ragged.of, tactics)], goal_of)
