"""Running batches of tactics on the worker's threads, and finding which tactic killed Lean."""

import math
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from prover3d.core.errors import LoadError
from prover3d.core.lean.channel import Channel
from prover3d.core.lean.protocol import RunTactics
from prover3d.core.lean.states import ROW, States
from prover3d.core.lean.types import Batch, Outcome, Status
from prover3d.core.lean.worker import Worker, WorkerDied

MAX_TACTIC_CHARS = 20_000
_HEARTBEATS_A_SECOND = 25_000
"""Roughly what Lean gets through, in the thousands that `maxHeartbeats` counts."""


@dataclass(eq=False)
class _Progress:
    batch: Batch
    left: deque[str]
    """The tactics that have no outcome yet."""
    outcomes: deque[Outcome] = field(default_factory=deque)
    """Those that have not been taken."""
    on: tuple[Worker, Channel] | None = None
    sent: int = 0
    """How many of `left` that thread has been given."""
    suspect: bool = False
    """Whether its next tactic was one of several that were running when Lean died. It runs again alone."""
    dropped: bool = False

    def add(self, outcome: Outcome) -> None:
        self.outcomes.append(outcome)
        self.left.popleft()
        self.suspect = False
        if outcome.closes:
            self.left.clear()

    @property
    def ready(self) -> bool:
        return bool(self.outcomes) or not (self.left or self.on)


class Batches:
    def __init__(self, states: States) -> None:
        self.repeatable = False
        """Whether heartbeats stand in for seconds."""
        self._states = states
        self._open: dict[Batch, _Progress] = {}
        self._fatal: dict[tuple[str, str], Outcome] = {}
        self._excused = False

    def start(self, batch: Batch) -> None:
        self._open[batch] = _Progress(batch, deque(batch.tactics))
        self._send()

    def wait(self, timeout: float, only: Batch | None = None) -> tuple[Batch, Outcome | None] | None:
        wanted = [self._open[only]] if only else [each for each in self._open.values() if not each.dropped]
        end = time.monotonic() + timeout
        while not (ready := next((each for each in wanted if each.ready), None)):
            self._send()
            if not any(each.ready for each in wanted) and not self._receive(end - time.monotonic()):
                return None
        if ready.outcomes:
            return ready.batch, ready.outcomes.popleft()
        del self._open[ready.batch]
        return ready.batch, None

    def drop(self, batch: Batch) -> None:
        if (progress := self._open.get(batch)) and not progress.dropped:
            progress.dropped, progress.suspect = True, False
            progress.left.clear()
            if progress.on:
                progress.on[1].call_off()
        self._forget_dropped()

    def drain(self, only: Batch | None = None) -> None:
        for progress in self._open.values():
            if progress.dropped and progress.on and only in (None, progress.batch):
                worker, channel = progress.on
                channel.cancel()
                with suppress(WorkerDied, LoadError):
                    while channel.busy or channel.lines:
                        worker.receive(channel)
                progress.on = None
        self._forget_dropped()

    def _forget_dropped(self) -> None:
        self._open = {batch: each for batch, each in self._open.items() if each.on or not each.dropped}

    def _send(self) -> None:
        """Give the free threads their work."""
        self._bury()
        suspects = [each for each in self._open.values() if each.suspect]
        for progress in suspects[:1] or self._open.values():
            while progress.left and not progress.on and (refusal := self._refusal(progress, 0)):
                progress.add(refusal)
            if progress.left and not progress.on:
                self._send_one(progress)

    def _send_one(self, progress: _Progress) -> None:
        batch, handle = progress.batch, self._states.handle(progress.batch.state)
        if handle is None:
            lost = "Lean could not get back to this goal after a restart."
            return progress.add(Outcome(progress.left[0], "error", 0, message=lost))
        worker, taken = self._states.worker, [each.on for each in self._open.values()]
        channel = next((channel for channel in worker.channels if (worker, channel) not in taken), None)
        if channel is None:
            return None
        most = 1 if progress.suspect else len(progress.left)
        progress.sent = next((at for at in range(1, most) if self._refusal(progress, at)), most)
        progress.on = worker, channel
        seconds, limit, time_slice = self._limits(batch)
        heartbeats = math.ceil(_HEARTBEATS_A_SECOND * max(seconds, 0.001))
        tactics = tuple(progress.left)[: progress.sent]
        request = RunTactics(handle, tactics, channel.next_job, heartbeats, batch.trusted, self._states.whole)
        with suppress(WorkerDied):  # The next wait finds it dead.
            worker.send(channel, request, limit, time_slice)
        return None

    def _limits(self, batch: Batch) -> tuple[float, Callable[[], float], float]:
        """The seconds to allow in heartbeats, and the limit and the time slice by the clock."""
        if self.repeatable:
            # The clock only stops what heartbeats cannot.
            return min(batch.limit(), batch.time_slice), lambda: 10 * batch.limit(), math.inf
        return 4 * batch.limit(), batch.limit, batch.time_slice

    def _refusal(self, progress: _Progress, at: int) -> Outcome | None:
        if len(tactic := progress.left[at]) > MAX_TACTIC_CHARS:
            too_long = f"It is over the limit of {MAX_TACTIC_CHARS} characters."
            return Outcome(tactic[:200], "refused", 0, message=too_long)
        return self._fatal.get((progress.batch.state.key, tactic))

    def _receive(self, timeout: float) -> bool:
        """False if nothing happened within the time."""
        running = {each.on[1]: each for each in self._open.values() if each.on}
        with suppress(WorkerDied):
            if running and not any(each.on[0].closed for each in running.values() if each.on):
                if (channel := self._states.worker.wait(running, timeout)) is None:
                    return False
                self._take_lines(running[channel])
        return True

    def _take_lines(self, progress: _Progress) -> None:
        while progress.on and progress.on[1].lines:
            worker, channel = progress.on
            if not (part := worker.receive(channel).part):
                progress.on = None
            elif not progress.dropped:
                progress.add(self._states.outcome(progress.batch.state, ROW.decode(part), worker))
                progress.sent -= 1
                self._excused = False

    def _bury(self) -> None:
        """Settle the batches of a Lean that has died. The tactics that were not to blame run again."""
        stranded = [each for each in self._open.values() if each.on and each.on[0].closed]
        running = []
        for progress in stranded:
            self._take_lines(progress)
            if progress.on and progress.sent and progress.left:
                running.append((progress, *progress.on))
            progress.on = None
        if not running:
            return
        worker = running[0][1]
        # A kill from outside says nothing about the tactics that happened to be running.
        if worker.killed and not self._excused:
            self._excused = True
            return
        alone = sum(channel.busy for channel in (worker.main, *worker.channels)) <= 1
        for progress, _, channel in running:
            if worker.overran is channel:
                self._blame(progress, "timeout", worker, channel)
            elif not worker.overran and (alone or progress.suspect):
                self._blame(progress, "crashed", worker, channel)
            elif not worker.overran:
                progress.suspect = True

    def _blame(self, progress: _Progress, status: Status, worker: Worker, channel: Channel) -> None:
        batch, tactic = progress.batch, progress.left[0]
        outcome = Outcome(tactic, status, max(0.0, worker.closed_at - channel.started), message=worker.death)
        # One that was stopped at a short limit may still finish within a longer one.
        if status == "crashed" or batch.time_slice >= self._states.host.settings.tactic_time:
            self._fatal[batch.state.key, tactic] = outcome
        progress.add(outcome)
        self._excused = False
