"""Time `prover3d report` on 10,000 attempts, made by repeating those of a real run.

python benchmarks/report_speed.py RUN_DIR [ATTEMPTS]
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import msgspec
from msgspec.structs import replace

from prover3d.sessions.runs.folder import MANIFEST, RESULTS, read_manifest, read_results


def inflate(run: Path, folder: Path, attempts: int, shift: int) -> None:
    """With `shift`, the same results fall to other problems, so that two runs differ."""
    manifest, rows = read_manifest(run), read_results(run)
    problems = tuple(manifest.problems[rows[at % len(rows)].problem] for at in range(attempts))
    folder.mkdir()
    (folder / MANIFEST).write_bytes(msgspec.json.encode(replace(manifest, problems=problems, seeds=(0,))))
    copies = [replace(rows[(at + shift) % len(rows)], problem=at, attempt=0) for at in range(attempts)]
    (folder / RESULTS).write_bytes(msgspec.json.Encoder().encode_lines(copies))


def seconds(*arguments: str | Path) -> float:
    began = time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "prover3d.app", "report", *arguments], check=True, capture_output=True
    )
    return time.perf_counter() - began


def main() -> None:
    run, attempts = Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 10_000
    print("| Runs | Terminal | --json | --html |\n|---|---|---|---|")
    for count in (1, 10):
        with tempfile.TemporaryDirectory() as scratch:
            for shift in range(count):
                inflate(run, Path(scratch, f"run{shift}"), attempts // count, shift)
            ways = [(), ("--json",), ("--html", f"{scratch}/report.html")]
            best = [f"{min(seconds(scratch, *way) for _ in range(3)):.2f} s" for way in ways]
            print(f"| {count} of {attempts // count:,} attempts | {' | '.join(best)} |")


if __name__ == "__main__":
    main()
