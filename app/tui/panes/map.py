"""The candidates' embeddings in two dimensions, so that the diversity of a draw can be seen."""

from itertools import groupby

from prover3d.app.tui.lines import Line, Span, flat
from prover3d.app.tui.selection import Selection
from prover3d.app.tui.widgets import Pane
from prover3d.sessions.records.attempt import GoalView, succeeded

_LABEL = 18


class MapPane(Pane):
    TITLE = "Map"

    def __init__(self) -> None:
        super().__init__()
        self.lines: list[Line] = []
        self._selection: Selection | None = None

    def show(self, selection: Selection) -> None:
        self._selection = selection
        goal, predicted = selection.goal, selection.goal.predicted
        if predicted is None or not goal.candidates:
            why = "this filter uses no model" if goal.candidates else "there are no candidates"
            self.set_note("")
            return self.set_lines([[(f" No embeddings: {why}.", "muted")]])
        from prover3d.app.tui.projection import plane

        points, share = plane(predicted.embeddings, len(goal.candidates))
        self.set_lines(_plot(goal, points, selection.candidate, self.room, self.size.height))
        self.set_note(f"● picked  ◆ cursor  {share:.0%} of variance")

    def set_lines(self, lines: list[Line]) -> None:
        if lines != self.lines:
            self.lines = lines
            self.repaint()

    def clear(self) -> None:
        self._selection = None
        self.set_lines([])
        self.set_note("")

    def on_resize(self) -> None:
        if self._selection:
            self.show(self._selection)

    def line(self, y: int, room: int) -> Line:
        return self.lines[y] if y < len(self.lines) else []


def _dot(goal: GoalView, index: int, cursor: int | None) -> tuple[int, Span]:
    """A candidate's mark, after its rank: where several share a cell, the highest shows."""
    if index == cursor:
        return 3, ("◆", "warn bold")
    if index in goal.picked:
        return 2, ("●", "main")
    if step := goal.results.get(index):
        return 1, ("+", "good") if succeeded(step) else ("×", "bad")
    return 0, ("·", "muted")


def _plot(
    goal: GoalView, points: list[list[float]], cursor: int | None, width: int, height: int
) -> list[Line]:
    if width < 4 or height < 1:
        return []
    blank: Span = (" ", "")
    grid = [[blank] * width for _ in range(height)]
    cells = [(1 + round(x * (width - 3)), round((1 - y) * (height - 1))) for x, y in points]
    dots = sorted((*_dot(goal, index, cursor), index) for index in range(len(points)))
    for _, mark, index in dots:
        grid[cells[index][1]][cells[index][0]] = mark
    for rank, mark, index in reversed(dots):
        x, y = cells[index]
        if rank >= 2 and grid[y][x] is mark:
            _label(grid[y], x, flat(goal.candidates[index].tactic), "warn" if rank == 3 else "")
    return [
        [("".join(text for text, _ in run), role) for role, run in groupby(row, key=lambda cell: cell[1])]
        for row in grid
    ]


def _label(row: list[Span], x: int, text: str, role: str) -> None:
    """Name a dot on whichever side has more room. No other dot is covered."""
    free = [cell == (" ", "") for cell in row]
    right = [*free[x + 1 :], False].index(False) - 2
    left = [*reversed(free[:x]), False].index(False) - 2
    room = min(_LABEL, max(left, right))
    if room >= min(5, len(text)):
        text = text if len(text) <= room else text[: room - 1] + "…"
        start = x + 2 if right >= len(text) else x - 1 - len(text)
        row[start : start + len(text)] = [(letter, f"{role} ") for letter in text]
