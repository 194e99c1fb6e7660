"""The engine's process. Commands come on standard input, and reports leave on standard output."""

import os
import queue
import signal
import sys
import threading
import time
import traceback
from contextlib import suppress
from typing import NoReturn

import msgspec

from prover3d.core.gpu import gpu_status, no_gpu_reason
from prover3d.core.tuning import tune_interpreter
from prover3d.sessions.engine.protocol import Cancel, Command, Report, Usage

_USAGE_SECONDS = 1.0


class Server:
    def __init__(self) -> None:
        from prover3d.sessions.engine.service import Service  # After the interpreter is tuned.

        # Whatever a library prints must not land among the reports.
        self._reports = os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)
        self._sending = threading.Lock()
        self._inbox: queue.SimpleQueue[Command] = queue.SimpleQueue()
        self._service = Service(self._send, wanted=lambda: not self._inbox.empty())

    def serve(self) -> NoReturn:
        for job in (self._listen, self._report_usage):
            threading.Thread(target=job, daemon=True).start()
        try:
            while True:
                if self._service.searching and self._inbox.empty():
                    self._service.go_on()
                else:
                    self._service.serve(self._inbox.get())
        except BaseException:
            # A normal exit would abort on the lock that `_listen` holds, and bury this traceback.
            traceback.print_exc()
            os._exit(1)

    def _send(self, report: Report) -> None:
        with self._sending, suppress(BrokenPipeError):  # `_listen` sees the explorer's end.
            self._reports.write(msgspec.json.encode(report) + b"\n")
            self._reports.flush()

    def _listen(self) -> NoReturn:
        try:
            for line in sys.stdin.buffer:
                command = msgspec.json.decode(line, type=Command)
                if isinstance(command, Cancel):
                    self._service.cancel()
                self._inbox.put(command)
            self._service.autosave.close()
        finally:
            # The main thread may be deep in Lean or torch. Lean's worker ends with our pipe to it, and any
            # compiler that we started is in our group.
            if os.getpgrp() == os.getpid():
                os.killpg(0, signal.SIGKILL)
            os._exit(0)

    def _report_usage(self) -> NoReturn:
        while True:
            gpu = max(gpu_status(), key=lambda gpu: gpu.load or 0, default=None)
            text = str(gpu) if gpu else f"no GPU: {no_gpu_reason()}"
            device, due = self._service.device, time.monotonic() + _USAGE_SECONDS
            self._send(Usage(device, text, gpu.load if gpu else None, self._service.lean_memory()))
            while time.monotonic() < due and self._service.device == device:
                time.sleep(_USAGE_SECONDS / 10)


if __name__ == "__main__":
    tune_interpreter()
    Server().serve()
