"""The paper's transition model: a T5 encoder, a predictor on its embedding, and a decoder for training."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
import transformers
from safetensors.torch import load_model, save_model
from torch import Tensor, nn
from torch.nn.functional import normalize

from prover3d.core.devices import Batches, mixed_precision
from prover3d.core.generate.types import Candidate
from prover3d.core.lean.printed import shorten
from prover3d.core.transition.batch import Batch, Columns
from prover3d.core.transition.network import FIRST_LONGEST, HEADS, UNCALIBRATED, Network, Reading
from prover3d.core.transition.stored import CONFIG, WEIGHTS, T5Config, check_numbers, reading, write_config
from prover3d.core.transition.tensors import TorchArrays
from prover3d.core.transition.vocabulary import END, PAD, Vocabulary

_STORED_OUTPUT = 2048  # Longer than what the decoder writes, so that metrics see what it leaves out.
_TOKENIZER = "tokenizer"

States = tuple[Tensor, Tensor]
"""Vectors (rows, length, d), and the mask (rows, length) of those that are not padding."""


def mean(states: States) -> Tensor:
    vectors, mask = states
    return (vectors.float() * mask[..., None]).sum(dim=1) / mask.sum(dim=1, keepdim=True)


def joined(*parts: States) -> States:
    return torch.cat([vectors for vectors, _ in parts], dim=1), torch.cat([mask for _, mask in parts], dim=1)


def single(vectors: Tensor) -> States:
    return vectors[:, None], torch.ones_like(vectors[:, :1], dtype=torch.bool)


class T5Network(nn.Module, Network):
    small = False

    def __init__(self, config: T5Config, vocabulary: Vocabulary) -> None:
        """With random weights."""
        super().__init__()
        self.config, self.vocabulary = config, vocabulary
        self.predicts = config.variant != "autoencoder"
        self.register_buffer("calibration", torch.tensor(UNCALIBRATED))
        self.register_buffer("longest", torch.tensor(FIRST_LONGEST))
        self.t5: Any = transformers.T5ForConditionalGeneration(transformers.T5Config(**config.t5))
        # Some checkpoints tie the output layer to the embeddings and ByT5's do not. A copy serves both.
        self.t5.lm_head.weight = nn.Parameter(self.t5.lm_head.weight.detach().clone())
        d = self.t5.config.d_model
        self.predictor = nn.Sequential(
            nn.Linear(d, d // 2), nn.LayerNorm(d // 2), nn.ReLU(), nn.Linear(d // 2, HEADS)
        )
        self._batches = Batches(4096)

    @classmethod
    def load(cls, config: T5Config, folder: Path) -> Self:
        with reading(folder / _TOKENIZER):
            tokenizer = None if config.only_bytes else _stored_tokenizer(folder / _TOKENIZER)
        with reading(folder / CONFIG):
            network = cls(config, Vocabulary(tokenizer))
        with reading(folder / WEIGHTS):
            load_model(network, folder / WEIGHTS)
            check_numbers({name: weight.numpy() for name, weight in network.state_dict().items()})
        return network

    def save(self, folder: Path) -> None:
        if self.vocabulary.tokenizer is not None:
            self.vocabulary.tokenizer.save_pretrained(folder / _TOKENIZER)
        save_model(self, str(folder / WEIGHTS))
        write_config(folder, self.config)

    @property
    def arrays(self) -> TorchArrays:
        return TorchArrays(self.calibration.device)

    def precision(self) -> torch.autocast:
        return mixed_precision(self.calibration.device)

    def encode(
        self, goal: str, theorem: str | None, candidates: Sequence[Candidate], outputs: Sequence[str] = ()
    ) -> tuple[Columns, Columns]:
        tokens, config = self.vocabulary.encode, self.config
        name = tokens(f"{theorem or ''}\n")[-(config.goal_tokens // 8) :]
        state = tokens(shorten(goal, config.goal_tokens - len(name) - 1, lambda text: len(tokens(text))))
        tactics = [[*tokens(candidate.tactic)[: config.tactic_tokens - 1], END] for candidate in candidates]
        written = [[*tokens(output[:_STORED_OUTPUT]), END] for output in outputs]
        return [[[*name, *state, END]]], [tactics, written if self.predicts else tactics]

    def read_goal(self, goal: str, theorem: str | None, candidates: Sequence[Candidate]) -> Reading:
        """In as many batches as the device's memory asks for."""
        with self.precision():
            parts = self._batches.run(partial(super().read_goal, goal, theorem), candidates)
        embeddings, heads, _ = zip(*parts, strict=True)
        return Reading(torch.cat(embeddings), torch.cat(heads))

    def read(self, batch: Batch) -> Reading:
        embeddings = normalize(mean(self.summarised(batch, None)))
        return Reading(embeddings, self.predictor(embeddings).float())

    def padded(self, rows: list[list[int]], fill: int = PAD) -> Tensor:
        table = np.full((len(rows), max(map(len, rows))), fill)
        for line, row in zip(table, rows, strict=True):
            line[: len(row)] = row
        return self.arrays.of(table)

    def _embedded(self, rows: list[list[int]]) -> States:
        tokens = self.padded(rows)
        return self.t5.shared(tokens), tokens != PAD

    def _encoded(self, inputs: States) -> States:
        vectors, mask = inputs
        return self.t5.encoder(inputs_embeds=vectors, attention_mask=mask).last_hidden_state, mask

    def goal_states(self, batch: Batch) -> States:
        """One row, and one pass, for each goal."""
        return self._encoded(self._embedded(batch.goals[0].rows()))

    def summarised(self, batch: Batch, goals: States | None) -> States:
        """The states whose mean is the embedding. The variants differ here."""
        tactics = batch.tactics[0].rows()
        match self.config.variant:
            case "separate" | "autoencoder":
                return self._encoded(self._embedded(tactics))
            case "no-tactic" | "small-goal":
                summary = single(mean(goals or self.goal_states(batch))[self.arrays.of(batch.goal_of)])
                if self.config.variant == "no-tactic":
                    return summary
                vectors, mask = self._encoded(joined(summary, self._embedded(tactics)))
                return vectors[:, 1:], mask[:, 1:]
            case "combined" | "all-tokens":
                texts = batch.goals[0].rows()
                rows = [tactic + texts[goal] for tactic, goal in zip(tactics, batch.goal_of, strict=True)]
                mask = self.padded(tactics) != PAD
                return self._encoded(self._embedded(rows))[0][:, : mask.shape[1]], mask


def _stored_tokenizer(folder: Path) -> Any:
    if not folder.is_dir():  # Or transformers would look for that name on the Hub.
        raise ValueError("there is no such folder")
    return transformers.AutoTokenizer.from_pretrained(folder)
