"""What more workers gain in one search: python benchmarks/workers.py FILE... [--workers 2] [--time 5]

Each theorem of each Lean file is searched for the whole time with its proof hidden, going on after a proof.
One Lean has one worker and another has `--workers`. They take turns, so that both meet the same machine.
"""

import argparse
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

import psutil

from prover3d.core import Prover, Settings
from prover3d.core.lean.types import Hole


def cpu_seconds(process: psutil.Process) -> float:
    return sum(process.cpu_times()[:2])


def measure(prover: Prover, path: Path, hole: Hole) -> Counter[str]:
    file = prover.open(path)
    with prover.search(file, hole) as search:
        assert file.lean.worker
        python, lean = psutil.Process(), psutil.Process(file.lean.worker.pid)
        before = time.perf_counter(), cpu_seconds(python), cpu_seconds(lean)
        result = search.run()
        after = time.perf_counter(), cpu_seconds(python), cpu_seconds(lean)
        spent = dict(
            zip(("wall", "python", "lean"), (b - a for a, b in zip(before, after, strict=True)), strict=True)
        )
        return Counter(
            spent | {"tactics": result.tactics_run, "memory": search.runner.memory(), "searches": 1}
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--time", type=float, default=5.0)
    parser.add_argument("--each", type=int, default=6, help="theorems from each file, evenly spaced")
    options = parser.parse_args()
    totals = {count: Counter[str]() for count in (1, options.workers)}
    with ExitStack() as stack:
        provers = {
            count: stack.enter_context(Prover(Settings(time=options.time, workers=count, explore=True)))
            for count in totals
        }
        for path in options.files:
            file = provers[1].open(path)
            holes = file.holes() or file.theorems()
            for hole in holes[:: max(1, len(holes) // options.each)][: options.each]:
                rates = []
                for count, prover in provers.items():
                    totals[count].update(measured := measure(prover, path, hole))
                    rates.append(f"{measured['tactics'] / measured['wall']:.0f}")
                print(f"{hole.theorem}: {' and '.join(rates)} tactics a second", flush=True)
    for count, total in totals.items():
        print(
            f"--workers {count}: {total['tactics'] / total['wall']:.0f} tactics a second on "
            f"{(total['python'] + total['lean']) / total['wall']:.2f} cores, "
            f"{total['python'] / (total['python'] + total['lean']):.0%} of that in Python; "
            f"{total['memory'] / total['searches'] / 2**20:.0f} MiB in Lean"
        )
    one, many = totals.values()
    speed = (many["tactics"] / many["wall"]) / (one["tactics"] / one["wall"])
    print(
        f"{speed:.2f} times the tactics, in {many['memory'] / one['memory']:.2f} times Lean's private memory"
    )


if __name__ == "__main__":
    main()
