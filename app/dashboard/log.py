"""Progress as plain lines on standard error, which read well in a log file."""

import time
from collections import Counter
from datetime import timedelta

from prover3d.app.console import notice
from prover3d.app.text import count
from prover3d.sessions.runs.folder import Row
from prover3d.sessions.runs.watch import Cell, Watcher

_QUIET = 10.0


class Tally(Watcher):
    """The figures that both kinds of progress show."""

    def __init__(self) -> None:
        self.cells: list[Cell] = []
        self._began = time.monotonic()
        self._resumed_at = 0

    def planned(self, cells: list[Cell]) -> None:
        self.cells, self._began = cells, time.monotonic()
        self._resumed_at = self.statuses.total()
        folder = cells[0].folder.parent if cells[0].name else cells[0].folder
        stored = f", {self._resumed_at} of them already stored" if self._resumed_at else ""
        self.notice(f"Run in {folder}: {count(self.total, 'attempt')}{stored}")

    @property
    def total(self) -> int:
        return sum(cell.total for cell in self.cells)

    @property
    def statuses(self) -> Counter[str]:
        return sum((cell.statuses.copy() for cell in self.cells), Counter())

    def summary(self) -> str:
        statuses = self.statuses
        done = statuses.total()
        parts = [f"{done:>{len(str(self.total))}}/{self.total} done", f"{statuses['proved']} proved"]
        if errors := statuses["error"]:
            parts.append(count(errors, "error"))
        if done > self._resumed_at:
            left = (time.monotonic() - self._began) / (done - self._resumed_at) * (self.total - done)
            parts.append(f"{timedelta(seconds=round(left))} left")
        return ", ".join(parts)


def describe(cell: Cell, row: Row) -> str:
    """All of an attempt but its status, on one line unless it is an error."""
    place = f"{row.file}:{row.line}"
    name = " ".join(
        filter(None, [row.theorem or place, cell.name, f"#{row.attempt + 1}" if row.attempt else ""])
    )
    if row.status != "error":
        return f"{name} ({row.seconds:.1f} s)"
    return f"{name} at {place}: {row.reason}" if row.theorem else f"{name}: {row.reason}"


class Log(Tally):
    def __init__(self) -> None:
        super().__init__()
        self._spoke = -_QUIET
        self._heard: set[str] = set()

    def notice(self, text: str) -> None:
        self._spoke = time.monotonic()
        notice(text)

    def listed(self, done: int, total: int) -> None:
        if time.monotonic() - self._spoke > _QUIET:
            self.notice(f"Finding what to prove: {done}/{total} files")

    def said(self, runner: int, text: str) -> None:
        # Once results come, they show that the run is alive.
        if text not in self._heard and self.statuses.total() == self._resumed_at:
            self._heard.add(text)
            self.notice(text)

    def stored(self, cell: Cell, row: Row) -> None:
        self.notice(f"[{self.summary()}] {row.status} {describe(cell, row)}")
