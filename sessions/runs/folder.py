"""A run on disk: `manifest.json`, `results.jsonl` and `records/`.

An attempt is done once its line is in `results.jsonl`. Its record is in place before that, and every
other file is replaced whole, so a crash at any moment leaves at most a torn last line.
"""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from prover3d.core.atomic import LEFTOVERS, write_whole
from prover3d.core.errors import LoadError, Prover3DError
from prover3d.core.search.events import Result
from prover3d.sessions.records import SUFFIX
from prover3d.sessions.runs.manifest import VERSION, Manifest
from prover3d.sessions.runs.measures import Measures

MANIFEST = "manifest.json"
RESULTS = "results.jsonl"


class Row(Result, frozen=True, kw_only=True):
    """A line of `results.jsonl`."""

    attempt: int = 0
    """Counted from 0 for each problem."""
    record: str | None = None
    """Relative to the folder. None if the search never started."""
    problem: int = 0
    """Its index in `Manifest.problems`."""
    seed: int = 0
    load_seconds: float = 0.0
    """What the attempt took beside its search and restarts: loading, and reaching the hole."""
    measures: Measures = Measures()


class _Version(msgspec.Struct):
    version: int


_ROW = msgspec.json.Decoder(Row)


def read_results(folder: Path) -> list[Row]:
    """The finished attempts, in the order in which they ended. The run may still be going on."""
    return list(stream_results(folder))


def stream_results(folder: Path) -> Iterator[Row]:
    file = folder / RESULTS
    try:
        with file.open("rb") as lines:
            for number, line in enumerate(lines, 1):
                try:
                    yield _ROW.decode(line)
                except ValueError as error:
                    if line.endswith(b"\n") and line.strip():
                        raise LoadError(f"{file}:{number} is damaged ({error}). Delete that line.") from None
    except OSError as error:
        raise LoadError(f"{folder} is not the folder of a run: {RESULTS}: {error.strerror}.") from None


def check_row(folder: Path, row: Row, problems: int, attempts: int) -> None:
    if not (0 <= row.problem < problems and 0 <= row.attempt < attempts):
        raise LoadError(
            f"{folder / RESULTS} has a line of another run, for {row.file}:{row.line}. Delete it."
        )


def read_manifest(folder: Path) -> Manifest:
    file = folder / MANIFEST
    try:
        data = file.read_bytes()
        if msgspec.json.decode(data, type=_Version).version > VERSION:
            raise LoadError(f"{folder} was made by a newer prover3d. Upgrade to open it.")
        return msgspec.json.decode(data, type=Manifest)
    except (OSError, ValueError) as error:
        raise LoadError(f"Cannot read {file} as the manifest of a run: {error}") from None


def find_runs(folder: Path) -> list[Path]:
    """The folder itself if it is a run, or else the cells of the grid in it."""
    if (folder / MANIFEST).is_file():
        return [folder]
    runs = sorted(file.parent for file in folder.glob(f"*/{MANIFEST}"))
    if not runs:
        raise LoadError(f"{folder} holds no run. Give a folder that 'prover3d batch' made.")
    return runs


def begun(folder: Path) -> Manifest | None:
    """The manifest of the run in the folder, unless that has no result to lose."""
    if (folder / RESULTS).is_file() and (folder / RESULTS).stat().st_size:
        return read_manifest(folder)
    if (folder / MANIFEST).exists():
        read_manifest(folder)  # Another program's file of that name must not be replaced.
    return None


def prepare(folder: Path, manifest: Manifest) -> None:
    """Make a claimed folder ready for `append`."""
    with _writing(folder):
        (folder / "records").mkdir(exist_ok=True)
        for part in [*folder.glob(LEFTOVERS), *folder.glob(f"records/{LEFTOVERS}")]:
            part.unlink()
        with (folder / RESULTS).open("a+b") as results:
            results.seek(0)
            last = b""
            for line in results:
                last = line
            if last and not last.endswith(b"\n"):
                try:
                    _ROW.decode(last)
                    results.write(b"\n")
                except ValueError:
                    results.truncate(results.tell() - len(last))
        write_whole(folder / MANIFEST, msgspec.json.format(msgspec.json.encode(manifest), indent=1) + b"\n")


def append(folder: Path, row: Row, record: bytes | None) -> Row:
    """Store an attempt for good, and return its row as stored."""
    with _writing(folder):
        if record is not None:
            name = re.sub(r"[^A-Za-z0-9_.]+", "_", row.theorem or "hole")[-80:]
            path = f"records/{row.problem:05}-{name}-{row.attempt}{SUFFIX}"
            write_whole(folder / path, record)
            row = msgspec.structs.replace(row, record=path)
        with (folder / RESULTS).open("ab") as results:
            results.write(msgspec.json.encode(row) + b"\n")
            results.flush()
            os.fsync(results.fileno())
    return row


@contextmanager
def _writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Prover3DError(
            f"Cannot write in {folder}: {error.strerror}. Mend that, and the same command goes on from here."
        ) from None
