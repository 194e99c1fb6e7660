"""Tactics a second with one worker and with several, and the overhead of one problem.

    python benchmarks/batch_scale.py JOBS TARGET [OPTION...]

The options go to `prover3d batch`. The budget is counted in tactics, so both runs do the same work.
The time is that of the whole command, with its start and imports.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from prover3d.sessions.runs.folder import read_results

BATCH = [sys.executable, "-m", "prover3d.app", "batch", "--headless", "--time", "600", "--max-tactics", "500"]


def measure(jobs: int, arguments: list[str]) -> float:
    with tempfile.TemporaryDirectory() as out:
        began, memory = time.perf_counter(), 0
        with psutil.Popen(
            [*BATCH, *arguments, "--jobs", str(jobs), "--out", out], stdout=subprocess.DEVNULL
        ) as run:
            while run.poll() is None:
                memory = max(memory, run.memory_info().rss)
                time.sleep(0.05)
        seconds = time.perf_counter() - began
        if run.returncode:
            sys.exit(run.returncode)
        rows = read_results(Path(out))
    tactics = sum(row.tactics_run for row in rows)
    overhead = statistics.median(row.load_seconds for row in rows)
    print(
        f"{jobs} at once: {len(rows)} attempts, {tactics} tactics in {seconds:.1f} s, "
        f"{tactics / seconds:.0f} a second; median overhead {overhead * 1000:.0f} ms; "
        f"coordinator's peak {memory / 2**20:.0f} MiB"
    )
    return tactics / seconds


def main() -> None:
    jobs, *arguments = sys.argv[1:]
    # A first short run fills the caches, which would else count against the single worker.
    with tempfile.TemporaryDirectory() as out:
        warm = [*BATCH, *arguments, "--sample", "1", "--out", out]
        subprocess.run(warm, check=True, stdout=subprocess.DEVNULL)
    one = measure(1, arguments)
    print(f"Ratio: {measure(int(jobs), arguments) / one:.2f}")


if __name__ == "__main__":
    main()
