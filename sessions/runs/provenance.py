"""The versions and hashes that say what a run was made with."""

import hashlib
import inspect
import platform
import re
from collections.abc import Container
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import msgspec

from prover3d.core.generate.own import own_class
from prover3d.core.paths import model_folder
from prover3d.core.settings import Settings
from prover3d.core.toolchain.find import Toolchain

_PACKAGES = ("prover3d", "numpy", "torch", "transformers", "ray", "lean-dojo")
_CREDENTIALS = re.compile(r"(?<=://)[^#]*@|\?.*")


def file_sha256(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def text_sha256(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="surrogateescape")).hexdigest()


def describe_lean(toolchain: Toolchain) -> str:
    return f"{toolchain.version} ({toolchain.githash})"


def versions() -> dict[str, str]:
    installed = {name: found.version for name in _PACKAGES for found in metadata.distributions(name=name)}
    return installed | {"python": platform.python_version(), "platform": platform.platform()}


def stored_settings(settings: Settings) -> dict[str, Any]:
    """As JSON has them, less the parts of a server's address that can hold a key."""
    specs = [
        _CREDENTIALS.sub("", spec) if spec.startswith("server:") else spec for spec in settings.generator
    ]
    plain = msgspec.json.decode(msgspec.json.encode(settings), type=dict[str, Any])
    return plain | {"generator": specs, "routine": settings.runs_routine}


def model_hashes(settings: Settings, skip: Container[str] = ()) -> dict[str, str]:
    """A SHA-256 for each model, tactic list and module on disk, and the commit for a model from the Hub."""
    places = {"the transition model": str(model_folder(settings.model))}
    places |= {
        spec: spec.partition(":")[2] for spec in settings.generator if spec.startswith(("hf:", "list:"))
    }
    places |= {
        spec: inspect.getfile(own_class(spec)) for spec in settings.generator if spec.startswith("py:")
    }
    places |= {name: name for name in (settings.retriever, settings.critic) if name}
    return {
        name: digest for name, place in places.items() if name not in skip and (digest := _identify(place))
    }


def _identify(place: str) -> str | None:
    path = Path(place).expanduser()
    if path.is_file():
        return file_sha256(path)
    if path.is_dir():
        files = sorted(file for file in path.iterdir() if file.is_file() and not file.name.startswith("."))
        return text_sha256(*(f"{file.name} {file_sha256(file)}" for file in files))
    if path.is_absolute() or not find_spec("huggingface_hub"):
        return None
    from huggingface_hub import try_to_load_from_cache

    try:
        config = try_to_load_from_cache(place, "config.json")
    except ValueError:  # No name on the Hub either. Loading it will say so.
        return None
    return Path(config).parent.name if isinstance(config, str) else None
