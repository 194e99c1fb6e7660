"""The paper's transition model: a T5 encoder, a predictor on its embedding, and a decoder for training."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
import transformers
from torch import Tensor, nn
from torch.nn.functional import normalize
from transformers.modeling_outputs import BaseModelOutput

from prover3d.core.errors import Prover3DError
from prover3d.core.generate.types import Candidate
from prover3d.core.hub import Checkpoint
from prover3d.core.transition.batch import Batch, Columns, Indices
from prover3d.core.transition.network import HEADS, Labels, Network, Reading, Recipe, T5Config, Variant
from prover3d.core.transition.printed import shorten
from prover3d.core.transition.vocabulary import END, PAD, Vocabulary

if TYPE_CHECKING:
    from prover3d.core.transition.corpus import Corpus

SMALL = {"d_model": 96, "d_kv": 24, "num_heads": 4, "d_ff": 192, "num_layers": 2, "dropout_rate": 0.0}
_FROM_SCRATCH = Recipe(epochs=2, batch=16, rate=3e-3, weight_decay=0.01, together=4)
_FROM_PRETRAINED = Recipe(epochs=2, batch=4, rate=1e-5, weight_decay=0.01, together=2)
_STORED_OUTPUT = 2048  # Longer than what the decoder writes, so that metrics see what it leaves out.
_TOKENIZER = "tokenizer"
_IGNORED = -100  # as a label

States = tuple[Tensor, Tensor]
"""Vectors (rows, length, d), and the mask (rows, length) of those that are not padding."""


def fresh_t5(variant: Variant, sizes: dict[str, Any] = SMALL, goal_tokens: int = 256) -> T5Network:
    vocabulary = Vocabulary()
    t5 = {**sizes, "vocab_size": vocabulary.size, "decoder_start_token_id": PAD}
    config = T5Config(variant, t5, False, True, goal_tokens, tactic_tokens=96, output_tokens=128)
    return T5Network(config, vocabulary, _blank(config))


def starting_t5(variant: Variant, name: str | None) -> T5Network:
    if name is None:
        return fresh_t5(variant)
    checkpoint = Checkpoint(name)
    if checkpoint.config.model_type != "t5":
        raise Prover3DError(f"{name} is a {checkpoint.config.model_type} model. Give --t5 a T5 or ByT5 one.")
    tokenizer = checkpoint.tokenizer()
    only_bytes = isinstance(tokenizer, transformers.ByT5Tokenizer)
    vocabulary = Vocabulary(None if only_bytes else tokenizer)
    t5 = checkpoint.model(transformers.T5ForConditionalGeneration)
    size = max(vocabulary.size, t5.config.vocab_size)
    stored = t5.config.to_dict() | {"vocab_size": size, "decoder_start_token_id": PAD, "_name_or_path": ""}
    config = T5Config(
        variant, stored, True, only_bytes, *((2300, 256, 1024) if only_bytes else (512, 128, 256))
    )
    grown = _blank(config)
    weights = grown.state_dict()
    for key, weight in t5.state_dict().items():
        weights[key][: len(weight)] = weight
        if len(added := weights[key][len(weight) :]):
            # New tokens must differ as inputs, but as outputs they must not outshout the trained ones.
            added.normal_(0, weight.std().item() * (key != "lm_head.weight")).add_(weight.mean(dim=0))
    return T5Network(config, vocabulary, grown)


def stored_t5(config: T5Config, folder: Path) -> T5Network:
    """With its weights still to be loaded."""
    tokenizer = None if config.only_bytes else transformers.AutoTokenizer.from_pretrained(folder / _TOKENIZER)
    return T5Network(config, Vocabulary(tokenizer), _blank(config))


def _blank(config: T5Config) -> Any:
    t5: Any = transformers.T5ForConditionalGeneration(transformers.T5Config(**config.t5))
    # Some checkpoints tie the output layer to the embeddings and ByT5's do not. A copy serves both.
    t5.lm_head.weight = nn.Parameter(t5.lm_head.weight.detach().clone())
    return t5


def _mean(states: States) -> Tensor:
    vectors, mask = states
    return (vectors.float() * mask[..., None]).sum(dim=1) / mask.sum(dim=1, keepdim=True)


def _joined(*parts: States) -> States:
    return torch.cat([vectors for vectors, _ in parts], dim=1), torch.cat([mask for _, mask in parts], dim=1)


def _single(vectors: Tensor) -> States:
    return vectors[:, None], torch.ones_like(vectors[:, :1], dtype=torch.bool)


class T5Network(Network):
    small = False
    config: T5Config

    def __init__(self, config: T5Config, vocabulary: Vocabulary, t5: Any) -> None:
        super().__init__()
        self.config, self.t5, self._vocabulary = config, t5, vocabulary
        self.recipe = _FROM_PRETRAINED if config.pretrained else _FROM_SCRATCH
        self.predicts = config.variant != "autoencoder"
        d = t5.config.d_model
        self.predictor = nn.Sequential(
            nn.Linear(d, d // 2), nn.LayerNorm(d // 2), nn.ReLU(), nn.Linear(d // 2, HEADS)
        )
        self._success_weight = 1.0

    def save_extras(self, folder: Path) -> None:
        if self._vocabulary.tokenizer is not None:
            self._vocabulary.tokenizer.save_pretrained(folder / _TOKENIZER)

    def encode(
        self, goal: str, theorem: str | None, candidates: Sequence[Candidate], outputs: Sequence[str] = ()
    ) -> tuple[Columns, Columns]:
        tokens, config = self._vocabulary.encode, self.config
        name = tokens(f"{theorem or ''}\n")[-(config.goal_tokens // 8) :]
        state = tokens(shorten(goal, config.goal_tokens - len(name) - 1, lambda text: len(tokens(text))))
        tactics = [[*tokens(candidate.tactic)[: config.tactic_tokens - 1], END] for candidate in candidates]
        written = [[*tokens(output[:_STORED_OUTPUT]), END] for output in outputs]
        return [[[*name, *state, END]]], [tactics, written if self.predicts else tactics]

    def adapt(self, corpus: Corpus, rows: Indices) -> None:
        successes = int(corpus.labels["succeeded"][rows].sum())
        self._success_weight = (len(rows) - successes + 1) / (successes + 1)

    def _padded(self, rows: list[list[int]], fill: int = PAD) -> Tensor:
        table = np.full((len(rows), max(map(len, rows))), fill)
        for line, row in zip(table, rows, strict=True):
            line[: len(row)] = row
        return self.tensor(table)

    def _embedded(self, rows: list[list[int]]) -> States:
        tokens = self._padded(rows)
        return self.t5.shared(tokens), tokens != PAD

    def _encoded(self, inputs: States) -> States:
        vectors, mask = inputs
        return self.t5.encoder(inputs_embeds=vectors, attention_mask=mask).last_hidden_state, mask

    def _goals(self, batch: Batch) -> States:
        """One row, and one pass, for each goal."""
        return self._encoded(self._embedded(batch.goals[0].rows()))

    def _summarised(self, batch: Batch, goals: States | None) -> States:
        """The states whose mean is the embedding. The variants differ here."""
        tactics = batch.tactics[0].rows()
        match self.config.variant:
            case "separate" | "autoencoder":
                return self._encoded(self._embedded(tactics))
            case "no-tactic" | "small-goal":
                summary = _single(_mean(goals or self._goals(batch))[self.tensor(batch.goal_of)])
                if self.config.variant == "no-tactic":
                    return summary
                vectors, mask = self._encoded(_joined(summary, self._embedded(tactics)))
                return vectors[:, 1:], mask[:, 1:]
            case "combined" | "all-tokens":
                texts = batch.goals[0].rows()
                rows = [tactic + texts[goal] for tactic, goal in zip(tactics, batch.goal_of, strict=True)]
                mask = self._padded(tactics) != PAD
                return self._encoded(self._embedded(rows))[0][:, : mask.shape[1]], mask

    def read(self, batch: Batch) -> Reading:
        embeddings = normalize(_mean(self._summarised(batch, None)))
        return Reading(embeddings, self.predictor(embeddings))

    def _for_decoder(self, batch: Batch) -> tuple[Tensor, dict[str, Any]]:
        """The embeddings, and what the decoder attends to. Only `all-tokens` lets it see the tactic."""
        goals = self._goals(batch) if self.predicts else None
        states = self._summarised(batch, goals)
        embeddings = normalize(_mean(states))
        # Scaled to the length of the other states, so that the decoder does not overlook it.
        parts = [_single(embeddings * states[0].detach().float().norm(dim=-1)[:, :1])]
        parts += [states] if self.config.variant == "all-tokens" else []
        if goals:
            goal_of = self.tensor(batch.goal_of)
            parts.append((goals[0][goal_of], goals[1][goal_of]))
        vectors, mask = _joined(*parts)
        return embeddings, {"encoder_outputs": BaseModelOutput(vectors), "attention_mask": mask}

    def loss(self, batch: Batch, labels: Labels, rng: np.random.Generator) -> Tensor:
        embeddings, memory = self._for_decoder(batch)
        outputs = self._padded(
            [row[: self.config.output_tokens] for row in batch.tactics[1].rows()], _IGNORED
        )
        loss: Tensor = self.t5(**memory, labels=outputs, use_cache=False).loss
        if not self.predicts:
            return loss
        heads = self.head_losses(self.predictor(embeddings), labels, self._success_weight)
        return loss + heads[:-1].sum() + 0.1 * heads[-1]

    def write_outputs(self, batch: Batch, beams: int) -> list[tuple[str, list[str]]]:
        written = self.t5.generate(
            **self._for_decoder(batch)[1],
            num_beams=beams,
            num_return_sequences=beams,
            max_new_tokens=self.config.output_tokens,
        )
        decode = self._vocabulary.decode
        guesses = written.unflatten(0, (-1, beams)).tolist()
        truths = batch.tactics[1].rows()
        return [(decode(truth), [*map(decode, rows)]) for truth, rows in zip(truths, guesses, strict=True)]
