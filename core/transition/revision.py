"""The part of the light model that revises a goal's predictions by what similar tactics have just done there.

Each candidate averages the surprises of the tactics that ran, under several learned likenesses. Two of them
also ask that one tactic's lemmas be among the other's: once `grind [a, b]` has failed, there is little hope
for `grind [a]`.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from prover3d.core.transition.arrays import Array, Arrays
from prover3d.core.transition.batch import Indices, Labels, Ragged
from prover3d.core.transition.network import HEADS, LOG_TIME, PROMISE, SUCCESS, Reading, log_time

Linear = Callable[[str, Array], Array]
"""Applies the layer of that name."""

_NAMES = 192
"""How many of the names that a goal's tactics use can be told apart."""
_LIKENESSES, _KEY = 5, 8
_FACTS = 8


def layers(inputs: int, size: int) -> dict[str, tuple[int, int]]:
    return {
        "recall.digest": (_LIKENESSES * _KEY + size, inputs),
        "recall.mix": (size, (_LIKENESSES + 1) * _FACTS + HEADS),
        "recall.deep": (size, size),
        "recall.change": (HEADS, size),
    }


def remember(arrays: Arrays, linear: Linear, states: Array, names: Ragged) -> tuple[Array, ...]:
    """All that `revise` needs and that does not depend on what ran."""
    marks = np.zeros((len(states), _NAMES), np.float32)  # 1 for each name that the tactic has
    marks[np.repeat(np.arange(len(marks)), names.lengths), names.values % _NAMES] = 1
    digest = linear("recall.digest", states)
    keys = digest[:, : _LIKENESSES * _KEY].reshape(-1, _LIKENESSES, _KEY)
    own = digest[:, _LIKENESSES * _KEY :]
    return arrays.of(marks), arrays.of(marks.sum(axis=1)), arrays.unit(keys).swapaxes(0, 1), own


def revise(
    arrays: Arrays, linear: Linear, reading: Reading, rows: Indices, seen: Labels, known: NDArray[np.bool_]
) -> Array:
    """New heads (N, HEADS). `seen` is what the T `rows` did, and `known` (N, T) who may know of it."""
    xp, relu = arrays.xp, arrays.relu
    names, counts, keys, own = reading.memory  # (N, _NAMES), (N,), (_LIKENESSES, N, _KEY), (N, size)
    ran, mask, first = arrays.of(rows), arrays.of(known.astype(np.float32)), arrays.constant(reading.heads)
    like = xp.exp(3 * (keys @ keys[:, ran].swapaxes(1, 2) - 1)) * mask  # (_LIKENESSES, N, T)
    shared = names @ names[ran].T
    among = ((shared + 0.01) / (counts[:, None] + 0.01)) ** 2
    around = (shared / counts[ran].clip(min=1)) ** 2
    weights = xp.concatenate([like[2:], xp.stack([like[0] * among, like[1] * around, mask])])
    sums = (weights @ _facts(arrays, first[ran], seen)).swapaxes(0, 1)  # (N, _LIKENESSES + 1, _FACTS)
    summary = xp.concatenate([xp.log1p(sums[..., :1]), sums[..., 1:] / (0.3 + sums[..., :1])], axis=2)
    inputs = xp.concatenate([summary.reshape(len(first), -1), first / 3], axis=1)
    state = relu(linear("recall.mix", inputs) + own)
    return reading.heads + linear("recall.change", state + relu(linear("recall.deep", state)))


def _facts(arrays: Arrays, heads: Array, seen: Labels) -> Array:
    """(T, _FACTS): a 1 to count by, what happened, and how far that was from the first prediction."""
    flags = [seen[name] for name in ("ran", "succeeded", "repeated", "censored", "closed")]
    plain = arrays.of(np.stack([*flags, log_time(seen["seconds"])], axis=1, dtype=np.float32))
    success = arrays.sigmoid(heads[:, SUCCESS])
    surprises = [
        plain[:, 1] - success,
        arrays.xp.nan_to_num(plain[:, 5] - heads[:, LOG_TIME]),
        4 * success * arrays.sigmoid(heads[:, PROMISE]),
    ]
    return arrays.xp.concatenate([plain[:, :5], arrays.xp.stack(surprises, axis=1)], axis=1)
