"""The live dashboard: each cell's progress, what each runner is doing, and the latest results."""

import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console, Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.rule import Rule
from rich.table import Table
from rich.text import Text

from prover3d.app.dashboard.log import Log, Tally, describe
from prover3d.app.text import visible
from prover3d.sessions.runs.folder import Row
from prover3d.sessions.runs.jobs import AttemptJob, Job
from prover3d.sessions.runs.watch import Cell, Watcher

_STYLES = {"proved": "green", "conditional": "yellow", "failed": "dim", "error": "red"}


@contextmanager
def watch(headless: bool) -> Iterator[Watcher]:
    """The dashboard if it is wanted and there is a terminal for it, or else a log."""
    console = Console(stderr=True)
    if headless or not console.is_interactive:
        yield Log()
        return
    dashboard = Dashboard(console)
    with Live(dashboard, console=console, transient=True, vertical_overflow="crop"):
        yield dashboard


class Dashboard(Tally):
    """Rich draws it on a thread of its own, so drawing works on copies of what changes."""

    def __init__(self, console: Console) -> None:
        super().__init__()
        self._console = console
        self._stage = "Starting"
        self._runners: dict[int, tuple[str, float]] = {}
        self._latest: deque[Text] = deque(maxlen=12)

    def notice(self, text: str) -> None:
        self._console.print(Text(visible(text)), soft_wrap=True)

    def listed(self, done: int, total: int) -> None:
        self._stage = f"Finding what to prove: {done}/{total} files"

    def began(self, runner: int, job: Job) -> None:
        doing = f"Reading {job.source.file}"
        if isinstance(job, AttemptJob):
            doing = f"{job.problem.label} {self.cells[job.cell].name}"
        self._runners[runner] = doing, time.monotonic()

    def said(self, runner: int, text: str) -> None:
        doing, since = self._runners[runner]
        self._runners[runner] = f"{doing.partition(' — ')[0]} — {text}", since

    def rested(self, runner: int) -> None:
        del self._runners[runner]

    def stored(self, cell: Cell, row: Row) -> None:
        if row.status == "error":
            self.notice(f"error {describe(cell, row)}")
        self._latest.appendleft(_line(f"{row.status:>11}", _STYLES[row.status], describe(cell, row)))

    def __rich__(self) -> Group:
        if not self.cells:
            return Group(Text(self._stage, "bold"), *self._doing(self._console.height - 2))
        room = max(self._console.height - len(self.cells) - 5, 2)
        doing = self._doing(room // 2)
        latest = list(self._latest)[: room - len(doing)]
        return Group(
            Text(self.summary(), "bold"),
            self._bars(),
            Rule("Running", align="left", style="dim"),
            *doing,
            Rule("Latest (Ctrl-C stops, and the same command resumes)", align="left", style="dim"),
            *latest,
        )

    def _bars(self) -> Table:
        table = Table.grid(padding=(0, 2), expand=True)
        table.add_column()
        table.add_column(ratio=1)
        table.add_column(justify="right")
        table.add_column(justify="right")
        for cell in self.cells:
            done, proved = cell.statuses.total(), cell.statuses["proved"]
            share = f"{proved} proved ({proved / done:4.0%})" if done else ""
            bar = ProgressBar(cell.total, done, complete_style="cyan")
            table.add_row(cell.name or cell.settings.filter, bar, f"{done}/{cell.total}", share)
        return table

    def _doing(self, room: int) -> list[Text]:
        runners = sorted(self._runners.copy().items())
        lines = [_line(f"{time.monotonic() - since:9.0f} s", "cyan", doing) for _, (doing, since) in runners]
        if len(lines) > room:
            lines[room - 1 :] = [_line(" " * 11, "", f"and {len(lines) - room + 1} more")]
        return lines


def _line(mark: str, style: str, text: str) -> Text:
    return Text.assemble(
        (mark, style), "  ", visible(text).partition("\n")[0], no_wrap=True, overflow="ellipsis"
    )
