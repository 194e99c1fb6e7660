"""ReProver's premise retrieval: the theorems in scope whose embeddings lie nearest to the goal's."""

import hashlib
import uuid
from collections.abc import Callable, Sequence
from contextlib import suppress

import torch
import transformers
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch.nn.functional import normalize

from prover3d.core.devices import Batches, choose_device, inference_dtype, moved
from prover3d.core.errors import Prover3DError
from prover3d.core.generate.llm.prompts import byte_length
from prover3d.core.hub import Checkpoint, context_length
from prover3d.core.lean.printed import shorten
from prover3d.core.lean.types import TacticRunner
from prover3d.core.paths import cache_dir
from prover3d.core.settings import Settings

_RETRIEVED = 100
_MAX_TOKENS = 1024
_SHARD = 4096
_WORTH_SAVING = 64  # The few theorems between two holes are quicker to encode again than to keep in a file.


def _key(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)


class Retriever:
    """Each premise is encoded once for each encoder. The index is shards in the cache, keyed by text."""

    def __init__(self, name: str, settings: Settings, notify: Callable[[str], None] | None = None) -> None:
        self._device = device = choose_device(settings.device)
        checkpoint = Checkpoint(name, trust_remote_code=settings.trust_remote_code)
        encoder_only = type(checkpoint.config) in transformers.MODEL_FOR_TEXT_ENCODING_MAPPING
        kind = transformers.AutoModelForTextEncoding if encoder_only else transformers.AutoModel
        self._tokenizer = checkpoint.tokenizer()
        self._tokenizer.pad_token = self._tokenizer.pad_token or self._tokenizer.eos_token
        self._model = moved(checkpoint.model(kind, inference_dtype(device)), device)
        self._max_tokens = min(_MAX_TOKENS, context_length(checkpoint.config, _MAX_TOKENS) - 2)
        self._notify = notify or (lambda _: None)
        self._batches = Batches(32 if device.type == "cpu" else 256)
        self._folder = cache_dir() / "retrievers" / self._fingerprint()
        self._shards: list[torch.Tensor] = []
        self._row: dict[int, int] = {}
        self._scope: list[str] = []
        self._scope_rows = torch.zeros(0, dtype=torch.long)
        for file in sorted(self._folder.glob("*.safetensors")):
            with suppress(OSError, SafetensorError):  # Its premises are encoded again.
                self._add(**load_file(file))

    def _fingerprint(self) -> str:
        """Of the weights, since a name or a folder can come to hold others."""
        digest = hashlib.sha256(b"version 1")
        for name, weight in self._model.named_parameters():
            if not name.startswith("pooler."):
                digest.update(weight.detach().flatten()[::97].float().cpu().numpy().tobytes())
        return digest.hexdigest()[:24]

    def _add(self, keys: torch.Tensor, vectors: torch.Tensor) -> None:
        first = sum(map(len, self._shards))
        self._row |= {key: first + index for index, key in enumerate(keys.tolist())}
        self._shards.append(vectors.to(self._device))

    @torch.inference_mode()
    def _encode(self, texts: Sequence[str]) -> torch.Tensor:
        inputs = self._tokenizer(
            list(texts), padding=True, truncation=True, max_length=self._max_tokens, return_tensors="pt"
        ).to(self._device)
        states = self._model(
            input_ids=inputs.input_ids, attention_mask=inputs.attention_mask
        ).last_hidden_state
        return normalize((states.float() * inputs.attention_mask[..., None]).sum(dim=1)).half()

    def prepare(self, runner: TacticRunner) -> None:
        if runner.environment is None:
            raise Prover3DError("LeanDojo does not list the lemmas in scope. Use a model with no retriever.")
        self._scope = [
            f"theorem <a>{name}</a> : {statement}" for name, statement in runner.environment.statements()
        ]
        keys = list(map(_key, self._scope))
        unseen = {text for text, key in zip(self._scope, keys, strict=True) if key not in self._row}
        missing = sorted(unseen, key=lambda text: (byte_length(text), text))  # Like lengths pad least.
        for start in range(0, len(missing), _SHARD):
            if len(missing) >= _WORTH_SAVING:
                self._notify(f"Indexing premises, once: {start:,} of {len(missing):,}")
            self._index(missing[start : start + _SHARD])
        self._scope_rows = torch.tensor(
            [self._row[key] for key in keys], dtype=torch.long, device=self._device
        )

    def _index(self, texts: list[str]) -> None:
        vectors = torch.cat(self._batches.run(self._encode, texts))
        shard = {"keys": torch.tensor(list(map(_key, texts))), "vectors": vectors.cpu()}
        self._add(**shard)
        if len(texts) >= _WORTH_SAVING:
            with suppress(OSError, SafetensorError):  # The next run then encodes them again.
                self._folder.mkdir(parents=True, exist_ok=True)
                partial = self._folder / f"{uuid.uuid4().hex}.partial"
                save_file(shard, partial)
                partial.replace(partial.with_suffix(".safetensors"))

    def premises(self, state: str) -> list[str]:
        """Best first, and only from the scope of the hole."""
        if not self._scope:
            return []
        text = shorten(state, self._max_tokens, lambda text: len(self._tokenizer.encode(text, verbose=False)))
        goal = self._batches.run(self._encode, [text])[0][0]
        cosines = torch.cat([shard @ goal for shard in self._shards])[self._scope_rows]
        best = cosines.float().topk(min(_RETRIEVED, len(cosines))).indices
        return [self._scope[index] for index in best.tolist()]
