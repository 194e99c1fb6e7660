"""What speed.py and growth.py share."""

import statistics
import subprocess
import sys
import time
from pathlib import Path

import psutil

COMMAND = [sys.executable, "-m", "prover3d.app"]
_EASY = "theorem easy{i} (a b : Nat) (h : a < b) : a + {i} < b + {i} := by\n  {proof}\n"


def easy_file(folder: Path, done: int, holes: int) -> Path:
    """`done` theorems of two lines each, then `holes` more to prove."""
    proofs, file = ["omega"] * done + ["sorry"] * holes, folder / f"Easy{done}x{holes}.lean"
    file.write_text(
        "".join(_EASY.format(i=i, proof=proof) for i, proof in enumerate(proofs)), encoding="utf-8"
    )
    return file


def timed(*command: object, runs: int = 1) -> tuple[float, float]:
    """Median seconds, and the peak MiB of the command's own process."""
    times, memory = [], 0
    for _ in range(runs):
        began = time.perf_counter()
        with psutil.Popen(
            [*map(str, command)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as process:
            while process.poll() is None:
                memory = max(memory, process.memory_info().rss)
                time.sleep(0.01)
        if process.returncode > 1:
            sys.exit(f"{command} failed.")
        times.append(time.perf_counter() - began)
    return statistics.median(times), memory / 2**20
