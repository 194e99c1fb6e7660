"""Loading Hugging Face models, by name or from a folder. Importing this imports transformers."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import huggingface_hub.utils
import torch
import transformers

from prover3d.core.errors import Prover3DError


class Checkpoint:
    """One model's files. Every failure to load them becomes an error that names the model."""

    def __init__(self, name: str, *, trust_remote_code: bool = False) -> None:
        self.name = name
        self._source = str(Path(name).expanduser()) if name.startswith("~") else name
        self._trust = trust_remote_code
        self.config: Any = self._load(transformers.AutoConfig)

    def tokenizer(self) -> Any:
        tokenizer = self._load(transformers.AutoTokenizer)
        # Where the files are missing, transformers makes a tokenizer that knows only special tokens.
        if not tokenizer.decode(tokenizer.encode("simp"), skip_special_tokens=True).strip():
            raise Prover3DError(f"{self.name} has no tokenizer. Save one beside the model.")
        return tokenizer

    def model(self, kind: Any, dtype: torch.dtype = torch.float32, *, unused: str = "pooler.") -> Any:
        """Transformers fills missing weights with random ones. That is an error, but for `unused` ones."""
        model, info = self._load(kind, dtype=dtype, output_loading_info=True)
        if missing := sorted(key for key in info["missing_keys"] if not key.startswith(unused)):
            raise Prover3DError(
                f"{self.name} is not this kind of model: it has no weights for {missing[0]}. Give another."
            )
        return model

    def _load(self, kind: Any, **options: Any) -> Any:
        try:
            with _quietly():
                return kind.from_pretrained(self._source, trust_remote_code=self._trust, **options)
        except Exception as error:  # The hub, a file format or the model's own code may raise anything.
            if "trust_remote_code" in str(error) and not self._trust:
                raise Prover3DError(
                    f"{self.name} needs to run its own Python code. To allow it, give --trust-remote-code."
                ) from None
            cause = str(error).strip().partition("\n")[0] or type(error).__name__
            raise Prover3DError(
                f"Cannot load {self.name}: {cause} "
                "Check the name or folder, the connection, and HF_TOKEN for a gated model."
            ) from None


def context_length(config: Any, otherwise: int) -> int:
    """How many tokens the model has positions for."""
    return int(getattr(config, "max_position_embeddings", None) or otherwise)


@contextmanager
def _quietly() -> Iterator[None]:
    """Keep the progress of downloads, and drop the reports on weights."""
    logging: Any = transformers.logging
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    if bars:
        logging.disable_progress_bar()
        huggingface_hub.utils.enable_progress_bars()  # type: ignore[attr-defined]
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()
