"""What the explorer remembers from one use to the next."""

from contextlib import suppress
from pathlib import Path

import msgspec

from prover3d.core.paths import config_dir


class Preferences(msgspec.Struct, frozen=True):
    version: int = 1
    theme: str = "dark"


def _file() -> Path:
    return config_dir() / "explorer.json"


def load() -> Preferences:
    try:
        return msgspec.json.decode(_file().read_bytes(), type=Preferences)
    except (OSError, msgspec.DecodeError):
        return Preferences()


def save(preferences: Preferences) -> None:
    with suppress(OSError):  # A read-only home costs only the memory of a theme.
        _file().parent.mkdir(parents=True, exist_ok=True)
        _file().write_bytes(msgspec.json.encode(preferences))
