"""What every architecture gives to the training loop, beyond its network."""

from abc import ABC, abstractmethod
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, logsigmoid

from prover3d.core.transition.batch import Batch, Indices, Labels
from prover3d.core.transition.network import LOG_TIME, PROMISE, SUCCESS, Network, log_time
from prover3d.core.transition.training.corpus import Corpus

_A_DRAW = 8


class Recipe(NamedTuple):
    """How an architecture likes to be trained."""

    epochs: float
    batch: int
    rate: float
    weight_decay: float
    together: int
    """How many tactics of one goal share a batch."""


class Learner(ABC):
    network: Network
    """On torch."""
    recipe: Recipe

    @abstractmethod
    def adapt(self, corpus: Corpus, rows: Indices) -> None:
        """Look at the training rows before the first step. This may replace `network`."""

    @abstractmethod
    def parameters(self) -> dict[str, Tensor]: ...

    @abstractmethod
    def loss(self, batch: Batch, labels: Labels, rng: np.random.Generator) -> Tensor: ...

    @abstractmethod
    def save(self, folder: Path) -> None: ...

    def fitting(self) -> AbstractContextManager[object]:
        """To be held around the steps of training."""
        return nullcontext()

    def precision(self) -> AbstractContextManager[object]:
        """To be held around each forward pass."""
        return nullcontext()

    def write_outputs(self, batch: Batch, beams: int) -> list[tuple[str, list[str]]]:
        """With a decoder: for each tactic the true output, and the predicted ones with the best first."""
        return []

    def head_losses(self, heads: Tensor, labels: Labels, success_weight: float = 1.0) -> Tensor:
        """(HEADS,), each a mean over the batch."""
        heads, tensor = heads.float(), self.network.arrays.of
        succeeded, useful = tensor(labels["succeeded"]).float(), tensor(labels["useful"]).float()
        logit = heads[:, SUCCESS]
        status = -success_weight * succeeded * logsigmoid(logit) - (1 - succeeded) * logsigmoid(-logit)
        # No ranking loss: a goal's run ends at its proof, so the last tactic run would look like the best.
        promise = succeeded * binary_cross_entropy_with_logits(heads[:, PROMISE], useful, reduction="none")
        error = heads[:, LOG_TIME] - tensor(log_time(labels["seconds"]))
        squared = torch.where(tensor(labels["censored"]), error.clamp(max=0), error).square()
        variance = self.network.variance(heads)
        spread = variance.log() + squared.detach() / variance
        return torch.stack([status, promise, squared, spread]).mean(dim=1)


def earlier(goal_of: Indices, labels: Labels) -> NDArray[np.bool_]:
    """(N, N): whether row j had run at row i's goal by the time of i's draw. Rows are in running order."""
    draw = (np.arange(len(goal_of)) - np.searchsorted(goal_of, goal_of)) // _A_DRAW
    return np.asarray((goal_of[:, None] == goal_of) & (draw[:, None] > draw) & labels["ran"])
