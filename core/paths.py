"""Where prover3d keeps things. `PROVER3D_CACHE`, `PROVER3D_DATA` and `PROVER3D_CONFIG` move them."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from prover3d.core.errors import Prover3DError


def cache_dir() -> Path:
    """What can be made again: Lean itself, compiled workers, lemma indexes."""
    return Path(os.environ.get("PROVER3D_CACHE") or platformdirs.user_cache_dir("prover3d"))


@contextmanager
def writing_to_cache(folder: Path) -> Iterator[None]:
    """Make a folder of the cache. A failure to write there becomes an error that gives the remedy."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise Prover3DError(
            f"Cannot write to the cache at {folder}: {error.strerror or error}. "
            "Set PROVER3D_CACHE to a folder that you can write to."
        ) from None


def discard(path: Path) -> None:
    """Remove whatever is there, if anything."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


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
