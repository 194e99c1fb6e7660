"""The search's clock, and what it has spent."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from prover3d.core.lean.types import GRACE, Outcome, TacticRunner
from prover3d.core.search.candidates import FIRST_SLICE
from prover3d.core.settings import Settings

MAX_RESTARTS = 10


class Budget:
    def __init__(self, runner: TacticRunner, settings: Settings) -> None:
        self.settings = settings
        self.tactics = self.candidates = 0
        self.seconds = dict.fromkeys(("generate", "filter", "tactic", "check"), 0.0)
        self._runner = runner
        self._worked = 0.0
        self._since: float | None = None

    @property
    def restart_seconds(self) -> float:
        return sum(restart.seconds for restart in self._runner.restarts)

    @property
    def elapsed(self) -> float:
        """The clock runs only while the engine works, and not while Lean is started again."""
        running = 0.0 if self._since is None else time.monotonic() - self._since
        return max(0.0, self._worked + running - self.restart_seconds)

    @property
    def remaining(self) -> float:
        return self.settings.time - self.elapsed

    @property
    def repeats(self) -> bool:
        """Whether it is counted in tactics, so that a run must repeat.

        No clock may then steer the search. Nor is a job called off, as how far it got shows in Lean's caches.
        """
        return self.settings.max_tactics is not None

    @contextmanager
    def running(self) -> Iterator[None]:
        self._since = start = time.monotonic()
        try:
            yield
        finally:
            self._worked, self._since = self._worked + time.monotonic() - start, None

    def charge(self, kind: str, start: float) -> float:
        """Count the seconds since `start` as spent on this kind of work, and return them."""
        self.seconds[kind] += (seconds := self.elapsed - start)
        return seconds

    def cut_short(self, outcome: Outcome, time_slice: float = 0.0) -> bool:
        """Whether a tactic was stopped before it had had its full time."""
        return outcome.status == "timeout" and max(time_slice, outcome.seconds) < self.settings.tactic_time

    def tactic_limit(self, time_slice: float, *, others_wait: bool) -> float:
        """One that does not heed its first short limit must still leave the others half of the time."""
        left = self.remaining
        if time_slice == FIRST_SLICE and others_wait:
            left = min(left, max(time_slice, left / 2 - GRACE))
        return min(self.settings.tactic_time, left)

    def spent(self) -> str | None:
        """Which limit has been reached, with the option that raises it."""
        if self.remaining <= 0:
            return f"out of time after {self.settings.time:g} s; --time gives more"
        if self.settings.max_tactics and self.tactics >= self.settings.max_tactics:
            return f"ran {self.settings.max_tactics} tactics; --max-tactics allows more"
        if len(self._runner.restarts) >= MAX_RESTARTS:
            return f"Lean had to be restarted {MAX_RESTARTS} times. {self._runner.restarts[-1].reason}"
        return None
