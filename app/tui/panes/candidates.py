"""Every candidate at the selected goal: what was predicted, its chance in the draw, and what happened."""

import math
from collections.abc import Callable
from typing import ClassVar

from textual import events
from textual.binding import BindingType

from prover3d.app.tui import keys, labels
from prover3d.app.tui.lines import Line, fit, tactic
from prover3d.app.tui.widgets import Rows
from prover3d.sessions.records.attempt import Attempt, GoalView, succeeded

_UNKNOWN = "–"


def _by_pick(goal: GoalView, index: int) -> tuple[float, ...]:
    rank = 0 if index in goal.picked else 1 if index in goal.results else 2
    return rank, -(goal.chance(index) or 0)


def _by_result(goal: GoalView, index: int) -> tuple[float, ...]:
    step = goal.results.get(index)
    return (not succeeded(step), len(step.children), step.seconds) if step else (math.inf,)


# heading: (width, sort key with the best first)
_COLUMNS: dict[str, tuple[int, Callable[[GoalView, int], tuple[float, ...] | tuple[str]]]] = {
    "tactic": (0, lambda goal, i: (goal.candidates[i].tactic,)),
    "logp": (6, lambda goal, i: (-goal.candidates[i].logp,)),
    "~err": (6, lambda goal, i: (goal.predicted.error[i] if goal.predicted else 0,)),
    "~time": (7, lambda goal, i: (goal.predicted.seconds[i] if goal.predicted else 0,)),
    "P(pick)": (11, _by_pick),
    "result": (19, _by_result),
}


class CandidatesPane(Rows):
    TITLE = "Candidates"
    HEADING = 1
    BINDINGS: ClassVar[list[BindingType]] = [*keys.CANDIDATES]

    def __init__(self) -> None:
        super().__init__()
        self.goal: GoalView | None = None
        self.order: list[int] = []
        self.column = "P(pick)"
        self.held = False
        """Whether the user has put the cursor somewhere. The rows then keep their order."""
        self.absence = ""
        self._queues: list[tuple[str, ...]] = []
        self._sorted: object = None
        self._drawn: object = None

    @property
    def candidate(self) -> int | None:
        return self.order[self.cursor] if self.order else None

    def show_goal(self, attempt: Attempt | None, goal: GoalView | None) -> None:
        if goal is not self.goal:
            self.goal, self.held = goal, False
        self._queues = attempt.queues(goal) if attempt and goal else []
        state = goal and (goal, goal.draws, len(goal.candidates), goal.predicted is None)
        if state != self._sorted and not (self.held and self.order):
            self._sorted = state
            self._sort()
        elif goal and len(goal.candidates) > self.length:  # A slow rule's go below the rows that are held.
            self.order += range(self.length, len(goal.candidates))
            self.set_rows(len(self.order), self.cursor)
        drawn = state, goal and (len(goal.results), goal.predicted), self._queues, self.absence
        if drawn != self._drawn:
            self._drawn = drawn
            self.repaint()
        note = ""
        if attempt and goal and goal.candidates:
            picked = f"{len(goal.picked)} picked ● by {attempt.settings.filter}"
            note = f"{len(goal.candidates)} proposed, {picked}, {len(goal.results)} run"
        self.set_note(note)

    def moved(self) -> None:
        self.held = True

    def find(self, wanted: str) -> bool:
        for ahead in range(1, self.length + 1):
            place = (self.cursor + ahead) % self.length
            if self.goal and wanted in self.goal.candidates[self.order[place]].tactic:
                self.action_move(place - self.cursor)
                return True
        return False

    def action_sort(self, by: int) -> None:
        names = list(_COLUMNS)
        self._sort_by(names[(names.index(self.column) + by) % len(names)])

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if (offset := event.get_content_offset(self)) and offset.y == 0:
            edge = self.room
            for name, (size, _) in reversed(_COLUMNS.items()):
                edge -= size
                if offset.x >= edge or not size:
                    return self._sort_by(name)

    def _sort_by(self, column: str) -> None:
        self.column, self.held = column, False
        self._sort()
        self.post_message(self.Moved())

    def _sort(self) -> None:
        goal, key = self.goal, _COLUMNS[self.column][1]
        self.order = sorted(range(len(goal.candidates)), key=lambda i: key(goal, i)) if goal else []
        self.set_rows(len(self.order), 0)
        self.reveal()

    def when_empty(self) -> str:
        return self.absence

    def heading(self, room: int) -> Line:
        line: Line = []
        for name, (size, _) in _COLUMNS.items():
            text = f"▾{name}" if name == self.column else f" {name}"
            text = f" {text}".ljust(size or _tactic_room(room) + 2) if size in (0, 19) else text.rjust(size)
            line.append((text, "main bold" if name == self.column else "muted"))
        return line

    def row(self, index: int, room: int) -> Line:
        assert self.goal
        goal, index = self.goal, self.order[index]
        candidate, predicted = goal.candidates[index], goal.predicted
        picked = index in goal.picked
        error = predicted.error[index] if predicted else None
        return [
            ("● ", "main") if picked else ("○ " if index in goal.picked_before else "  ", "muted"),
            *fit(tactic(candidate.tactic), _tactic_room(room)),
            (f"{max(candidate.logp, -99.9):6.1f}", "muted"),
            (f"{_UNKNOWN:>6}", "muted") if error is None else (f"{error:6.0%}", "muted" * (error >= 0.5)),
            (f"{labels.duration(predicted.seconds[index]) if predicted else _UNKNOWN:>7}", "muted"),
            *_chance(goal.chance(index), picked, past=index in goal.results),
            ("  ", ""),
            *self._result(goal, index),
        ]

    def _result(self, goal: GoalView, index: int) -> Line:
        if step := goal.results.get(index):
            text, role = labels.outcome(step)
            return [(f"{text:<11}", role), (f"{labels.duration(step.seconds):>5}", "muted")]
        text = goal.candidates[index].tactic
        for queue in self._queues:
            if text in queue:
                return [labels.status("running") if text == queue[0] else ("  queued", "muted")]
        return []


def _tactic_room(room: int) -> int:
    return max(8, room - 2 - sum(size for size, _ in _COLUMNS.values()))


def _chance(chance: float | None, picked: bool, *, past: bool) -> Line:
    if chance is None:
        return [(f"{_UNKNOWN:>11}", "muted")]
    whole, half = divmod(round(max(0, min(chance, 1)) * 10), 2)
    bar = ("━" * whole + "╸" * half, "muted" if past and not picked else "main")
    return [(" ", ""), bar, ("─" * (5 - whole - half), "line"), (f"{chance:5.2f}", "" if picked else "muted")]
