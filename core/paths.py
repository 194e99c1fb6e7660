"""Where prover3d keeps things. `PROVER3D_CACHE`, `PROVER3D_DATA` and `PROVER3D_CONFIG` move them."""

import os
from pathlib import Path

import platformdirs


def cache_dir() -> Path:
    """What can be made again: Lean itself, compiled workers, lemma indexes."""
    return Path(os.environ.get("PROVER3D_CACHE") or platformdirs.user_cache_dir("prover3d"))


def data_dir() -> Path:
    """What cannot be made again: saved attempts."""
    return Path(os.environ.get("PROVER3D_DATA") or platformdirs.user_data_dir("prover3d"))


def config_dir() -> Path:
    """The user's preferences."""
    return Path(os.environ.get("PROVER3D_CONFIG") or platformdirs.user_config_dir("prover3d"))


def model_folder(name: str | None) -> Path:
    """A transition model's folder, as `--model` or `--from` gives it."""
    shipped = Path(__file__).parent / "transition" / "weights"
    return shipped if name is None or name == "shipped" else Path(name).expanduser()
