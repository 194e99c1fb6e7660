"""The text of a Lean file, and positions in it."""

import bisect
import itertools
from collections.abc import Mapping
from pathlib import Path

from prover3d.core.errors import LoadError
from prover3d.core.lean.types import Hole

MAX_FILE_BYTES = 16 << 20


def read_source(path: Path) -> str:
    """The file as it is on disk, line ends included."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise LoadError(f"{path} is over the limit of {MAX_FILE_BYTES >> 20} MiB. Split it into modules.")
        text = data.decode()
    except OSError as error:
        raise LoadError(f"Cannot read {path}: {error.strerror}. Give the path of a Lean file.") from None
    except UnicodeDecodeError:
        raise LoadError(f"{path} is not UTF-8, which Lean requires. Save it as UTF-8.") from None
    if text.startswith("\ufeff"):
        raise LoadError(
            f"{path} starts with a byte-order mark, which Lean refuses. Save it as UTF-8 without one."
        )
    return text


def fill(text: str, proofs: Mapping[Hole, str]) -> str:
    """Put each proof in its hole's place. A proof takes the line ends of the line that it starts on."""
    # Only a line feed ends a line for Lean, and a carriage return before it moves no column.
    lines = text.split("\n")
    starts = [0, *itertools.accumulate(len(line) + 1 for line in lines)]
    pieces, done = [], 0
    for hole in sorted(proofs, key=lambda hole: (hole.line, hole.column)):
        ending = "\r\n" if lines[min(hole.line, len(lines) - 1) - 1].endswith("\r") else "\n"
        pieces += [text[done : starts[hole.line - 1] + hole.column], proofs[hole].replace("\n", ending)]
        done = starts[hole.end_line - 1] + hole.end_column
    return "".join(pieces) + text[done:]


class Positions:
    """Between Lean's byte offsets and lines (from 1) with columns (code points from 0)."""

    def __init__(self, text: str) -> None:
        self.data = text.encode()
        self._lines = self.data.split(b"\n")
        self._starts = [0, *itertools.accumulate(len(line) + 1 for line in self._lines)]

    @property
    def lines(self) -> int:
        return len(self._lines)

    def place(self, offset: int) -> tuple[int, int]:
        line = bisect.bisect_right(self._starts, offset)
        return line, len(self.data[self._starts[line - 1] : offset].decode())

    def offset(self, line: int, column: int | None = None) -> int:
        """No `column` means the end of the line."""
        return self._starts[line - 1] + len(self._lines[line - 1].decode()[:column].encode())

    def span(self, hole: Hole) -> tuple[int, int]:
        return self.offset(hole.line, hole.column), self.offset(hole.end_line, hole.end_column)
