"""The pipes to one of the worker's threads, and the clock of the job that it is on."""

import contextlib
import math
import os
import time
from collections import deque
from collections.abc import Callable
from typing import IO, Any

import msgspec

from prover3d.core.lean.protocol import CheckScript, Line, Request, RunTactics
from prover3d.core.lean.types import GRACE

_LINE = msgspec.json.Decoder(Line)


class Channel:
    """It serves one request at a time. Each tactic and each check is a job, with a number to cancel it by."""

    def __init__(self, thread: int, control: IO[bytes]) -> None:
        self._thread, self._control = thread, control
        requests, replies = os.pipe(), os.pipe()
        self.far_ends = requests[0], replies[1]
        self._requests = os.fdopen(requests[1], "wb")
        self.replies = os.fdopen(replies[0], "rb", buffering=0)
        os.set_blocking(replies[0], False)
        self._buffer = bytearray()
        self.lines: deque[Line] = deque()
        """Those that have come, and have not been taken."""
        self.busy = False
        """Whether the request's last line is still to come."""
        self.next_job = 1
        self.started = 0.0
        """When the job that is running began."""
        self.cancel_at = math.inf
        self._job = 0
        self._limit: Callable[[], float] = lambda: math.inf
        self._time_slice = self._deadline = self._cancelled_at = math.inf

    @property
    def cancelled(self) -> bool:
        """Whether `cancel` was called during the latest request."""
        return self._cancelled_at < math.inf

    def send(self, request: Request[Any], limit: Callable[[], float], time_slice: float) -> None:
        self._limit, self._time_slice, self._cancelled_at = limit, time_slice, math.inf
        self._job = self.next_job
        self.next_job += (
            len(request.tactics) if isinstance(request, RunTactics) else isinstance(request, CheckScript)
        )
        self.busy = True
        self._requests.write(msgspec.json.encode(request) + b"\n")
        self._requests.flush()
        self._start_clock()

    def read(self) -> bool:
        """Take in what has come. False at the end of the pipe."""
        chunk = self.replies.read(1 << 16)
        self._buffer += chunk or b""
        if chunk and b"\n" in chunk:
            *whole, self._buffer = self._buffer.split(b"\n")
            self.lines.extend(map(_LINE.decode, whole))
            self._job += len(whole)
            self.busy = bool(self.lines[-1].part)
            self._start_clock()
        return chunk != b""

    def overruns(self, now: float) -> bool:
        """Cancel the job if its time is up. True once it has had `GRACE` beyond its limit to stop."""
        if now >= self.cancel_at:
            self.cancel_at, self._deadline = math.inf, max(self._deadline, now)
            self._cancel_up_to(self._job)
        return now >= min(self._deadline, self._cancelled_at) + GRACE

    def call_off(self) -> None:
        """Ask Lean to stop every job handed out so far."""
        self._cancel_up_to(self.next_job)

    def cancel(self) -> None:
        """The same, but it has only `GRACE` to do so. Any thread may call this."""
        self._cancelled_at = min(self._cancelled_at, time.monotonic())
        self.call_off()

    def close(self) -> None:
        """Lines that Lean wrote before it died are kept."""
        before = None
        with contextlib.suppress(msgspec.DecodeError):
            while before != (before := (len(self.lines), len(self._buffer))):
                self.read()
        self.replies.close()
        with contextlib.suppress(BrokenPipeError):
            self._requests.close()

    def _start_clock(self) -> None:
        self.started, limit = time.monotonic(), self._limit()
        self._deadline, self.cancel_at = self.started + limit, self.started + min(limit, self._time_slice)

    def _cancel_up_to(self, job: int) -> None:
        # A later number belongs to a later request. A dead worker shows when its reply is read.
        with contextlib.suppress(OSError, ValueError):
            self._control.write(b"%d %d\n" % (self._thread, min(job, self.next_job - 1)))
