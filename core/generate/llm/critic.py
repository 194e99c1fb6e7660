"""A model that says which goals are closer to a proof, for `--order critic`."""

from collections.abc import Sequence

import torch
import transformers

from prover3d.core.devices import Batches, choose_device, inference_dtype, moved
from prover3d.core.errors import Prover3DError
from prover3d.core.hub import Checkpoint, context_length
from prover3d.core.lean.printed import shorten
from prover3d.core.lean.types import State
from prover3d.core.settings import Settings

_QUESTION = "Which state is closer to 'no goals'?"
_MAX_TOKENS, _FRAME_TOKENS = 2048, 64


class HfCritic:
    """InternLM's critic, whose own code has `get_score`, or any sequence classifier."""

    def __init__(self, name: str, settings: Settings) -> None:
        device = choose_device(settings.device)
        checkpoint = Checkpoint(name, trust_remote_code=settings.trust_remote_code)
        own_code = getattr(checkpoint.config, "auto_map", {})
        classifier = "AutoModel" not in own_code or "AutoModelForSequenceClassification" in own_code
        kind = transformers.AutoModelForSequenceClassification if classifier else transformers.AutoModel
        self._tokenizer = checkpoint.tokenizer()
        self._model = moved(checkpoint.model(kind, inference_dtype(device)), device)
        if not (checkpoint.config.num_labels <= 2 if classifier else hasattr(self._model, "get_score")):
            raise Prover3DError(
                f"{name} gives no single score. Give --critic a reward model or a binary classifier."
            )
        self._room = min(_MAX_TOKENS, context_length(checkpoint.config, _MAX_TOKENS)) - _FRAME_TOKENS
        pads = self._tokenizer.pad_token_id is not None and checkpoint.config.pad_token_id is not None
        self._batches = Batches(16 if pads else 1)

    def score(self, states: Sequence[State]) -> Sequence[float]:
        texts = [
            shorten(state.text, self._room, lambda text: len(self._tokenizer.encode(text, verbose=False)))
            for state in states
        ]
        return [score for batch in self._batches.run(self._scores, texts) for score in batch]

    @torch.inference_mode()
    def _scores(self, texts: Sequence[str]) -> list[float]:
        tokenizer = self._tokenizer
        chats = [[{"role": "user", "content": _QUESTION}, {"role": "assistant", "content": t}] for t in texts]
        if hasattr(self._model, "get_score"):
            return [float(self._model.get_score(tokenizer, chat)) for chat in chats]
        if chatty := bool(tokenizer.chat_template):
            texts = tokenizer.apply_chat_template(chats, tokenize=False)
        inputs = tokenizer(
            list(texts), padding=len(texts) > 1, add_special_tokens=not chatty, return_tensors="pt"
        )
        logits = self._model(**inputs.to(self._model.device)).logits.float()
        return list((logits[:, 1] - logits[:, 0] if logits.shape[1] == 2 else logits[:, 0]).tolist())
