"""A transition model on disk: a folder with `config.json` and `model.safetensors`."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

import msgspec
import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from prover3d.core.errors import Prover3DError

VERSION = 1
CONFIG, WEIGHTS = "config.json", "model.safetensors"
REMEDY = "Give a folder that 'prover3d train' wrote, or train it again."
Variant = Literal["combined", "small-goal", "separate", "no-tactic", "all-tokens", "autoencoder"]


class LightConfig(Struct, frozen=True, tag="light", tag_field="architecture"):
    tags: int = 0
    width: int = 64
    hidden: int = 128
    dimensions: int = 32
    recall: int = 0
    """The width of the part that revises predictions. With 0 there is none."""
    rules: tuple[str, ...] = ()
    """The built-in generator's rules that it has learned something of, by the names that it was given."""


class T5Config(Struct, frozen=True, tag="t5", tag_field="architecture"):
    variant: Variant
    t5: dict[str, Any]
    pretrained: bool
    only_bytes: bool
    """If not, a tokenizer is stored beside the weights."""
    goal_tokens: int
    tactic_tokens: int
    output_tokens: int


class _Version(Struct):
    version: int


class _Stored(_Version):
    network: LightConfig | T5Config


@contextmanager
def reading(file: Path) -> Iterator[None]:
    """Whatever goes wrong becomes an error that names the file."""
    try:
        yield
    except Prover3DError:
        raise
    except Exception as error:  # Given a damaged file, safetensors and transformers may raise anything.
        cause = " ".join(str(getattr(error, "strerror", None) or error).split())[:200].rstrip(".")
        raise Prover3DError(f"Cannot load a transition model from {file}: {cause}. {REMEDY}") from None


def read_config(folder: Path) -> LightConfig | T5Config:
    with reading(folder / CONFIG):
        text = (folder / CONFIG).read_text(encoding="utf-8-sig")
        if msgspec.json.decode(text, type=_Version).version > VERSION:
            raise Prover3DError(f"{folder} was saved by a newer prover3d. Upgrade to use it.")
        return msgspec.json.decode(text, type=_Stored).network


def check_numbers(weights: Mapping[str, NDArray[Any]]) -> None:
    """A file of the right form can still hold what no training gives. This raises ValueError for it."""
    for name, weight in weights.items():
        if not np.isfinite(weight).all():
            raise ValueError(f"it is damaged, since '{name}' holds values that are not numbers")
    if weights["longest"] <= 0 or (weights["calibration"][:, 0] <= 0).any():
        raise ValueError("it is damaged, since its calibration is not positive")


def write_config(folder: Path, config: LightConfig | T5Config) -> None:
    write_json(folder / CONFIG, _Stored(VERSION, config))


def write_json(path: Path, value: object) -> None:
    path.write_bytes(msgspec.json.format(msgspec.json.encode(value)) + b"\n")
