import io
from pathlib import Path

import pytest
from rich.console import Console

from prover3d.app.dashboard.live import Dashboard
from prover3d.core.settings import Settings
from prover3d.sessions.runs.jobs import AttemptJob, Source
from prover3d.sessions.runs.manifest import Problem
from prover3d.sessions.runs.watch import Cell


@pytest.mark.parametrize(("width", "height"), [(80, 24), (200, 50)])
def test_the_dashboard_fits_the_screen_and_shows_names_as_written(width, height):
    console = Console(file=io.StringIO(), width=width, height=height)
    dashboard, cell = Dashboard(console), Cell("", Path("run"), Settings(), total=100)
    dashboard.planned([cell])
    problem = Problem("A.lean", 1, "«xs[/i]\x1b[2J»" + "x" * 300, "")
    job = AttemptJob(Source("A.lean", ""), {0: problem}, 0, 0, Settings())
    for runner in range(64):
        dashboard.began(runner, job)
        cell.statuses["error"] += 1
        dashboard.stored(cell, job.failure(0, "two\nlines"))
    with console.capture() as capture:
        console.print(dashboard)
    screen = capture.get()
    assert len(screen.splitlines()) <= height and "64/100 done, 0 proved, 64 errors" in screen
    assert "«xs[/i]\\x1b[2J»" in screen and "\x1b" not in screen and "more" in screen
