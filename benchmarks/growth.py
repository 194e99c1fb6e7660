"""Time and memory at the usual size and at ten times that: python benchmarks/growth.py

Each figure is for the whole command, start-up included. Memory is the peak of prover3d's own process.
"""

import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from report_speed import inflate
from timing import COMMAND, easy_file, timed

# It is false, and each step leads to a new goal.
ENDLESS = "example (n : Nat) (f : Nat → Nat) : f n = f (n + 1) := by sorry\n"
STEPS = "".join(f"have : {number} = {number} := rfl\n" for number in range(8))


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def write(name: str, text: str) -> Path:
            (folder / name).write_text(text, encoding="utf-8")
            return folder / name

        def goal(size: int) -> list[object]:
            names = " ".join(f"x{i}" for i in range(size + 1))
            facts = " ".join(f"(h{i} : x{i} ≤ x{i + 1})" for i in range(size))
            return ["prove", write("Goal.lean", f"example ({names} : Nat) {facts} : x0 ≤ x3 := by sorry\n")]

        def tree(size: int) -> list[object]:
            options = ["--generator", f"list:{write('steps.txt', STEPS)}", "--time", 600]
            return ["prove", write("Tree.lean", ENDLESS), *options, "--max-tactics", size]

        def run(size: int) -> list[object]:
            return ["batch", easy_file(folder, 0, size), "--headless", "--out", folder / f"run{size}"]

        def report(size: int) -> list[object]:
            inflate(folder / "run300", folder / f"report{size}", size, 0)
            return ["report", folder / f"report{size}"]

        def train(size: int) -> list[object]:
            for copy in range(size // 300):
                shutil.copytree(folder / "run300", folder / "copies" / str(copy), dirs_exist_ok=True)
            return ["train", folder / "copies", "--out", folder / f"model{size}"]

        jobs: dict[str, tuple[int, Callable[[int], list[object]]]] = {
            "`prove` on the last of {} theorems": (
                100,
                lambda size: ["prove", easy_file(folder, size - 1, 1)],
            ),
            "`prove --write` on {} holes": (
                30,
                lambda size: ["prove", "--write", easy_file(folder, 0, size)],
            ),
            "`prove` with {} hypotheses": (15, goal),
            "A search of {} tactics, each with a new goal": (1000, tree),
            "`batch` on {} holes": (30, run),
            "`report` on {} attempts": (10_000, report),
            "`train` on {} attempts": (300, train),
        }
        timed(*COMMAND, "prove", easy_file(folder, 0, 1))
        print("| Job | Usual | Ten times that |\n|---|---|---|")
        for title, (size, arguments) in jobs.items():
            figures = (timed(*COMMAND, *arguments(each)) for each in (size, 10 * size))
            cells = " | ".join(f"{seconds:.1f} s, {memory:.0f} MiB" for seconds, memory in figures)
            print(f"| {title.format(f'{size:,}')} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
