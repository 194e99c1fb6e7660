"""Time each way into prover3d beside its yardstick: python benchmarks/speed.py [--repl PATH] [--runs 3]

PATH is the community REPL's executable, built with the same Lean. The draw needs `pip install dppy`.
"""

import argparse
import importlib.util
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from timing import COMMAND, easy_file, timed

from prover3d.core import Prover, Settings
from prover3d.core.toolchain.find import Toolchain, find_toolchain

HARD = "example (xs ys : List Nat) (h : xs.length ≤ ys.length) : (xs.zip ys).map Prod.snd = ys := by sorry\n"
MIX = [
    "skip",
    "rw [Nat.add_comm]",
    "simp",
    "exact h",
    "rfl",
    "intro x",
    "cases xs",
    "symm",
    "omega",
    "assumption",
]


def tactics_a_second(
    folder: Path, toolchain: Toolchain, repl: Path, rounds: int = 300
) -> tuple[float, float]:
    with Prover(Settings(filter="topk")) as prover:
        file = prover.open(folder / "Mix.lean", HARD)
        with file.enter(file.holes()[0]) as runner:
            began = time.perf_counter()
            count = sum(len(list(runner.run(runner.roots[0], MIX, lambda: 10))) for _ in range(rounds))
            ours = count / (time.perf_counter() - began)
    env = {**toolchain.env, "LEAN_SYSROOT": str(toolchain.prefix)}
    with subprocess.Popen([repl], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=env) as peer:

        def ask(**request: object) -> dict:
            peer.stdin.write(json.dumps(request) + "\n\n")
            peer.stdin.flush()
            return json.loads("".join(iter(peer.stdout.readline, "\n")))

        state = ask(cmd=HARD)["sorries"][0]["proofState"]
        began = time.perf_counter()
        for tactic in MIX * rounds:
            ask(tactic=tactic, proofState=state)
        return ours, len(MIX) * rounds / (time.perf_counter() - began)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repl", type=Path)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    runs, here = options.runs, Path(__file__).parent
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        toolchain = find_toolchain(folder)

        if options.repl:
            pairs = [tactics_a_second(folder, toolchain, options.repl) for _ in range(3 * runs)]
            ratios = sorted(round(ours / theirs, 2) for ours, theirs in pairs)
            ours, theirs = map(median, zip(*pairs, strict=True))
            print(f"API: {ours:.0f} tactics/s, the REPL {theirs:.0f}, ratio {median(ratios)} of {ratios}")
        timed(*COMMAND, "prove", easy_file(folder, 0, 1))
        for title, file in (
            ("small file", easy_file(folder, 0, 1)),
            ("2,000 lines", easy_file(folder, 999, 1)),
        ):
            lean, ours = (timed(*way, file, runs=runs)[0] for way in ([toolchain.lean], [*COMMAND, "prove"]))
            print(f"prove, {title}: {ours:.2f} s, lean {lean:.2f} s, ratio {ours / lean:.1f}")
        print(f"--help: {timed(*COMMAND, '--help', runs=3 * runs)[0]:.2f} s")

        (hard := folder / "Hard.lean").write_text(f"import Lean\n{HARD}", encoding="utf-8")
        timed(*COMMAND, "batch", hard, "--headless", "--time", 0.1, "--out", folder / "warm")
        _, memory = timed(*COMMAND, "prove", hard, "--time", 10)
        print(f"own memory in a search with import Lean: {memory:.0f} MiB")
        problems = here / "problems" / "Programs.lean"
        subprocess.run(
            [*COMMAND, "batch", problems, "--headless", "--time", "1", "--out", folder / "run"],
            capture_output=True,
            check=True,
        )
        rows = [json.loads(line) for line in (folder / "run" / "results.jsonl").read_bytes().splitlines()]
        inside = sum(row["tactic_seconds"] + row["check_seconds"] for row in rows)
        print(
            f"share of search outside Lean: {1 - inside / sum(row['seconds'] for row in rows):.0%}",
            flush=True,
        )
        subprocess.run([sys.executable, here / "report_speed.py", folder / "run"], check=True)
    if importlib.util.find_spec("dppy"):
        subprocess.run([sys.executable, here / "dpp.py"], check=True)


if __name__ == "__main__":
    main()
