"""How a T5 model starts and is scored: its decoder writes each tactic's output from the embedding."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from torch import Tensor
from torch.nn.functional import normalize
from transformers.modeling_outputs import BaseModelOutput

from prover3d.core.devices import moved
from prover3d.core.errors import Prover3DError
from prover3d.core.hub import Checkpoint
from prover3d.core.transition.batch import Batch, Indices, Labels
from prover3d.core.transition.stored import T5Config, Variant
from prover3d.core.transition.t5 import T5Network, joined, mean, single
from prover3d.core.transition.training.corpus import Corpus
from prover3d.core.transition.training.learner import Learner, Recipe
from prover3d.core.transition.vocabulary import PAD, Vocabulary

SMALL = {"d_model": 96, "d_kv": 24, "num_heads": 4, "d_ff": 192, "num_layers": 2, "dropout_rate": 0.0}
_FROM_SCRATCH = Recipe(epochs=2, batch=16, rate=3e-3, weight_decay=0.01, together=4)
_FROM_PRETRAINED = Recipe(epochs=2, batch=4, rate=1e-5, weight_decay=0.01, together=2)
_IGNORED = -100  # as a label


def fresh_t5(variant: Variant, sizes: dict[str, Any] = SMALL, goal_tokens: int = 256) -> T5Network:
    vocabulary = Vocabulary()
    t5 = {**sizes, "vocab_size": vocabulary.size, "decoder_start_token_id": PAD}
    config = T5Config(variant, t5, False, True, goal_tokens, tactic_tokens=96, output_tokens=128)
    return T5Network(config, vocabulary)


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
    grown = T5Network(config, vocabulary)
    weights = grown.t5.state_dict()
    for key, weight in t5.state_dict().items():
        weights[key][: len(weight)] = weight
        if len(added := weights[key][len(weight) :]):
            # New tokens must differ as inputs, but as outputs they must not outshout the trained ones.
            added.normal_(0, weight.std().item() * (key != "lm_head.weight")).add_(weight.mean(dim=0))
    return grown


class T5Learner(Learner):
    network: T5Network

    def __init__(self, network: T5Network, device: torch.device) -> None:
        self.network = moved(network, device)
        self.recipe = _FROM_PRETRAINED if network.config.pretrained else _FROM_SCRATCH
        self._success_weight = 1.0

    def adapt(self, corpus: Corpus, rows: Indices) -> None:
        successes = int(corpus.labels["succeeded"][rows].sum())
        self._success_weight = (len(rows) - successes + 1) / (successes + 1)

    def parameters(self) -> dict[str, Tensor]:
        return dict(self.network.named_parameters())

    def save(self, folder: Path) -> None:
        self.network.save(folder)

    @contextmanager
    def fitting(self) -> Iterator[None]:
        self.network.train()
        try:
            yield
        finally:
            self.network.eval()

    def precision(self) -> torch.autocast:
        return self.network.precision()

    def loss(self, batch: Batch, labels: Labels, rng: np.random.Generator) -> Tensor:
        network = self.network
        embeddings, memory = self._for_decoder(batch)
        outputs = [row[: network.config.output_tokens] for row in batch.tactics[1].rows()]
        loss: Tensor = network.t5(**memory, labels=network.padded(outputs, _IGNORED), use_cache=False).loss
        if not network.predicts:
            return loss
        heads = self.head_losses(network.predictor(embeddings), labels, self._success_weight)
        return loss + heads[:-1].sum() + 0.1 * heads[-1]

    def write_outputs(self, batch: Batch, beams: int) -> list[tuple[str, list[str]]]:
        written = self.network.t5.generate(
            **self._for_decoder(batch)[1],
            num_beams=beams,
            num_return_sequences=beams,
            max_new_tokens=self.network.config.output_tokens,
        )
        decode = self.network.vocabulary.decode
        guesses = written.unflatten(0, (-1, beams)).tolist()
        truths = batch.tactics[1].rows()
        return [(decode(truth), [*map(decode, rows)]) for truth, rows in zip(truths, guesses, strict=True)]

    def _for_decoder(self, batch: Batch) -> tuple[Tensor, dict[str, Any]]:
        """The embeddings, and what the decoder attends to. Only `all-tokens` lets it see the tactic."""
        network = self.network
        goals = network.goal_states(batch) if network.predicts else None
        states = network.summarised(batch, goals)
        embeddings = normalize(mean(states))
        # Scaled to the length of the other states, so that the decoder does not overlook it.
        parts = [single(embeddings * states[0].detach().float().norm(dim=-1)[:, :1])]
        parts += [states] if network.config.variant == "all-tokens" else []
        if goals:
            goal_of = network.arrays.of(batch.goal_of)
            parts.append((goals[0][goal_of], goals[1][goal_of]))
        vectors, mask = joined(*parts)
        return embeddings, {"encoder_outputs": BaseModelOutput(vectors), "attention_mask": mask}
