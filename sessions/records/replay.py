"""Stepping forwards and backwards through a record. It needs no Lean and no model."""

from pathlib import Path

from prover3d.core.errors import LoadError
from prover3d.core.search.events import Deriving, Drawn, Event, NodeAdded, Proposed, Ran, Running, Started
from prover3d.sessions.records.attempt import Attempt
from prover3d.sessions.records.file import read_record


class Replay:
    """A record, at one of its steps. Step 0 is the bare goal; then draws and their runs take turns."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.events = list(read_record(path))
        started = self.events[0] if self.events else None
        if not isinstance(started, Started) or not any(isinstance(e, NodeAdded) for e in self.events):
            raise LoadError(f"{path} holds no attempt: it ended before the goal was ready.")
        self._started = started
        self._stops = _stops(self.events)
        self.last = self.position = len(self._stops) - 1
        try:
            self.attempt = Attempt(started, self.events[1:])
        except LookupError:
            raise LoadError(f"{path} is damaged: it speaks of a goal or a candidate that it lacks.") from None

    def seek(self, position: int) -> None:
        position = max(0, min(position, self.last))
        done = self._stops[self.position]
        if position < self.position:
            self.attempt, done = Attempt(self._started), 1
        for index in range(done, self._stops[position]):
            event = self.events[index]
            self.attempt.apply(event)
            if isinstance(event, Drawn):
                self.attempt.active = self.attempt.goals[event.node]
        self.position = position


def _stops(events: list[Event]) -> list[int]:
    """For each step, how many events have happened."""
    stops = []
    drawing = False
    for index, event in enumerate(events):
        if isinstance(event, Running | Deriving) or (isinstance(event, Proposed | Drawn) and not drawing):
            stops.append(index)
        if isinstance(event, Proposed | Drawn | Running | Deriving | Ran):
            drawing = isinstance(event, Proposed)
    return [*stops, len(events)]
