"""Lemmas in the cache: those of each module in a database, and each index in a file of its own."""

import functools
import mmap
import os
import sqlite3
import zlib
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import msgspec

from prover3d.core.atomic import write_whole
from prover3d.core.lean.protocol import Lemma
from prover3d.core.library.index import Index
from prover3d.core.paths import cache_dir

# A change of form needs a new name.
_MODULES, _INDEXES = "lemmas-4.sqlite", "indexes-1"
_INDEXES_KEPT = 24
_CHECKSUM_BYTES = 4
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
_SCHEMA = """
pragma synchronous = normal;
create table if not exists modules (key text primary key, data blob);
"""


class Store:
    """What is damaged counts as absent, and what cannot be written is not kept."""

    def __init__(self, notify: Callable[[str], None]) -> None:
        self._modules, self._indexes = cache_dir() / _MODULES, cache_dir() / _INDEXES
        self._notify = functools.cache(notify)  # Each thing is said once.

    def index(self, key: str) -> Index | None:
        """The file is mapped, so the processes of a run share one copy."""
        with suppress(OSError, ValueError), (self._indexes / key).open("rb") as file:
            data = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
            if data[:_CHECKSUM_BYTES] == _checksum(packed := data[_CHECKSUM_BYTES:]):
                return Index.from_packed(packed)
        return None

    def keep_index(self, key: str, index: Index) -> None:
        packed = index.packed()
        try:
            self._indexes.mkdir(parents=True, exist_ok=True)
            write_whole(self._indexes / key, _checksum(packed) + packed)
        except OSError as error:
            self._cannot_use(self._indexes, error)
        with suppress(OSError):  # Another process may be clearing up too.
            for old in sorted(self._indexes.iterdir(), key=os.path.getmtime)[:-_INDEXES_KEPT]:
                old.unlink()

    def module(self, key: str) -> list[Lemma] | None:
        if row := self._execute("select cast(data as blob) from modules where key = ?", key):
            with suppress(zlib.error, msgspec.DecodeError):
                return msgspec.msgpack.decode(zlib.decompress(row[0] or b""), type=list[Lemma])
        return None

    def keep_module(self, key: str, lemmas: list[Lemma]) -> None:
        # Level 0 only adds a checksum. SQLite has none, and would hand back a damaged value.
        self._execute(
            "replace into modules values (?, ?)", key, zlib.compress(msgspec.msgpack.encode(lemmas), 0)
        )

    def _execute(self, statement: str, *values: object) -> Any:
        """The first row, if there is one."""
        try:
            self._modules.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self._modules, timeout=600, isolation_level=None)) as database:
                database.executescript(_SCHEMA)
                return database.execute(statement, values).fetchone()
        except (OSError, sqlite3.Error, UnicodeDecodeError) as error:
            # The last comes of a message that quotes damaged bytes.
            if (
                isinstance(error, UnicodeDecodeError)
                or getattr(error, "sqlite_errorcode", 0) % 256 in _DAMAGED
            ):
                with suppress(OSError):
                    self._modules.unlink(missing_ok=True)
                    return self._notify(f"{self._modules} is damaged, so it is made again")
            return self._cannot_use(self._modules, error)

    def _cannot_use(self, path: Path, error: Exception) -> None:
        self._notify(
            f"Cannot use {path}: {error}. Every run will index the lemmas again. "
            "Set PROVER3D_CACHE to a folder that you can write to."
        )


def _checksum(data: bytes | memoryview) -> bytes:
    return zlib.crc32(data).to_bytes(_CHECKSUM_BYTES)
