"""How the light model starts, grows its table of tags, and is scored."""

from pathlib import Path

import numpy as np
import torch
from msgspec.structs import replace
from numpy.typing import NDArray
from torch import Tensor

from prover3d.core.errors import Prover3DError
from prover3d.core.generate.types import RULE
from prover3d.core.transition.arrays import NumpyArrays
from prover3d.core.transition.batch import Batch, Indices, Labels, Ragged
from prover3d.core.transition.features import HASHES, tag
from prover3d.core.transition.light import NO_TAG, TACTIC_BAGS, LightNetwork, layers
from prover3d.core.transition.network import FIRST_LONGEST, UNCALIBRATED
from prover3d.core.transition.stored import LightConfig
from prover3d.core.transition.tensors import TorchArrays
from prover3d.core.transition.training.corpus import Corpus
from prover3d.core.transition.training.learner import Learner, Recipe, earlier

_FRESH = LightConfig(recall=48)
_HINTS = 2  # The tactic bag that holds the generator's traits and score.
_WITHOUT_HINTS = 0.15  # The share of goals trained without them, for the sake of other generators.
_NEW_TAGS = 14_000
_MIN_THEOREMS = 4
_HEAD_WEIGHTS = (1.0, 3.0, 0.15, 0.03)
_FIRST = 0.4  # The share of the loss that falls on the predictions before any revision.
_PARTNERS = 6
_EQUAL_WEIGHT, _FAILURE_WEIGHT = 4.0, 0.02


def fresh_light(config: LightConfig = _FRESH) -> LightNetwork:
    """With random layers, and no tag yet."""
    stored = {"calibration": np.array(UNCALIBRATED), "longest": np.array(FIRST_LONGEST)}
    stored |= {"hashes": np.zeros(0), "table": np.zeros((0, config.width))}
    for layer, (outputs, inputs) in layers(config).items():
        for part, weight in torch.nn.Linear(inputs, outputs).state_dict().items():
            # At first a revision changes nothing.
            stored[f"{layer}.{part}"] = weight.numpy() * (layer != "recall.change")
    return LightNetwork(config, stored, NumpyArrays())


class LightLearner(Learner):
    network: LightNetwork
    recipe = Recipe(epochs=4, batch=512, rate=4e-3, weight_decay=0.1, together=256)

    def __init__(self, network: LightNetwork, device: torch.device) -> None:
        self.network = network.on(TorchArrays(device))
        self._dropout = np.zeros(network.config.tags, np.float32)

    def adapt(self, corpus: Corpus, rows: Indices) -> None:
        """Give a row to each tag that several theorems have. Other tags are ignored, here and later."""
        old, stored = self.network, self.network.stored()
        theorems = corpus.spread(rows, corpus.theorem_of, HASHES)
        unknown = np.flatnonzero((theorems >= _MIN_THEOREMS) & (old.row_of[:HASHES] < 0))
        new = unknown[np.argsort(-theorems[unknown], kind="stable")[:_NEW_TAGS]]
        hashes = np.concatenate([old.hashes, new])
        if not len(hashes):
            raise Prover3DError(
                "There are too few theorems to learn from. Record more, or give --from shipped."
            )
        fresh = 0.05 * torch.randn(len(new), old.config.width)
        stored |= {"hashes": hashes, "table": np.concatenate([stored["table"], fresh.numpy()])}
        rules = {*old.config.rules, *(name for name in corpus.rules if tag(RULE + name) in hashes)}
        config = replace(old.config, tags=len(hashes), rules=tuple(sorted(rules)))
        self.network = LightNetwork(config, stored, old.arrays)
        for weight in self.parameters().values():
            weight.requires_grad_()
        # A tag that few modules have will be missing from the next project, so training often hides it.
        groups = corpus.spread(rows, corpus.group_of, HASHES)[hashes]
        self._dropout = (0.03 + 1.2 / (2 + groups)).astype(np.float32)

    def parameters(self) -> dict[str, Tensor]:
        weights = self.network.weights
        return {name: weights[name] for name in weights if name not in ("calibration", "longest")}

    def save(self, folder: Path) -> None:
        self.network.save(folder)

    def loss(self, batch: Batch, labels: Labels, rng: np.random.Generator) -> Tensor:
        reading, known = self.network.read(self._thinned(batch, rng)), earlier(batch.goal_of, labels)
        revised = self.network.revise(reading, np.arange(len(labels)), labels, known)
        # The way to a goal that is already there is worth nothing more.
        already = (known & (labels["outcome"][:, None] == labels["outcome"])).any(axis=1)
        news = labels.copy()
        news["useful"] &= labels["closed"] | ~already
        before, after = self.head_losses(reading.heads, labels), self.head_losses(revised, news)
        losses = _FIRST * before + (1 - _FIRST) * after
        effect = self._effect_loss(reading.embeddings, batch.goal_of, labels, rng)
        return losses @ losses.new_tensor(_HEAD_WEIGHTS) + effect

    def _thinned(self, batch: Batch, rng: np.random.Generator) -> Batch:
        """With some tags hidden at random, and at some goals all of the generator's hints."""
        unhinted = (rng.random(batch.goal_of[-1] + 1) < _WITHOUT_HINTS)[batch.goal_of]
        tactics = [self._dropped(bag, rng) for bag in batch.tactics[:TACTIC_BAGS]]
        tactics[_HINTS] = _hiding(tactics[_HINTS], np.repeat(unhinted, tactics[_HINTS].lengths))
        goals = [self._dropped(bag, rng) for bag in batch.goals]
        return Batch(goals, [*tactics, *batch.tactics[TACTIC_BAGS:]], batch.goal_of)

    def _dropped(self, bag: Ragged, rng: np.random.Generator) -> Ragged:
        rows = self.network.row_of[bag.values]
        hidden = rows >= 0
        hidden[hidden] = rng.random(hidden.sum(), np.float32) < self._dropout[rows[hidden]]
        return _hiding(bag, hidden)

    def _effect_loss(
        self, embeddings: Tensor, goal_of: Indices, labels: Labels, rng: np.random.Generator
    ) -> Tensor:
        """Fit the cosine of two tactics at one goal to whether their outcomes are equal.

        Failures are one outcome, but count for little: that one long shot fails says nothing of the next.
        """
        arrays, succeeded, outcome = self.network.arrays, labels["succeeded"], labels["outcome"]
        first = np.repeat(np.arange(len(labels)), np.where(succeeded, _PARTNERS, 1))
        sizes = np.bincount(goal_of)
        second = (np.cumsum(sizes) - sizes)[goal_of[first]] + rng.integers(sizes[goal_of[first]])
        equal = outcome[first] == outcome[second]
        weights = np.where(succeeded[first], np.where(equal, _EQUAL_WEIGHT, 1), _FAILURE_WEIGHT)
        cosines = (arrays.take(embeddings, first) * arrays.take(embeddings, second)).sum(dim=1)
        errors: Tensor = (cosines - arrays.of(equal).float()).square()
        return errors.dot(arrays.of((weights * (first != second)).astype(np.float32))) / len(labels)


def _hiding(bag: Ragged, hidden: NDArray[np.bool_]) -> Ragged:
    return Ragged(np.where(hidden, np.int32(NO_TAG), bag.values), bag.offsets)
