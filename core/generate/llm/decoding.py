"""Sampling and beam search over a tree of prefixes.

The prompt is read once, a prefix that several answers share is computed once, and a finished answer leaves
the batch. transformers' `generate` does none of these, and reports scores after temperature and truncation.
"""

import inspect
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
import transformers
from torch import Tensor


class Limits(NamedTuple):
    stops: Tensor  # (vocabulary,), whether a token ends an answer
    tokens: int
    deadline: float
    """By `time.monotonic`."""


class Answer(NamedTuple):
    tokens: list[int]
    """With the one that ended it."""
    logp: float


class _Prefixes:
    """Unfinished answers, one a row. There is one at first, which is empty."""

    def __init__(self, model: Any, prompt: Sequence[int]) -> None:
        self._model = model
        self._inputs = torch.tensor([prompt], device=model.device)
        self._own = transformers.DynamicCache(
            config=None if model.config.is_encoder_decoder else model.config
        )
        self._cross = self._encoded = None
        cache: Any = self._own
        if model.config.is_encoder_decoder:
            self._encoded = model.get_encoder()(input_ids=self._inputs).last_hidden_state
            self._inputs = self._inputs.new_tensor([[model.generation_config.decoder_start_token_id]])
            self._cross = transformers.DynamicCache()
            cache = transformers.EncoderDecoderCache(self._own, self._cross)
        accepted = inspect.signature(model.forward).parameters
        self._options = {"cache" if "cache" in accepted else "past_key_values": cache, "use_cache": True}
        if "logits_to_keep" in accepted:
            self._options["logits_to_keep"] = 1
        self.tokens = self._inputs[:, :0]  # (rows, length)
        self.logp = torch.zeros(1, device=model.device)  # (rows,)

    def next_logp(self) -> Tensor:
        """(rows, vocabulary)"""
        inputs: dict[str, Any] = {"input_ids": self._inputs}
        if self._encoded is not None:
            encoded = self._encoded.expand(len(self._inputs), -1, -1)
            inputs = {"decoder_input_ids": self._inputs, "encoder_outputs": (encoded,)}
        return torch.log_softmax(self._model(**inputs, **self._options).logits[:, -1].float(), dim=-1)

    def extend(self, rows: Any, tokens: Tensor, logp: Tensor) -> None:
        self._own.reorder_cache(rows)
        if self._cross is not None and len(rows) != len(self.tokens):  # Its rows are all alike.
            self._cross.reorder_cache(rows)
        self._inputs = tokens[:, None]
        self.tokens, self.logp = torch.cat([self.tokens[rows], self._inputs], dim=1), logp

    def answers(self, rows: Tensor, tokens: Tensor, logp: Tensor) -> list[Answer]:
        sequences = torch.cat([self.tokens[rows], tokens[:, None]], dim=1)
        return list(map(Answer, sequences.tolist(), logp.tolist()))


@torch.inference_mode()
def sample(
    model: Any, prompt: Sequence[int], n: int, limits: Limits, temperature: float, rng: torch.Generator
) -> list[Answer]:
    """The distinct finished answers among `n` samples, each with its probability at temperature 1."""
    if time.monotonic() > limits.deadline:
        return []
    prefixes = _Prefixes(model, prompt)
    row_of = torch.zeros(n, dtype=torch.long, device=model.device)  # for each unfinished sample
    found = []
    for _ in range(limits.tokens):
        logp = prefixes.next_logp()
        size = logp.shape[1]
        cumulative = torch.softmax(logp / temperature, dim=-1).cumsum(dim=-1)[row_of]
        chance = torch.rand(len(row_of), 1, generator=rng).to(model.device) * cumulative[:, -1:]
        drawn = torch.searchsorted(cumulative, chance, right=True)[:, 0].clamp(max=size - 1)
        branches, row_of = torch.unique(row_of * size + drawn, return_inverse=True)
        rows, tokens = branches // size, branches % size
        total = prefixes.logp[rows] + logp[rows, tokens]
        ended = limits.stops[tokens]
        found += prefixes.answers(rows[ended], tokens[ended], total[ended])
        row_of = ((~ended).cumsum(dim=0) - 1)[row_of[~ended[row_of]]]
        if not len(row_of) or time.monotonic() > limits.deadline:
            break
        prefixes.extend(rows[~ended], tokens[~ended], total[~ended])
    return found


@torch.inference_mode()
def beam_search(model: Any, prompt: Sequence[int], n: int, limits: Limits) -> list[Answer]:
    """The `n` likeliest finished answers that `n` beams meet, with no length penalty."""
    prefixes = _Prefixes(model, prompt)
    found: list[Answer] = []
    for _ in range(limits.tokens):
        total = prefixes.logp[:, None] + prefixes.next_logp()
        size = total.shape[1]
        best, branches = total.flatten().topk(min(n, total.numel()))
        ended = limits.stops[branches % size]
        found += prefixes.answers(branches[ended] // size, branches[ended] % size, best[ended])
        found = sorted(found, key=lambda answer: -answer.logp)[:n]
        best, branches = total.masked_fill(limits.stops[:size], -torch.inf).flatten().topk(len(best))
        # A prefix only loses probability, so one below the last answer kept is of no use.
        alive = best > (found[-1].logp if len(found) == n else -torch.inf)
        if not alive.any() or time.monotonic() > limits.deadline:
            break
        prefixes.extend(branches[alive] // size, branches[alive] % size, best[alive])
    return found
