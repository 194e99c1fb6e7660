"""The default transition model: bags of tags and a small network, quick enough for every goal."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import torch
from msgspec.structs import replace
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import embedding_bag, normalize, relu

from prover3d.core.errors import Prover3DError
from prover3d.core.generate.types import Candidate
from prover3d.core.transition.batch import Batch, Columns, Indices, Ragged
from prover3d.core.transition.features import HASHES, GoalFeatures
from prover3d.core.transition.network import HEADS, Labels, LightConfig, Network, Reading, Recipe
from prover3d.core.transition.recall import Recall, earlier, marks

if TYPE_CHECKING:
    from prover3d.core.transition.corpus import Corpus

_GOAL_BAGS, _TACTIC_BAGS = 2, 3
_HINTS = 2  # The tactic bag that holds the generator's traits and score.
_WITHOUT_HINTS = 0.15  # The share of goals trained without them, for the sake of other generators.
_NEW_TAGS = 14_000
_MIN_THEOREMS = 4
_HEAD_WEIGHTS = (1.0, 3.0, 0.15, 0.03)
_FIRST = 0.4  # The share of the loss that falls on the predictions before any revision.
_PARTNERS = 6
_EQUAL_WEIGHT, _FAILURE_WEIGHT = 4.0, 0.02


class LightNetwork(Network):
    small = True
    recipe = Recipe(epochs=4, batch=512, rate=4e-3, weight_decay=0.1, together=256)
    config: LightConfig
    hashes: Tensor  # (tags,): the tag of each row of `table`

    def __init__(self, config: LightConfig) -> None:
        super().__init__()
        self.config = config
        width, hidden = config.width, config.hidden
        self.register_buffer("hashes", torch.zeros(config.tags, dtype=torch.int32))
        self.table = nn.Parameter(torch.zeros(config.tags, width))
        self.goal = nn.Linear(_GOAL_BAGS * width, hidden)
        self.gate = nn.Linear(hidden, _TACTIC_BAGS * width + hidden)
        self.mix = nn.Linear(2 * _TACTIC_BAGS * width, hidden)
        self.deep = nn.Linear(hidden, hidden)
        self.heads = nn.Linear(hidden, HEADS)
        self.effect = nn.Linear(hidden + _TACTIC_BAGS * width, config.dimensions)
        self.recall = Recall(hidden + _TACTIC_BAGS * width, config.recall) if config.recall else None
        self._dropout = np.zeros(config.tags, np.float32)
        self._index()
        self.register_load_state_dict_post_hook(lambda module, _: module._index())  # type: ignore[no-untyped-call]

    def _index(self) -> None:
        self._row = np.full(HASHES, -1, np.int32)
        self._row[self.hashes.cpu().numpy()] = np.arange(len(self.hashes))

    def encode(
        self, goal: str, theorem: str | None, candidates: Sequence[Candidate], outputs: Sequence[str] = ()
    ) -> tuple[Columns, Columns]:
        features = GoalFeatures(goal)
        return [[features.target], [features.context]], list(
            zip(*map(features.tactic, candidates), strict=True)
        )

    def adapt(self, corpus: Corpus, rows: Indices) -> None:
        """Give a row to each tag that several theorems have. Other tags are ignored, here and later."""
        theorems = corpus.spread(rows, corpus.theorem_of, HASHES)
        unknown = np.flatnonzero((theorems >= _MIN_THEOREMS) & (self._row < 0))
        new = unknown[np.argsort(-theorems[unknown], kind="stable")[:_NEW_TAGS]]
        if not len(new) + len(self.hashes):
            raise Prover3DError(
                "There are too few theorems to learn from. Record more, or give --from shipped."
            )
        fresh = 0.05 * torch.randn(len(new), self.config.width)
        self.table = nn.Parameter(torch.cat([self.table.data, fresh.to(self.device)]))
        self.hashes = torch.cat([self.hashes, self.tensor(new.astype(np.int32))])
        self.config = replace(self.config, tags=len(self.hashes))
        self._index()
        # A tag that few modules have will be missing from the next project, so training often hides it.
        groups = corpus.spread(rows, corpus.group_of, HASHES)[self.hashes.cpu().numpy()]
        self._dropout = (0.03 + 1.2 / (2 + groups)).astype(np.float32)

    def _pool(
        self, bags: Sequence[Ragged], rng: np.random.Generator | None, hidden: NDArray[np.bool_] | None = None
    ) -> Tensor:
        """(rows, bags × width): each bag's sum, over the root of its size."""
        rows = self._row[np.concatenate([bag.values for bag in bags])]
        lengths = np.concatenate([bag.lengths for bag in bags])
        kept = rows >= 0
        if rng is not None:
            kept[kept] = rng.random(kept.sum(), np.float32) >= self._dropout[rows[kept]]
        if hidden is not None:
            kept &= ~np.repeat(hidden.ravel(), lengths)
        starts = np.concatenate([[0], np.cumsum(kept)])[np.cumsum(lengths) - lengths]
        sums = embedding_bag(
            self.tensor(rows[kept].astype(np.int64)), self.table, self.tensor(starts), mode="sum"
        )
        scaled = sums * self.tensor((2 / np.sqrt(lengths + 1)).astype(np.float32))[:, None]
        return scaled.view(len(bags), -1, self.config.width).transpose(0, 1).flatten(1)

    def read(self, batch: Batch, rng: np.random.Generator | None = None) -> Reading:
        hidden = None
        if rng is not None:
            hidden = np.zeros((_TACTIC_BAGS, len(batch.goal_of)), bool)
            hidden[_HINTS] = (rng.random(batch.goal_of[-1] + 1) < _WITHOUT_HINTS)[batch.goal_of]
        tactic = self._pool(batch.tactics[:_TACTIC_BAGS], rng, hidden)  # (N, 3 × width)
        goal = self.gate(relu(self.goal(self._pool(batch.goals, rng))))  # (G, 3 × width + hidden)
        gate, bias = goal.index_select(0, self.tensor(batch.goal_of)).split(tactic.shape[1], dim=1)
        state = relu(self.mix(torch.cat([tactic, tactic * gate], dim=1)) + bias)
        state = state + relu(self.deep(state))
        both, memory = torch.cat([state, tactic], dim=1), None
        if self.recall:
            memory = torch.cat(
                [self.tensor(marks(batch.tactics[_TACTIC_BAGS])), self.recall.digest(both)], dim=1
            )
        return Reading(normalize(self.effect(both)), self.heads(state), memory)

    def revise(self, reading: Reading, rows: Indices, seen: Labels, known: NDArray[np.bool_]) -> Tensor:
        if not self.recall:
            return reading.heads
        heads: Tensor = self.recall(
            reading.memory, reading.heads, self.tensor(rows), seen, self.tensor(known).float()
        )
        return heads

    def loss(self, batch: Batch, labels: Labels, rng: np.random.Generator) -> Tensor:
        reading, known = self.read(batch, rng), earlier(batch.goal_of, labels)
        revised = self.revise(reading, np.arange(len(labels)), labels, known)
        # The way to a goal that is already there is worth nothing more.
        news = labels.copy()
        news["useful"] &= labels["closed"] | ~(known & (labels["outcome"][:, None] == labels["outcome"])).any(
            axis=1
        )
        losses = _FIRST * self.head_losses(reading.heads, labels) + (1 - _FIRST) * self.head_losses(
            revised, news
        )
        effect = self._effect_loss(reading.embeddings, batch.goal_of, labels, rng)
        return losses @ losses.new_tensor(_HEAD_WEIGHTS) + effect

    def _effect_loss(
        self, embeddings: Tensor, goal_of: Indices, labels: Labels, rng: np.random.Generator
    ) -> Tensor:
        """Fit the cosine of two tactics at one goal to whether their outcomes are equal.

        Failures are one outcome, but count for little: that one long shot fails says nothing of the next.
        """
        succeeded, outcome = labels["succeeded"], labels["outcome"]
        first = np.repeat(np.arange(len(labels)), np.where(succeeded, _PARTNERS, 1))
        sizes = np.bincount(goal_of)
        second = (np.cumsum(sizes) - sizes)[goal_of[first]] + rng.integers(sizes[goal_of[first]])
        equal = outcome[first] == outcome[second]
        weights = np.where(succeeded[first], np.where(equal, _EQUAL_WEIGHT, 1), _FAILURE_WEIGHT)
        ones, others = (embeddings.index_select(0, self.tensor(rows)) for rows in (first, second))
        errors = ((ones * others).sum(dim=1) - self.tensor(equal).float()).square()
        return errors @ self.tensor((weights * (first != second)).astype(np.float32)) / len(labels)
