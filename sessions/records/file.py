"""The record of one attempt: a header line, then its events, as gzipped JSON Lines."""

import gzip
import zlib
from collections.abc import Iterator
from pathlib import Path
from types import TracebackType
from typing import Literal, Self

import msgspec

from prover3d.core.errors import LoadError
from prover3d.core.search.events import Event

SUFFIX = ".jsonl.gz"
VERSION = 1


class _Header(msgspec.Struct):
    format: Literal["prover3d-record"]
    version: int


class RecordWriter:
    """Call it with each event. With `live`, each reaches the disk at once, so that a crash loses none."""

    def __init__(self, path: Path, *, live: bool = False) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._file = gzip.GzipFile(path, "wb", compresslevel=1)
        self._live = live
        self._file.write(msgspec.json.encode(_Header("prover3d-record", VERSION)) + b"\n")

    def __call__(self, event: Event) -> None:
        self._file.write(msgspec.json.encode(event) + b"\n")
        if self._live:
            self._file.flush()

    def close(self) -> None:
        self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.close()


def read_record(path: Path) -> Iterator[Event]:
    """The events of a record. One that a crash cut short gives all that reached the disk."""
    decoder = msgspec.json.Decoder(Event)
    try:
        with gzip.open(path) as lines:
            header = msgspec.json.decode(lines.readline(), type=_Header)
            if header.version > VERSION:
                raise LoadError(f"{path} was saved by a newer prover3d. Upgrade to open it.")
            for line in lines:
                yield decoder.decode(line)
    except EOFError:
        return
    except (OSError, zlib.error, msgspec.DecodeError) as error:
        raise LoadError(f"Cannot read {path} as the record of an attempt: {error}") from None
