"""One Lean process: its threads' pipes, deadlines, the cap on memory, and its end."""

import contextlib
import math
import os
import select
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Collection
from pathlib import Path
from typing import TypeVar

import psutil

from prover3d.core.errors import LoadError, Prover3DError
from prover3d.core.lean.channel import Channel
from prover3d.core.lean.protocol import Line, Request
from prover3d.core.lean.types import GRACE
from prover3d.core.toolchain.build import SOURCE
from prover3d.core.toolchain.find import Toolchain

T = TypeVar("T")

PATIENCE = 1800.0
"""Seconds for a request with no limit of its own, such as elaborating a file."""
_POLL = 0.05


class WorkerDied(Prover3DError):
    """Lean aborted, or had to be killed."""


class Worker:
    """`main` reads files, answers questions and checks proofs. Each of `channels` runs tactics."""

    def __init__(self, toolchain: Toolchain, library: Path, memory_mib: int, threads: int = 1) -> None:
        self._cap = memory_mib
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (closed with the worker)
        control = os.pipe()
        self._control = os.fdopen(control[1], "wb", buffering=0)
        self._all = [Channel(number, self._control) for number in range(1 + threads)]
        self.main, *self.channels = self._all
        theirs = [control[0], *(end for channel in self._all for end in channel.far_ends)]
        search_path = os.pathsep.join(filter(None, [toolchain.env.get("LEAN_PATH"), str(library)]))
        # Lean's pool of threads elaborates the file. Some tactics wait on a task in it, so it needs two.
        pool = f"--threads={max(2, os.cpu_count() or 2)}"
        self._process = subprocess.Popen(
            [toolchain.lean, pool, "--run", SOURCE / "Main.lean", *(f"/dev/fd/{fd}" for fd in theirs)],
            cwd=toolchain.root,
            env={**toolchain.env, "LEAN_PATH": search_path},
            stdin=subprocess.DEVNULL,
            stdout=self._log,
            stderr=self._log,
            pass_fds=theirs,
            start_new_session=True,
        )
        for fd in theirs:
            os.close(fd)
        self._by_pipe = {channel.replies.fileno(): channel for channel in self._all}
        self._poll = select.poll()
        for fd in self._by_pipe:
            self._poll.register(fd, select.POLLIN)
        self._usage = psutil.Process(self._process.pid)
        self._mapped = 0
        self._looked = 0.0
        self.closed = False
        self.closed_at = 0.0
        self.death = "Lean was closed."
        self.overran: Channel | None = None
        """The thread that would not stop, if that is why Lean was killed."""
        self.killed = False
        """Whether something other than Lean or we ended it."""

    @property
    def pid(self) -> int:
        return self._process.pid

    def ask(self, request: Request[T], limit: float = PATIENCE) -> T:
        self.send(self.main, request, lambda: limit)
        return request.read_reply(self.receive(self.main).done)

    def receive(self, channel: Channel) -> Line:
        self.wait([channel])
        line = channel.lines.popleft()
        if line.error is not None:
            raise LoadError(line.error)
        return line

    def send(
        self, channel: Channel, request: Request[T], limit: Callable[[], float], time_slice: float = math.inf
    ) -> None:
        """A job is cancelled after `time_slice` or `limit()`. `GRACE` after `limit()`, Lean is killed."""
        if self.closed:
            raise WorkerDied(self.death)
        try:
            channel.send(request, limit, time_slice)
        except BrokenPipeError:
            raise self._died() from None
        except BaseException:
            self.close()
            raise

    def wait(self, channels: Collection[Channel], timeout: float = math.inf) -> Channel | None:
        """One of these that has a line, or None after `timeout`. Meanwhile every thread keeps its limits."""
        end = time.monotonic() + timeout
        try:
            while not (ready := next((channel for channel in channels if channel.lines), None)):
                if self.closed:
                    raise WorkerDied(self.death)
                if (now := time.monotonic()) >= end:
                    return None
                self._watch(min(end - now, _POLL))
        except BaseException:
            # An interrupted exchange leaves the pipe out of step.
            self.close()
            raise
        return ready

    def cancel(self) -> None:
        """Stop every job handed out so far. Any thread may call this."""
        for channel in self._all:
            channel.cancel()

    def memory(self) -> int:
        """Private bytes. Lean maps gigabytes of libraries, which cost nothing and must not count."""
        try:
            usage = self._usage.memory_info()
        except psutil.Error:
            return 0
        return max(0, int(usage.rss - getattr(usage, "shared", self._mapped)))

    def imported(self) -> None:
        """Where the system does not say what is shared, take it to be all that importing left."""
        self._mapped += self.memory()

    def close(self) -> None:
        if self.closed:
            return
        self.closed, self.closed_at = True, time.monotonic()
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        for channel in self._all:
            channel.close()
        self._log.close()
        with contextlib.suppress(BrokenPipeError):
            self._control.close()

    def _watch(self, seconds: float) -> None:
        """Take in what has come within that time, and then see to the limits."""
        busy = [channel for channel in self._all if channel.busy]
        seconds = min([seconds, *(channel.cancel_at - time.monotonic() for channel in busy)])
        ready = self._poll.poll(max(0.0, 1000 * seconds))
        if not all(self._by_pipe[fd].read() for fd, _ in ready) or (
            not ready and self._process.poll() is not None
        ):
            self._died()
            return
        now = time.monotonic()
        for channel in busy:
            if channel.busy and channel.overruns(now):
                self.overran = channel
                self._kill("Lean did not stop when its time was up.")
        if now - self._looked >= _POLL:
            self._looked = now
            if self.memory() > self._cap << 20:
                self._kill(f"Lean used more than {self._cap} MiB. --memory raises the cap.")

    def _kill(self, reason: str) -> None:
        self.death = reason
        self.close()

    def _died(self) -> WorkerDied:
        self._log.seek(max(0, self._log.seek(0, os.SEEK_END) - 300))
        last_words = self._log.read().decode(errors="replace").strip()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.killed = self._process.wait(GRACE) in (-signal.SIGKILL, -signal.SIGTERM)
        self.close()
        self.death = f"Lean stopped with status {self._process.returncode}. {last_words}".strip()
        return WorkerDied(self.death)
