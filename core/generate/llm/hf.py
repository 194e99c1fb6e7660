"""`hf:MODEL`: tactics from a Hugging Face language model in this process."""

import time
from collections.abc import Callable, Sequence
from typing import Any

import torch
import transformers

from prover3d.core.devices import Batches, choose_device, inference_dtype, memory_errors, moved
from prover3d.core.errors import Prover3DError
from prover3d.core.generate.llm.decoding import Answer, Limits, beam_search, sample
from prover3d.core.generate.llm.prompts import Completion, candidates, choose_format, render
from prover3d.core.generate.llm.retriever import Retriever
from prover3d.core.generate.types import Candidate, Query
from prover3d.core.hub import Checkpoint, context_length
from prover3d.core.lean.types import TacticRunner
from prover3d.core.settings import Settings

_MARGIN = 8  # Tokens can merge otherwise where the parts of a prompt meet.


class HfGenerator:
    slow = True

    def __init__(self, name: str, settings: Settings, notify: Callable[[str], None] | None = None) -> None:
        device = choose_device(settings.device)
        checkpoint = Checkpoint(name, trust_remote_code=settings.trust_remote_code)
        two_part = checkpoint.config.is_encoder_decoder
        self._format = form = choose_format(name, settings, encoder_decoder=two_part)
        self._tokenizer = checkpoint.tokenizer()
        if form.chat and not self._tokenizer.chat_template:
            raise Prover3DError(
                f"{name} has no chat template, which its prompt needs. Give another --prompt."
            )
        kind = transformers.AutoModelForSeq2SeqLM if two_part else transformers.AutoModelForCausalLM
        self._model = moved(checkpoint.model(kind, inference_dtype(device)), device)
        self._retriever = Retriever(form.retriever, settings, notify) if form.retriever else None
        self._origin, self._seconds = f"hf:{name}", settings.time
        context = context_length(checkpoint.config, otherwise=1 << 20)
        self._max_tokens = min(form.max_tokens, context // 4)
        self._room = context - (0 if two_part else self._max_tokens) - _MARGIN
        self._stops = self._stop_tokens().to(device)
        self._batches = Batches(256)

    def _stop_tokens(self) -> torch.Tensor:
        tokenizer = self._tokenizer
        stops = torch.zeros(self._model.get_output_embeddings().weight.shape[0], dtype=torch.bool)
        for ends in (tokenizer.eos_token_id, self._model.generation_config.eos_token_id):
            if ends is not None:
                stops[ends] = True
        if self._format.one_line:
            texts = tokenizer.batch_decode([[token] for token in range(min(len(tokenizer), len(stops)))])
            stops[[token for token, text in enumerate(texts) if "\n" in text]] = True
        return stops

    def _tokens(self, text: str) -> list[int]:
        tokenizer, chat = self._tokenizer, self._format.chat
        if chat:
            turn = [{"role": "user", "content": text}]
            text = tokenizer.apply_chat_template(turn, add_generation_prompt=True, tokenize=False)
        return list(tokenizer.encode(text, add_special_tokens=not chat, verbose=False))

    def prepare(self, runner: TacticRunner) -> None:
        if self._retriever:
            self._retriever.prepare(runner)

    def propose(self, query: Query) -> Sequence[Candidate]:
        limits = Limits(self._stops, self._max_tokens, time.monotonic() + self._seconds)
        premises = self._retriever.premises(query.state.text) if self._retriever else []
        prompt = self._tokens(
            render(self._format, query, premises, self._room, lambda t: len(self._tokens(t)))
        )
        completions = [
            Completion(self._text(tokens), logp, len(tokens))
            for tokens, logp in self._answers(prompt, query, limits)
        ]
        return candidates(self._format, completions, self._origin)

    def _text(self, tokens: list[int]) -> Any:
        return self._tokenizer.decode(tokens, skip_special_tokens=True, clean_up_tokenization_spaces=False)

    def _answers(self, prompt: list[int], query: Query, limits: Limits) -> list[Answer]:
        temperature = self._format.temperature
        if temperature == 0:
            with memory_errors(f"{query.n} beams do not fit. Give a smaller -n."):
                return beam_search(self._model, prompt, query.n, limits)
        rng = torch.Generator().manual_seed(query.seed % (1 << 63))
        batches = self._batches.run(
            lambda some: sample(self._model, prompt, len(some), limits, temperature, rng), range(query.n)
        )
        return [answer for batch in batches for answer in batch]
