"""The explorer's end of the engine's process. No call here waits for the engine, except `close`."""

import subprocess
import threading
from collections import deque
from contextlib import suppress

import msgspec

from prover3d.sessions.engine.process import EngineProcess
from prover3d.sessions.engine.protocol import Activity, Command, DrawCandidates, NoAttempt, Open, Report


class Engine:
    def __init__(self, opening: Open, process: EngineProcess | None = None) -> None:
        """`process` is one that was started ahead."""
        process = process or EngineProcess()
        self._process, self._output = process.child, process.output
        self.activity = Activity("loading", 0, "Starting")
        self.alive = True
        self._sent = 0
        self._decoder = msgspec.json.Decoder(Report)
        self._lines: deque[bytes | None] = deque()
        threading.Thread(target=self._read, name="engine reports", daemon=True).start()
        self.send(opening)
        if opening.record is None:
            self.send(DrawCandidates(0))  # The explorer would ask for it, but only after its first frame.

    @property
    def pid(self) -> int:
        return self._process.pid

    @property
    def pending(self) -> bool:
        """Whether a command has still to be served."""
        return self.alive and self.activity.served < self._sent

    def send(self, command: Command) -> None:
        assert self._process.stdin
        self._sent += 1
        with suppress(BrokenPipeError):  # `poll` reports the death.
            self._process.stdin.write(msgspec.json.encode(command) + b"\n")
            self._process.stdin.flush()

    def poll(self, most: int = 2000) -> list[Report]:
        """What has arrived. The cap keeps one call short after the explorer has been suspended."""
        reports: list[Report] = []
        for _ in range(min(len(self._lines), most)):
            line = self._lines.popleft()
            report = self._decoder.decode(line) if line else self._died()
            if isinstance(report, Activity):
                self.activity = report
            reports.append(report)
        return reports

    def close(self) -> None:
        assert self._process.stdin
        with suppress(BrokenPipeError):
            self._process.stdin.close()
        try:
            self._process.wait(timeout=3)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        self._output.close()

    def _read(self) -> None:
        assert self._process.stdout
        with self._process.stdout as lines:
            for line in lines:
                if line.endswith(b"\n"):
                    self._lines.append(line)
        self._process.wait()
        self._lines.append(None)

    def _died(self) -> NoAttempt:
        self.alive = False
        self.activity = Activity("idle", self._sent)
        self._output.seek(0)
        last_words = self._output.read()[-2000:].decode(errors="replace")
        news = f"The engine stopped with status {self._process.returncode}. Every step so far is saved."
        return NoAttempt(f"{last_words}\n{news}".strip())
