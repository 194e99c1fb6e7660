"""Runners as processes on this machine."""

import multiprocessing
import os
import signal
import threading
import time
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess

from prover3d.core.machine import usable_cores
from prover3d.core.settings import Settings
from prover3d.core.tuning import tune_interpreter
from prover3d.sessions.runs.jobs import Job, Lost, Notice, Reply

_GRACE = 3.0


class LocalPool:
    """A runner starts with its first job, so a small run does not pay for idle ones."""

    def __init__(self, settings: Settings, size: int) -> None:
        self._settings = settings
        self._size = size
        self._runners: dict[int, tuple[BaseProcess, Connection]] = {}
        self._busy: dict[Connection, int] = {}

    def idle(self) -> list[int]:
        busy = set(self._busy.values())
        return [runner for runner in range(self._size) if runner not in busy]

    def submit(self, runner: int, job: Job) -> None:
        if runner not in self._runners:
            context = multiprocessing.get_context("spawn")
            ours, theirs = context.Pipe()
            process = context.Process(target=_serve, args=(theirs, self._settings, self._size))
            process.start()
            theirs.close()
            self._runners[runner] = process, ours
        pipe = self._runners[runner][1]
        self._busy[pipe] = runner
        with suppress(OSError):  # `wait` finds that it died.
            pipe.send(job)

    def wait(self, timeout: float) -> list[tuple[int, Reply]]:
        ready = wait(list(self._busy), timeout)
        replies = []
        for pipe, runner in list(self._busy.items()):
            if pipe in ready:
                reply = self._receive(runner)
                if not isinstance(reply, Notice):
                    del self._busy[pipe]
                replies.append((runner, reply))
        return replies

    def _receive(self, runner: int) -> Reply:
        process, pipe = self._runners[runner]
        try:
            reply: Reply = pipe.recv()
        except (EOFError, OSError):
            del self._runners[runner]
            pipe.close()
            _reap(process, _GRACE)
            return Lost(f"its process ended with status {process.exitcode}")
        return reply

    def close(self) -> None:
        for process, pipe in self._runners.values():
            if pipe in self._busy:
                process.terminate()
            pipe.close()
        deadline = time.monotonic() + _GRACE
        for process, _ in self._runners.values():
            _reap(process, max(deadline - time.monotonic(), 0))


def _reap(process: BaseProcess, timeout: float) -> None:
    process.join(timeout)
    process.kill()
    process.join()


def _serve(pipe: Connection, settings: Settings, runners: int) -> None:
    tune_interpreter()
    # Ctrl-C is for the coordinator, which then ends its runners with SIGTERM.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    threading.Thread(target=_die_with_parent, daemon=True).start()
    if runners > 1:
        os.environ.setdefault("OMP_NUM_THREADS", str(max(usable_cores() // runners, 1)))
    lock = threading.Lock()

    def send(reply: Reply) -> None:
        with lock:  # Models load, and say so, on a thread of their own.
            pipe.send(reply)

    with suppress(KeyboardInterrupt, EOFError, ConnectionError):
        from prover3d.sessions.runs.job_runner import JobRunner

        runner = JobRunner(settings, lambda text: send(Notice(text)))
        try:
            while True:
                send(runner.work(pipe.recv()))
        finally:
            runner.close()


def _die_with_parent() -> None:
    """After `kill -9` of the coordinator nobody would end this process. Lean follows when its pipe closes."""
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)
