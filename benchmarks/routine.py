"""Short goals under Mathlib's tactics: python benchmarks/routine.py PROJECT [--time 5] [--no-routine]

PROJECT is a Lake project in which the imports of `mathlib/Short.lean` are built. Nothing is written to it.
The exit status is 1 if more than three goals are missed.
"""

import argparse
import sys
from pathlib import Path

from prover3d.core import Prover, Settings

MOST_MISSED = 3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path)
    parser.add_argument("--time", type=float, default=5.0)
    parser.add_argument("--routine", action=argparse.BooleanOptionalAction)
    options = parser.parse_args()
    text = (Path(__file__).parent / "mathlib" / "Short.lean").read_text(encoding="utf-8")
    proved = 0
    with Prover(Settings(time=options.time, routine=options.routine)) as prover:
        file = prover.open(options.project / "Short.lean", text)
        for hole in (theorems := file.theorems()):
            result = prover.attempt(file, hole)
            proved += bool(result.theorem_proved)
            print(f"{hole.theorem}: {result.status} in {result.seconds:.2f} s: {result.proof!r}", flush=True)
    print(f"Proved {proved} of {len(theorems)}")
    sys.exit(len(theorems) - proved > MOST_MISSED)


if __name__ == "__main__":
    main()
