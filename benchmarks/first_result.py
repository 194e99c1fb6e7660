"""One easy hole under Mathlib's imports, beside Lean alone: python benchmarks/first_result.py PROJECT

PROJECT is a Lake project in which the imports of `mathlib/Short.lean` are built. It gets a temporary file.
"""

import statistics
import sys
import tempfile
from pathlib import Path

from timing import COMMAND, timed

from prover3d.core.toolchain.find import find_toolchain

EASY = "theorem easy (a b : ℝ) (h : a < b) : a + 1 < b + 1 := by\n  sorry\n"
RUNS = 5


def main() -> None:
    project = Path(sys.argv[1]).resolve()
    lines = (Path(__file__).parent / "mathlib" / "Short.lean").read_text(encoding="utf-8").splitlines(True)
    toolchain = find_toolchain(project)
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=project, suffix=".lean") as file:
        file.write("".join(line for line in lines if line.startswith("import")) + EASY)
        file.flush()
        ways = {
            "prove": [*COMMAND, "prove", file.name],
            "lean": ["env", f"LEAN_PATH={toolchain.env['LEAN_PATH']}", toolchain.lean, file.name],
            "lake lean": [toolchain.lean.with_name("lake"), "--dir", project, "lean", file.name],
        }
        # The first round warms the caches.
        rounds = [[timed(*command)[0] for command in ways.values()] for _ in range(1 + RUNS)][1:]
    medians = [statistics.median(times) for times in zip(*rounds, strict=True)]
    for name, seconds in zip(ways, medians, strict=True):
        print(f"{name}: {seconds:.2f} s; prove takes {medians[0] / seconds:.2f} times as long")


if __name__ == "__main__":
    main()
