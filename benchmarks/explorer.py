"""Time the explorer from outside: the real command, in a pseudo-terminal of 120 × 40.

    python benchmarks/explorer.py [--runs 5] [--goals 10000] [SEARCH OPTIONS]

A time ends when the text that answers has been written to the terminal. Needs Lean and a warm cache.
"""

import argparse
import json
import os
import pty
import re
import select
import statistics
import subprocess
import sys
import tempfile
import termios
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from prover3d.sessions.records.saved import list_saved

COMMAND = [sys.executable, "-m", "prover3d.app"]
SMALL = "theorem small (a b : Nat) : a + b = b + a := by\n  sorry\n"
# Open, so that no search ends early.
ENDLESS = """\
def collatz (n : Nat) : Nat := if n % 2 = 0 then n / 2 else 3 * n + 1

theorem endless (n : Nat) (h : 0 < n) : ∃ k, Nat.repeat collatz k n = 1 := by
  sorry
"""
ESCAPES = re.compile(rb"\x1b\[[0-9;?<>=$ ]*[A-Za-z]")


class Terminal:
    def __init__(self, device: int) -> None:
        self._device = device
        self._seen = b""

    def press(self, keys: str) -> None:
        self._seen = b""
        os.write(self._device, keys.encode())

    def read(self, seconds: float) -> None:
        if select.select([self._device], [], [], seconds)[0]:
            self._seen = self._seen[-4096:] + os.read(self._device, 1 << 16)

    def drain(self, seconds: float) -> None:
        end = time.perf_counter() + seconds
        while (left := end - time.perf_counter()) > 0:
            self.read(left)

    def expect(self, pattern: str, patience: float = 120) -> re.Match[bytes]:
        end = time.perf_counter() + patience
        while not (found := re.search(pattern.encode(), ESCAPES.sub(b"", self._seen))):
            if time.perf_counter() > end:
                raise SystemExit(f"The explorer did not show {pattern!r} within {patience} s.")
            self.read(1)
        return found


@contextmanager
def explorer(*arguments: str) -> Iterator[Terminal]:
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (40, 120))
    environment = os.environ | {"TERM": "xterm-256color", "COLUMNS": "120", "LINES": "40"}
    with subprocess.Popen(
        [*COMMAND, "tui", *arguments], stdin=theirs, stdout=theirs, stderr=theirs, env=environment
    ) as process:
        terminal = Terminal(ours)
        try:
            yield terminal
            terminal.press("q")
            while process.poll() is None:
                terminal.read(0.05)
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)


def start(file: Path, options: list[str]) -> tuple[float, float]:
    """Seconds to the first frame, and to the goal with its candidates."""
    began = time.perf_counter()
    with explorer(str(file), *options) as terminal:
        terminal.expect("3 Candidates")
        frame = time.perf_counter() - began
        terminal.expect(r"[1-9]\d* picked")
        return frame, time.perf_counter() - began


def key_times(file: Path, goals: int, presses: int, options: list[str]) -> list[float]:
    """From a key that moves the tree's cursor to the other goal's pane, while the tree goes on growing."""
    tactics = file.with_suffix(".txt")
    tactics.write_text("".join(f"have : n + {i} = n + {i} := rfl\n" for i in range(64)))
    times = []
    with explorer(str(file), "--generator", f"list:{tactics}", "--time", "3600", *options) as terminal:
        terminal.expect(r"[1-9]\d* picked")
        terminal.press("s")
        while int(terminal.expect(r"([\d,]+) goals, ")[1].replace(b",", b"")) < goals:
            terminal.press("")
        terminal.press("g")  # The search has put the focus on the tree.
        for press in range(presses):
            terminal.drain(0.1)
            began = time.perf_counter()
            terminal.press("jk"[press // 10 % 2])
            terminal.expect(r"#\d+ open", patience=5)
            times.append(time.perf_counter() - began)
        terminal.expect("SEARCHING")
    return times


def search_speeds(file: Path, tactics: int, options: list[str]) -> tuple[float, float]:
    """Tactics a second of the same seeded search: followed in the explorer, then headless."""
    arguments = [str(file), "--max-tactics", str(tactics), "--time", "3600", *options]
    with explorer(*arguments) as terminal:
        terminal.expect(r"[1-9]\d* picked")
        terminal.press("s")
        terminal.expect("NO PROOF YET", patience=600)
    watched = list_saved()[0].result
    assert watched
    output = subprocess.run(
        [*COMMAND, "prove", "--json", *arguments], capture_output=True, check=False
    ).stdout
    headless = json.loads(output)
    return watched.tactics_run / watched.seconds, headless["tactics_run"] / headless["seconds"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--goals", type=int, default=10_000)
    parser.add_argument("--presses", type=int, default=200)
    parser.add_argument("--tactics", type=int, default=2000)
    given, options = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"PROVER3D_DATA": folder, "PROVER3D_CONFIG": folder}
        small, endless = Path(folder, "Small.lean"), Path(folder, "Endless.lean")
        small.write_text(SMALL, encoding="utf-8")
        endless.write_text(ENDLESS, encoding="utf-8")

        start(small, options)  # Warms the cache.
        frames, goals = zip(*(start(small, options) for _ in range(given.runs)), strict=True)
        print(f"first frame: {statistics.median(frames):.2f} s (median of {given.runs})")
        print(f"goal and candidates: {statistics.median(goals):.2f} s", flush=True)

        times = key_times(endless, given.goals, given.presses, options)
        median, slow = statistics.median(times) * 1000, statistics.quantiles(times, n=20)[-1] * 1000
        print(
            f"key, searching past {given.goals} goals: median {median:.0f} ms, 95% {slow:.0f} ms", flush=True
        )

        speeds = [search_speeds(endless, given.tactics, options) for _ in range(given.runs)]
        watched, headless = (statistics.median(column) for column in zip(*speeds, strict=True))
        print(f"search: {watched:.0f} tactics/s, {watched / headless:.0%} of {headless:.0f} headless")


if __name__ == "__main__":
    main()
