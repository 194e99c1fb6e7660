"""What every architecture gives to the one training loop and the one loader."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple

import numpy as np
import torch
from msgspec import Struct
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, logsigmoid

from prover3d.core.devices import mixed_precision, one_thread
from prover3d.core.generate.types import Candidate
from prover3d.core.transition.batch import Batch, Columns, Indices

if TYPE_CHECKING:
    from prover3d.core.transition.corpus import Corpus

Labels = NDArray[np.void]
Variant = Literal["combined", "small-goal", "separate", "no-tactic", "all-tokens", "autoencoder"]

# The predictor's outputs. PROMISE is the logit of being useful given success.
SUCCESS, PROMISE, LOG_TIME, SPREAD = range(4)
HEADS = 4
TYPICAL_SECONDS = 0.003  # The zero of LOG_TIME, so that a fresh network starts near the answer.


class LightConfig(Struct, frozen=True, tag="light", tag_field="architecture"):
    tags: int = 0
    width: int = 64
    hidden: int = 128
    dimensions: int = 32
    recall: int = 0
    """The width of the part that revises predictions. With 0 there is none."""


class T5Config(Struct, frozen=True, tag="t5", tag_field="architecture"):
    variant: Variant
    t5: dict[str, Any]
    pretrained: bool
    only_bytes: bool
    """If not, a tokenizer is stored beside the weights."""
    goal_tokens: int
    tactic_tokens: int
    output_tokens: int


class Recipe(NamedTuple):
    """How an architecture likes to be trained."""

    epochs: float
    batch: int
    rate: float
    weight_decay: float
    together: int
    """How many tactics of one goal share a batch."""


class Reading(NamedTuple):
    embeddings: Tensor  # (N, d), unit rows
    heads: Tensor  # (N, HEADS)
    memory: Tensor | None = None  # (N, m), what `revise` needs


class Network(nn.Module, ABC):
    small: ClassVar[bool]
    """Whether it is fastest on one thread of the CPU."""
    config: LightConfig | T5Config
    recipe: Recipe
    calibration: Tensor  # (2, 2): slope and intercept for SUCCESS and PROMISE
    longest: Tensor  # The most seconds that it has seen a tactic take.
    predicts = True
    """An autoencoder has no predictor, so only its embeddings mean anything."""

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("calibration", torch.tensor([[1.0, 0.0], [1.0, 0.0]]))
        self.register_buffer("longest", torch.tensor(0.0))

    @property
    def device(self) -> torch.device:
        return self.calibration.device

    def threads(self) -> AbstractContextManager[None]:
        return one_thread() if self.small else nullcontext()

    def precision(self) -> AbstractContextManager[object]:
        return nullcontext() if self.small else mixed_precision(self.device)

    def tensor(self, array: NDArray[Any]) -> Tensor:
        return torch.from_numpy(np.ascontiguousarray(array)).to(self.device)

    @abstractmethod
    def encode(
        self, goal: str, theorem: str | None, candidates: Sequence[Candidate], outputs: Sequence[str] = ()
    ) -> tuple[Columns, Columns]:
        """The columns of the goal and of its tactics. `outputs` are given in training."""

    @abstractmethod
    def read(self, batch: Batch) -> Reading: ...

    @abstractmethod
    def loss(self, batch: Batch, labels: Labels, rng: np.random.Generator) -> Tensor: ...

    def revise(self, reading: Reading, rows: Indices, seen: Labels, known: NDArray[np.bool_]) -> Tensor:
        """The heads, given what the T `rows` did. `known` (N, T) is which of that each tactic may go by."""
        return reading.heads

    def adapt(self, corpus: Corpus, rows: Indices) -> None:
        """Look at the training rows before the first step."""

    def write_outputs(self, batch: Batch, beams: int) -> list[tuple[str, list[str]]]:
        """With a decoder: for each tactic the true output, and the predicted ones with the best first."""
        return []

    def save_extras(self, folder: Path) -> None:
        """Store what is neither configuration nor weights."""

    def interpret(self, heads: Tensor) -> Tensor:
        """(3, N): the chance of success, the chance of being useful, and the expected seconds."""
        success, given = torch.sigmoid(heads[:, :2] * self.calibration[:, 0] + self.calibration[:, 1]).T
        seconds = TYPICAL_SECONDS * (heads[:, LOG_TIME] + _variance(heads) / 2).exp()  # a log-normal's mean
        return torch.stack([success, success * given, torch.minimum(seconds, self.longest)])

    def head_losses(self, heads: Tensor, labels: Labels, success_weight: float = 1.0) -> Tensor:
        """(HEADS,), each a mean over the batch."""
        heads = heads.float()
        succeeded, useful = self.tensor(labels["succeeded"]).float(), self.tensor(labels["useful"]).float()
        logit = heads[:, SUCCESS]
        status = -success_weight * succeeded * logsigmoid(logit) - (1 - succeeded) * logsigmoid(-logit)
        # No ranking loss: a goal's run ends at its proof, so the last tactic run would look like the best.
        promise = succeeded * binary_cross_entropy_with_logits(heads[:, PROMISE], useful, reduction="none")
        error = heads[:, LOG_TIME] - self.tensor(log_time(labels["seconds"]))
        squared = torch.where(self.tensor(labels["censored"]), error.clamp(max=0), error).square()
        variance = _variance(heads)
        spread = variance.log() + squared.detach() / variance
        return torch.stack([status, promise, squared, spread]).mean(dim=1)


def _variance(heads: Tensor) -> Tensor:
    """Of the log time. Bounded, so that neither the loss nor the expected time can run away."""
    return 0.05 + 4 * torch.sigmoid(heads[:, SPREAD])


def log_time(seconds: NDArray[np.floating]) -> NDArray[np.float32]:
    return np.asarray(np.log(np.maximum(seconds, 1e-5) / TYPICAL_SECONDS), np.float32)
