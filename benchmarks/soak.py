"""One long search whose Lean is killed at random: python benchmarks/soak.py [--tactics N] [--kills N]

Every tactic has a known outcome, and each is checked. It exits with status 1 if one is lost or wrong, or if
memory has grown by over a fifth since the first tenth of the tactics.
"""

import argparse
import os
import random
import signal
import sys
import tempfile
import threading
import time
from pathlib import Path

import psutil

from prover3d.core import Prover, Settings

THEOREM = "theorem soak (a b : Nat) (xs : List Nat) (h : a < b) : a * b = xs.length ∧ b * b = a := by sorry\n"
OUTCOMES = {
    "have : a + {i} < b + {i} := by omega": "progress",
    "have : xs ++ [{i}] ≠ [] := by simp": "progress",
    "rw [Nat.gcd_comm a {i}]": "error",
    "exact absurd h {i}": "error",
    "simp only [List.reverse_append]": "error",
    "omega": "error",
    "skip": "unchanged",
}
BATCH, ROUND = 20, 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tactics", type=int, default=100_000)
    parser.add_argument("--kills", type=int, default=50)
    options = parser.parse_args()
    rng = random.Random(0)
    doomed = set(rng.sample(range(0, options.tactics, BATCH), options.kills))
    wrong = restarts = 0
    peaks, began = [0, 0], time.perf_counter()
    with tempfile.TemporaryDirectory() as folder, Prover(Settings(filter="topk")) as prover:
        file = prover.open(Path(folder, "Soak.lean"), THEOREM)
        (hole,) = file.holes()
        for start in range(0, options.tactics, ROUND):
            with file.enter(hole) as runner:
                (split,) = runner.run(runner.roots[0], ["constructor"], lambda: 60)
                for done in range(start, start + ROUND, BATCH):
                    forms = rng.choices(list(OUTCOMES), k=BATCH)
                    tactics = [form.format(i=rng.randrange(1 << 20)) for form in forms]
                    assert file.lean.worker
                    kill = threading.Timer(rng.random() / 50, os.kill, [file.lean.worker.pid, signal.SIGKILL])
                    if done in doomed:
                        kill.start()
                    outcomes = list(runner.run(rng.choice(split.states), tactics, lambda: 60))
                    wrong += [each.status for each in outcomes] != [OUTCOMES[form] for form in forms]
                    if done in doomed:
                        kill.join()
                        runner.environment.shape(split.states[0])
                    # Lean's memory starts afresh at each kill, so each tenth is judged by its peak.
                    memory = psutil.Process().memory_info().rss + runner.memory()
                    if done < options.tactics // 10 or done >= options.tactics * 9 // 10:
                        late = done >= options.tactics // 10
                        peaks[late] = max(peaks[late], memory)
                restarts += len(runner.restarts)
    first, last = (peak / 2**20 for peak in peaks)
    print(f"{options.tactics} tactics and {restarts} restarts in {time.perf_counter() - began:.0f} s")
    print(f"Batches with a lost or wrong outcome: {wrong}")
    print(f"Peak memory with Lean's: {first:.0f} MiB in the first tenth, {last:.0f} MiB in the last")
    sys.exit(int(wrong > 0 or last > 1.2 * first))


if __name__ == "__main__":
    main()
