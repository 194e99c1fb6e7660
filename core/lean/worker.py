"""One Lean process: requests, deadlines, the cap on memory, and its end."""

import contextlib
import math
import os
import select
import signal
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import psutil

from prover3d.core.errors import LoadError, Prover3DError
from prover3d.core.lean.protocol import Line
from prover3d.core.toolchain.build import SOURCE
from prover3d.core.toolchain.find import Toolchain

T = TypeVar("T")

GRACE = 1.0
"""Seconds between asking Lean to stop a job and killing it."""
PATIENCE = 1800.0
"""Seconds for a request with no limit of its own, such as elaborating a file."""
_POLL = 0.05


class WorkerDied(Prover3DError):
    """Lean aborted, or had to be killed."""


class WorkerOverran(WorkerDied):
    """Lean did not stop when asked."""


class Worker:
    def __init__(self, toolchain: Toolchain, library: Path, memory_mib: int) -> None:
        self._cap = memory_mib
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (closed with the worker)
        requests, replies, control = os.pipe(), os.pipe(), os.pipe()
        theirs = (requests[0], replies[1], control[0])
        search_path = os.pathsep.join(filter(None, [toolchain.env.get("LEAN_PATH"), str(library)]))
        # Some tactics wait on a task of their own, which takes a second thread.
        threads = f"--threads={max(2, os.cpu_count() or 2)}"
        self._process = subprocess.Popen(
            [toolchain.lean, threads, "--run", SOURCE / "Main.lean", *(f"/dev/fd/{fd}" for fd in theirs)],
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
        self._requests = os.fdopen(requests[1], "wb")
        self._replies = os.fdopen(replies[0], "rb", buffering=0)
        self._control = os.fdopen(control[1], "wb", buffering=0)
        self._usage = psutil.Process(self._process.pid)
        self._mapped = 0
        self._buffer = bytearray()
        self._looked = 0.0
        self._cancelled_at: float | None = None
        self.jobs = 0
        """The number of the latest job handed out. Each tactic and each check is one."""
        self.closed = False
        self.killed = False
        """Whether something other than Lean or we ended it."""

    @property
    def pid(self) -> int:
        return self._process.pid

    @property
    def cancelled(self) -> bool:
        """Whether `cancel` was called during the latest request."""
        return self._cancelled_at is not None

    def ask(self, kind: type[T], request: str, limit: float = PATIENCE, **fields: Any) -> T:
        self.send(request, **fields)
        return msgspec.json.decode(self.receive(limit).done, type=kind)

    def send(self, request: str, **fields: Any) -> None:
        self._cancelled_at = None
        try:
            self._requests.write(msgspec.json.encode({"request": request, **fields}) + b"\n")
            self._requests.flush()
        except BrokenPipeError:
            raise self._died() from None
        except BaseException:
            self.close()
            raise

    def receive(self, limit: float, job: int | None = None, time_slice: float = math.inf) -> Line:
        """The next line. `time_slice` or `limit` cancels `job` (or every job). Past `limit`, Lean is killed."""
        try:
            line = msgspec.json.decode(self._read_line(limit, job, time_slice), type=Line)
        except BaseException:
            # An interrupted exchange leaves the pipe out of step.
            self.close()
            raise
        if line.error is not None:
            raise LoadError(line.error)
        return line

    def cancel(self) -> None:
        """Stop every job handed out so far. Any thread may call this."""
        self._cancelled_at = time.monotonic()
        self._cancel_up_to(self.jobs)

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
        self.closed = True
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        for file in (self._requests, self._replies, self._control, self._log):
            with contextlib.suppress(BrokenPipeError):
                file.close()

    def _cancel_up_to(self, job: int) -> None:
        # A dead worker shows when its reply is read.
        with contextlib.suppress(OSError, ValueError):
            self._control.write(b"%d\n" % job)

    def _read_line(self, limit: float, job: int | None, time_slice: float) -> bytes:
        deadline, stop = time.monotonic() + limit, time.monotonic() + min(time_slice, limit)
        asked = False
        searched = 0
        while (end := self._buffer.find(b"\n", searched)) < 0:
            searched = len(self._buffer)
            now = time.monotonic()
            if now >= stop and not asked:
                # After a request's last job, the next number belongs to a later request.
                self._cancel_up_to(min(job or self.jobs, self.jobs))
                asked = True
            if now >= min(deadline, self._cancelled_at or deadline) + GRACE:
                raise WorkerOverran("Lean did not stop when its time was up.")
            if now - self._looked >= _POLL:
                self._looked = now
                if self.memory() > self._cap << 20:
                    raise WorkerDied(f"Lean used more than {self._cap} MiB. --memory raises the cap.")
            if select.select([self._replies], [], [], _POLL if asked else min(_POLL, stop - now))[0]:
                if not (chunk := self._replies.read(1 << 16)):
                    raise self._died()
                self._buffer += chunk
            elif self._process.poll() is not None:
                raise self._died()
        line = bytes(self._buffer[:end])
        del self._buffer[: end + 1]
        return line

    def _died(self) -> WorkerDied:
        self._log.seek(max(0, self._log.seek(0, os.SEEK_END) - 300))
        last_words = self._log.read().decode(errors="replace").strip()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.killed = self._process.wait(GRACE) in (-signal.SIGKILL, -signal.SIGTERM)
        self.close()
        return WorkerDied(f"Lean stopped with status {self._process.returncode}. {last_words}".strip())
