"""How a run tells of its progress."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from prover3d.core.settings import Settings
from prover3d.sessions.runs.folder import Row
from prover3d.sessions.runs.jobs import Job


@dataclass
class Cell:
    """One set of settings, with its own run folder. A plain run has one cell and a grid several."""

    name: str
    folder: Path
    settings: Settings
    total: int = 0
    statuses: Counter[str] = field(default_factory=Counter)
    """Of the attempts that are stored, those from before a resume too."""


class Watcher:
    """Override what is of interest. The coordinator calls it between jobs, so it must be quick."""

    def notice(self, text: str) -> None:
        """Something that the user should read."""

    def listed(self, done: int, total: int) -> None:
        """So many files have been searched for their problems."""

    def planned(self, cells: list[Cell]) -> None:
        """The attempts are about to start. The cells stay up to date from here on."""

    def began(self, runner: int, job: Job) -> None: ...

    def said(self, runner: int, text: str) -> None:
        """A runner is at a slow stage, such as an import."""

    def rested(self, runner: int) -> None: ...

    def stored(self, cell: Cell, row: Row) -> None: ...
