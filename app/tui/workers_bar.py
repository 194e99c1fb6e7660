"""What each worker is doing."""

import math

from prover3d.app.tui import labels
from prover3d.app.tui.lines import Line, fit, joined, tactic
from prover3d.app.tui.widgets import Bar
from prover3d.sessions.records.attempt import Assignment, Attempt

_NARROWEST_CELL = 26
_SCREEN_ROWS_FOR_ONE = 12


class WorkersBar(Bar):
    """A cell for each worker. Those that do not fit are counted in the last."""

    def __init__(self, workers: int) -> None:
        super().__init__()
        self._workers = workers
        self._busy: dict[int, Assignment] = {}

    def show(self, attempt: Attempt | None) -> None:
        self._workers = attempt.settings.workers if attempt else self._workers
        self._busy = attempt.busy if attempt else {}
        self.on_resize()

    def on_resize(self) -> None:
        width, height = self.app.size
        columns = max(1, min(self._workers, width // _NARROWEST_CELL))
        rows = max(1, min(math.ceil(self._workers / columns), height // _SCREEN_ROWS_FOR_ONE))
        shown = self._workers if self._workers <= rows * columns else rows * columns - 1
        cells = [_cell(worker, self._busy.get(worker)) for worker in range(shown)]
        if hidden := self._workers - shown:
            cells.append([(f"{hidden} more, {sum(worker >= shown for worker in self._busy)} busy", "muted")])
        cells = [fit(cell, (width + 1) // columns - 3) for cell in cells]
        self.styles.height = rows
        self.set_lines(
            *([(" ", ""), *joined(cells[at : at + columns])] for at in range(0, len(cells), columns))
        )


def _cell(worker: int, work: Assignment | None) -> Line:
    name = (f"worker {worker + 1} ", "muted")
    if work is None:
        return [name, ("idle", "muted")]
    doing = tactic(work.tactics[0]) if work.tactics else [("rule ", "muted"), (work.rule or "", "name")]
    return [name, labels.SIGNS["running"], (f" #{work.goal.id} ", "muted"), *doing]
