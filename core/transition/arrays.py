"""The few operations in which NumPy and torch differ, so that one forward pass serves both."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from prover3d.core.transition.batch import Indices

Array = Any
"""A NumPy array or a torch tensor. Use only the methods and operators that both have."""


class Arrays(ABC):
    """An array library, on one device."""

    xp: ModuleType
    """`numpy` or `torch`, for the functions that both spell alike."""
    device: str

    @abstractmethod
    def predicting(self) -> AbstractContextManager[None]:
        """To be held around all work whose answer is not trained on."""

    @abstractmethod
    def of(self, values: NDArray[Any]) -> Array: ...

    @abstractmethod
    def numpy(self, array: Array) -> NDArray[Any]: ...

    @abstractmethod
    def constant(self, array: Array) -> Array:
        """The same values, through which no gradient flows."""

    @abstractmethod
    def take(self, table: Array, rows: Indices) -> Array: ...

    @abstractmethod
    def bag_sums(self, table: Array, rows: Indices, sizes: Indices) -> Array:
        """One sum of the table's rows for each bag. `rows` holds one bag after another."""

    @abstractmethod
    def sigmoid(self, array: Array) -> Array: ...

    def relu(self, array: Array) -> Array:
        return array.clip(min=0)

    def unit(self, vectors: Array) -> Array:
        """Scaled to length 1 along the last axis."""
        return vectors / self.xp.sqrt((vectors * vectors).sum(axis=-1, keepdims=True).clip(min=1e-24))


class NumpyArrays(Arrays):
    xp = np
    device = "cpu"

    def __init__(self) -> None:
        self._blas = ThreadpoolController().select(user_api="blas")

    @contextmanager
    def predicting(self) -> Iterator[None]:
        """On one thread, since more would only take cores from Lean. As in torch, overflow is silent."""
        with self._blas.limit(limits=1), np.errstate(all="ignore"):
            yield

    def of(self, values: NDArray[Any]) -> Array:
        return values

    def numpy(self, array: Array) -> NDArray[Any]:
        return np.asarray(array)

    def constant(self, array: Array) -> Array:
        return array

    def take(self, table: Array, rows: Indices) -> Array:
        return table.take(rows, axis=0)

    def bag_sums(self, table: Array, rows: Indices, sizes: Indices) -> Array:
        """Bags of one size are summed together, which is three times as fast as `np.add.reduceat`."""
        sums = np.empty((len(sizes), table.shape[1]), table.dtype)
        starts = np.cumsum(sizes) - sizes
        for size in set(sizes.tolist()):
            (bags,) = (sizes == size).nonzero()
            sums[bags] = table.take(rows[starts[bags] + np.arange(size)[:, None]], axis=0).sum(axis=0)
        return sums

    def sigmoid(self, array: Array) -> Array:
        return 1 / (1 + np.exp(-array))
