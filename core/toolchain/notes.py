"""Small answers that are slow to get, kept in the cache. One that is damaged counts as absent."""

import hashlib
from contextlib import suppress
from typing import TypeVar

import msgspec

from prover3d.core.paths import cache_dir

T = TypeVar("T")


class Note:
    def __init__(self, topic: str, about: object) -> None:
        self._path = cache_dir() / topic / hashlib.sha256(repr(about).encode()).hexdigest()[:32]

    def read(self, kind: type[T]) -> T | None:
        with suppress(OSError, ValueError):
            return msgspec.json.decode(self._path.read_bytes(), type=kind)
        return None

    def write(self, value: object) -> None:
        with suppress(OSError):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._path.write_bytes(msgspec.json.encode(value))
