"""The processes in which slow rules compute. Run as a module, this is one of them.

`multiprocessing` and the pools built on it would import the user's main script again in each, and keep a
tracker process running. A plain child with two pipes does neither, and can be killed alone.
"""

import os
import pickle
import queue
import select
import subprocess
import sys
import threading
import time
import traceback
import weakref
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

T = TypeVar("T")
_Process = subprocess.Popen[bytes]

_POLL = 0.02


class ProcessPool:
    """It starts a process when none is idle, and keeps it for later work. Any thread may use it."""

    def __init__(self) -> None:
        self._idle: list[_Process] = []
        self._finalizer = weakref.finalize(self, _end_all, self._idle)

    def run(self, compute: Callable[[], T], limit: float, cancelled: threading.Event) -> list[T]:
        """The one result; or none if it was killed at the limit, was cancelled or died."""
        deadline, request = time.monotonic() + limit, pickle.dumps(compute)
        try:
            process = self._idle.pop()
        except IndexError:
            process = _start()
        reply = None
        try:
            with suppress(OSError, EOFError, pickle.UnpicklingError):
                reply = _ask(process, request, lambda: cancelled.is_set() or time.monotonic() >= deadline)
        finally:
            self._idle.append(process) if reply and self._finalizer.alive else _end(process)
        if reply and reply[1]:
            raise RuntimeError(f"A slow rule raised an exception.\n{reply[1]}")
        return [reply[0]] if reply else []

    def close(self) -> None:
        self._finalizer()


def _start() -> _Process:
    # In a session of its own, Ctrl-C is left to us.
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
        start_new_session=True,
    )


def _ask(process: _Process, request: bytes, given_up: Callable[[], bool]) -> tuple[Any, str] | None:
    assert process.stdin and process.stdout
    pickle.dump(request, process.stdin)
    process.stdin.flush()
    poll = select.poll()
    poll.register(process.stdout, select.POLLIN)
    while not given_up():
        if poll.poll(1000 * _POLL):
            reply: tuple[Any, str] = pickle.load(process.stdout)
            return reply
    return None


def _end(process: _Process) -> None:
    with suppress(OSError), process:
        process.kill()


def _end_all(processes: list[_Process]) -> None:
    while processes:
        _end(processes.pop())


def _serve() -> None:
    """Answer each request with its result and any traceback."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a rule prints must not reach the pipe.
    requests = queue.SimpleQueue[bytes]()

    def listen() -> None:
        """The end of the pipe means that our parent is gone, however it went."""
        try:
            while True:
                requests.put(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    while request := requests.get():
        try:
            reply = pickle.dumps((pickle.loads(request)(), ""))
        except Exception:
            reply = pickle.dumps((None, traceback.format_exc()))
        replies.write(reply)
        replies.flush()


if __name__ == "__main__":
    _serve()
