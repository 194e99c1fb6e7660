"""`Arrays` in torch, for training, T5 models and GPUs."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import embedding_bag

from prover3d.core.devices import memory_errors
from prover3d.core.transition.arrays import Arrays
from prover3d.core.transition.batch import Indices


class TorchArrays(Arrays):
    xp = torch

    def __init__(self, device: torch.device) -> None:
        self.device = str(device)

    @contextmanager
    def predicting(self) -> Iterator[None]:
        with torch.inference_mode(), memory_errors("Give --device cpu."):
            yield

    def of(self, values: NDArray[Any]) -> Tensor:
        return torch.from_numpy(np.asarray(values, order="C")).to(self.device)

    def numpy(self, array: Tensor) -> NDArray[Any]:
        return array.detach().cpu().numpy()

    def constant(self, array: Tensor) -> Tensor:
        return array.detach()

    def take(self, table: Tensor, rows: Indices) -> Tensor:
        return table.index_select(0, self.of(rows))

    def bag_sums(self, table: Tensor, rows: Indices, sizes: Indices) -> Tensor:
        return embedding_bag(self.of(rows), table, self.of(np.cumsum(sizes) - sizes), mode="sum")

    def sigmoid(self, array: Tensor) -> Tensor:
        return array.sigmoid()

    def relu(self, array: Tensor) -> Tensor:
        return array.relu()  # Its gradient is cheaper than that of `clip`.
