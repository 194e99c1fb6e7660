"""The attempts that the explorer saves as it goes: where they lie, listing them and pruning them."""

import re
import secrets
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import msgspec

from prover3d.core.errors import LoadError
from prover3d.core.lean.types import Hole
from prover3d.core.paths import data_dir
from prover3d.core.search.events import Result, Started
from prover3d.sessions.records.file import SUFFIX, read_record

LIMIT = 200 * 2**20
"""Bytes of automatic records that pruning leaves."""

# Beside a record lie its result, so that listing reads little, and a mark if the user keeps it.
_RESULT, _KEEP = ".result", ".keep"


@dataclass(frozen=True)
class Saved:
    path: Path
    changed: datetime
    hole: Hole
    result: Result | None
    """None if it is still open, or was cut short."""
    kept: bool


def folder() -> Path:
    return data_dir() / "attempts"


def new_record(hole: Hole) -> Path:
    name = re.sub(r"\W+", "_", hole.theorem or Path(hole.file).stem, flags=re.ASCII)[:60]
    return folder() / f"{datetime.now():%Y%m%d-%H%M%S}-{name}-{secrets.token_hex(3)}{SUFFIX}"


def note_result(record: Path, result: Result) -> None:
    _beside(record, _RESULT).write_bytes(msgspec.json.encode(result))


def is_kept(record: Path) -> bool:
    return _beside(record, _KEEP).exists()


def toggle_kept(record: Path) -> bool:
    """Exempt a record from pruning, or give it back. Returns whether it is now kept."""
    if is_kept(record):
        _beside(record, _KEEP).unlink()
        return False
    _beside(record, _KEEP).touch()
    return True


def discard(record: Path) -> None:
    """Delete a record, unless the user keeps it."""
    if not is_kept(record):
        record.unlink(missing_ok=True)
        _beside(record, _RESULT).unlink(missing_ok=True)


def list_saved() -> list[Saved]:
    """Every readable attempt, the latest first."""
    found = []
    for changed, _, record in _records():
        with suppress(LoadError):
            started = next(read_record(record), None)
            if isinstance(started, Started):
                when = datetime.fromtimestamp(changed)
                found.append(Saved(record, when, started.hole, _result(record), is_kept(record)))
    return found


def prune(limit: int = LIMIT) -> None:
    """Delete the oldest automatic records until the rest fit. The latest always stays."""
    total = 0
    for rank, (_, size, record) in enumerate(entry for entry in _records() if not is_kept(entry[2])):
        total += size
        if rank and total > limit:
            discard(record)


def _records() -> list[tuple[float, int, Path]]:
    found = []
    for record in folder().glob(f"*{SUFFIX}"):
        with suppress(FileNotFoundError):  # Another explorer may be pruning.
            stat = record.stat()
            found.append((stat.st_mtime, stat.st_size, record))
    return sorted(found, reverse=True)


def _result(record: Path) -> Result | None:
    try:
        return msgspec.json.decode(_beside(record, _RESULT).read_bytes(), type=Result)
    except (OSError, msgspec.DecodeError):
        return None


def _beside(record: Path, suffix: str) -> Path:
    return record.with_name(record.name.removesuffix(SUFFIX) + suffix)
