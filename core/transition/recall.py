"""Revising a goal's predictions by what similar tactics have just done there."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import relu

from prover3d.core.transition.batch import Indices, Ragged
from prover3d.core.transition.network import HEADS, LOG_TIME, PROMISE, SUCCESS, Labels, log_time

_NAMES = 192
"""How many of the names that a goal's tactics use can be told apart."""
_LIKENESSES, _KEY = 5, 8
_FACTS = 8
_A_DRAW = 8


def marks(names: Ragged) -> NDArray[np.float32]:
    """(N, _NAMES), with a 1 for each name that the tactic has."""
    table = np.zeros((len(names.lengths), _NAMES), np.float32)
    table[np.repeat(np.arange(len(table)), names.lengths), names.values % _NAMES] = 1
    return table


def earlier(goal_of: Indices, labels: Labels) -> NDArray[np.bool_]:
    """(N, N): whether row j had run at row i's goal by the time of i's draw. Rows are in running order."""
    draw = (np.arange(len(goal_of)) - np.searchsorted(goal_of, goal_of)) // _A_DRAW
    return np.asarray((goal_of[:, None] == goal_of) & (draw[:, None] > draw) & labels["ran"])


class Recall(nn.Module):
    """Each candidate averages the surprises of the tactics that ran, under several learned likenesses.

    Two of them also ask that one tactic's lemmas be among the other's: once `grind [a, b]` has failed,
    there is little hope for `grind [a]`.
    """

    def __init__(self, inputs: int, size: int) -> None:
        super().__init__()
        self.digest = nn.Linear(inputs, _LIKENESSES * _KEY + size)
        self.mix = nn.Linear((_LIKENESSES + 1) * _FACTS + HEADS, size)
        self.deep = nn.Linear(size, size)
        self.change = nn.Linear(size, HEADS)
        nn.init.zeros_(self.change.weight)
        nn.init.zeros_(self.change.bias)

    def forward(self, memory: Tensor, heads: Tensor, rows: Tensor, seen: Labels, known: Tensor) -> Tensor:
        """New `heads` (N, HEADS). `seen` is what the T `rows` did, and `known` (N, T) who may know of it."""
        names, keys, own = torch.split(memory, [_NAMES, _LIKENESSES * _KEY, self.deep.in_features], dim=1)
        keys = nn.functional.normalize(keys.view(-1, _LIKENESSES, _KEY), dim=2).transpose(0, 1)
        like = (3 * (keys @ keys[:, rows].transpose(1, 2) - 1)).exp() * known  # (_LIKENESSES, N, T)
        shared, counts = names @ names[rows].T, names.sum(dim=1)
        among = ((shared + 0.01) / (counts[:, None] + 0.01)).square()
        around = (shared / counts[rows].clamp(min=1)).square()
        weights = torch.cat([like[2:], torch.stack([like[0] * among, like[1] * around, known])])
        sums = weights @ _facts(heads[rows].detach(), seen)  # (_LIKENESSES + 1, N, _FACTS)
        summary = torch.cat([sums[..., :1].log1p(), sums[..., 1:] / (0.3 + sums[..., :1])], dim=2)
        state = relu(
            self.mix(torch.cat([summary.transpose(0, 1).flatten(1), heads.detach() / 3], dim=1)) + own
        )
        revised: Tensor = heads + self.change(state + relu(self.deep(state)))
        return revised


def _facts(heads: Tensor, seen: Labels) -> Tensor:
    """(T, _FACTS): a 1 to count by, what happened, and how far that was from the first prediction."""
    flags = [seen[name] for name in ("ran", "succeeded", "repeated", "censored", "closed")]
    plain = heads.new_tensor(np.stack([*flags, log_time(seen["seconds"])], axis=1, dtype=np.float32))
    success = heads[:, SUCCESS].sigmoid()
    surprises = [
        plain[:, 1] - success,
        (plain[:, 5] - heads[:, LOG_TIME]).nan_to_num(),
        4 * success * heads[:, PROMISE].sigmoid(),
    ]
    return torch.cat([plain[:, :5], torch.stack(surprises, dim=1)], dim=1)
