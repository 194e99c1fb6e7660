"""The default transition model: bags of tags and a small network, quick enough for every goal.

This is its only forward pass. It runs on NumPy to predict, and on torch to train or to use a GPU.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

from prover3d.core.generate.types import Candidate
from prover3d.core.transition import revision
from prover3d.core.transition.arrays import Array, Arrays, NumpyArrays
from prover3d.core.transition.batch import Batch, Columns, Indices, Labels, Ragged
from prover3d.core.transition.features import HASHES, GoalFeatures
from prover3d.core.transition.network import HEADS, Network, Reading
from prover3d.core.transition.stored import CONFIG, WEIGHTS, LightConfig, check_numbers, reading, write_config

GOAL_BAGS, TACTIC_BAGS = 2, 3
NO_TAG = HASHES
"""Stands in a bag for a tag that is to be ignored."""


def layers(config: LightConfig) -> dict[str, tuple[int, int]]:
    """The outputs and inputs of each linear layer. Its weights are named `LAYER.weight` and `LAYER.bias`."""
    hidden, tactic = config.hidden, TACTIC_BAGS * config.width
    return {
        "goal": (hidden, GOAL_BAGS * config.width),
        "gate": (tactic + hidden, hidden),
        "mix": (hidden, 2 * tactic),
        "deep": (hidden, hidden),
        "heads": (HEADS, hidden),
        "effect": (config.dimensions, hidden + tactic),
    } | (revision.layers(hidden + tactic, config.recall) if config.recall else {})


def _shapes(config: LightConfig) -> dict[str, tuple[int, ...]]:
    shapes = {"calibration": (2, 2), "longest": (), "hashes": (config.tags,)}
    shapes["table"] = (config.tags, config.width)
    for name, (outputs, inputs) in layers(config).items():
        shapes |= {f"{name}.weight": (outputs, inputs), f"{name}.bias": (outputs,)}
    return shapes


class LightNetwork(Network):
    small = True

    def __init__(self, config: LightConfig, stored: Mapping[str, NDArray[Any]], arrays: Arrays) -> None:
        """`stored` is as in the file: the weights, and in `hashes` the tag of each row of `table`."""
        self.config, self._arrays = config, arrays
        self.hashes = stored["hashes"].astype(np.int32)
        self.weights = {
            name: arrays.of(stored[name].astype(np.float32)) for name in _shapes(config) if name != "hashes"
        }
        self.calibration, self.longest = self.weights["calibration"], self.weights["longest"]
        self.row_of = np.full(NO_TAG + 1, -1, np.int32)
        """For each tag, its row of `table`, or -1."""
        self.row_of[self.hashes] = np.arange(len(self.hashes))

    @classmethod
    def load(cls, config: LightConfig, folder: Path) -> Self:
        """On NumPy."""
        with reading(folder / WEIGHTS):
            stored = load_file(folder / WEIGHTS)
            wanted, found = _shapes(config), {name: weight.shape for name, weight in stored.items()}
            if odd := wanted.items() ^ found.items():
                raise ValueError(f"its '{min(odd)[0]}' does not fit {CONFIG}")
            stored["table"] = stored["table"].astype(np.float32)
            check_numbers(stored)
            if not ((stored["hashes"] >= 0) & (stored["hashes"] < HASHES)).all():
                raise ValueError("it is damaged, since its 'hashes' are out of range")
        return cls(config, stored, NumpyArrays())

    def save(self, folder: Path) -> None:
        stored = self.stored()
        # Half precision halves the download, and the table is nearly all of it.
        save_file(stored | {"table": stored["table"].astype(np.float16)}, folder / WEIGHTS)
        write_config(folder, self.config)

    def stored(self) -> dict[str, NDArray[Any]]:
        weights = {name: self.arrays.numpy(each) for name, each in self.weights.items()}
        return weights | {"hashes": self.hashes}

    def on(self, arrays: Arrays) -> Self:
        """A copy in another library, or on another device."""
        return type(self)(self.config, self.stored(), arrays)

    @property
    def arrays(self) -> Arrays:
        return self._arrays

    def encode(
        self, goal: str, theorem: str | None, candidates: Sequence[Candidate], outputs: Sequence[str] = ()
    ) -> tuple[Columns, Columns]:
        features = GoalFeatures(goal)
        tactics = zip(*map(features.tactic, candidates), strict=True)
        return [[features.target], [features.context]], list(tactics)

    def read(self, batch: Batch) -> Reading:
        arrays, relu, linear = self.arrays, self.arrays.relu, self._linear
        join = partial(arrays.xp.concatenate, axis=1)
        tactic = self._pool(batch.tactics[:TACTIC_BAGS])  # (N, 3 × width)
        goal = linear("gate", relu(linear("goal", self._pool(batch.goals))))  # (G, 3 × width + hidden)
        if len(goal) > 1:  # One goal's row is broadcast.
            goal = arrays.take(goal, batch.goal_of)
        gate, bias = goal[:, : tactic.shape[1]], goal[:, tactic.shape[1] :]
        state = relu(linear("mix", join([tactic, tactic * gate])) + bias)
        state = state + relu(linear("deep", state))
        both = join([state, tactic])
        names = batch.tactics[TACTIC_BAGS]
        memory = revision.remember(arrays, linear, both, names) if self.config.recall else ()
        return Reading(arrays.unit(linear("effect", both)), linear("heads", state), memory)

    def revise(self, reading: Reading, rows: Indices, seen: Labels, known: NDArray[np.bool_]) -> Array:
        if not reading.memory:
            return reading.heads
        return revision.revise(self.arrays, self._linear, reading, rows, seen, known)

    def _linear(self, layer: str, inputs: Array) -> Array:
        outputs = inputs @ self.weights[f"{layer}.weight"].T
        outputs += self.weights[f"{layer}.bias"]
        return outputs

    def _pool(self, bags: Sequence[Ragged]) -> Array:
        """(rows, bags × width): each bag's sum, over the root of its size."""
        rows = self.row_of[np.concatenate([bag.values for bag in bags])]
        lengths = np.concatenate([bag.lengths for bag in bags])
        kept = rows >= 0
        sizes = np.diff(np.concatenate([[0], np.cumsum(kept)])[np.cumsum(lengths)], prepend=0)
        sums = self.arrays.bag_sums(self.weights["table"], rows[kept].astype(np.int64), sizes)
        scaled = sums * self.arrays.of((2 / np.sqrt(lengths + 1)).astype(np.float32))[:, None]
        width = self.config.width
        return scaled.reshape(len(bags), -1, width).swapaxes(0, 1).reshape(-1, len(bags) * width)
