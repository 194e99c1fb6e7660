"""Saving the explorer's attempts as they go, and finding an earlier one at the same goal."""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from prover3d.core.lean.types import Hole
from prover3d.core.search.events import Event, Finished, Ran
from prover3d.sessions.records import RecordWriter, saved

Place = tuple[str | None, tuple[str, ...]]
"""A theorem and the goals at a hole. Unlike a line number, it outlasts an edit elsewhere."""


def place(hole: Hole, goals: Sequence[str]) -> Place:
    return hole.theorem, tuple(goals)


class Autosave:
    """One record is open at a time. Any thread may close it. A disk that fails stops only the saving."""

    def __init__(self, warn: Callable[[str], None]) -> None:
        self.earlier: dict[Place, Path] = {}
        self.path = Path()
        self._warn = warn
        self._lock = threading.RLock()
        self._writer: RecordWriter | None = None
        self._place: Place | None = None
        self._worthwhile = False

    def begin(self, hole: Hole) -> None:
        with self._lock:
            self.close()
            self.path, self._place, self._worthwhile = saved.new_record(hole), None, False
            try:
                self._writer = RecordWriter(self.path, live=True)
                saved.prune()
            except OSError as error:
                self._give_up(error)

    def ready(self, at: Place) -> None:
        """Earlier steps are restored. The record is kept if any step follows."""
        self._place = at

    def write(self, event: Event) -> None:
        with self._lock:
            if self._writer is None:
                return
            if self._place and isinstance(event, Ran):
                self.earlier[self._place], self._worthwhile = self.path, True
            try:
                self._writer(event)
                if isinstance(event, Finished):
                    saved.note_result(self.path, event.result)
            except OSError as error:
                self._give_up(error)

    def close(self) -> None:
        with self._lock, suppress(OSError):
            writer, self._writer = self._writer, None
            if writer:
                writer.close()
                if not self._worthwhile:
                    saved.discard(self.path)

    def _give_up(self, error: OSError) -> None:
        self.close()
        self._warn(f"This attempt is not being saved. Cannot write {self.path}: {error.strerror}.")
