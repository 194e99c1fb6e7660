"""Lean's own automation on the theorems of a run: python benchmarks/peers.py RUN_DIR --out FILE

Each tactic gets the run's whole time at each theorem, in the same place, and its proof is checked in the same
way. One that the file cannot import fails. The same command resumes.

`exact?` and `try?` index the imports when first used. That is off the clock, as our own index is.
"""

import argparse
import math
from collections import Counter
from pathlib import Path

import msgspec

from prover3d.core import Prover, Settings
from prover3d.sessions.runs.folder import read_manifest
from prover3d.sessions.runs.jobs import Source

PEERS = ("simp", "simp_all", "omega", "decide", "grind", "exact?", "try?", "aesop")
_INDEX_SECONDS = 60.0


class Row(msgspec.Struct):
    problem: int
    theorem: str | None
    seconds: dict[str, float]
    """For each tactic that proved it."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    parser.add_argument("--out", required=True, type=Path, help="a .jsonl file")
    options = parser.parse_args()
    manifest = read_manifest(options.run)
    limit, file, indexed = manifest.settings["time"], None, None
    options.out.touch()
    rows = msgspec.json.Decoder(Row).decode_lines(options.out.read_bytes())
    with Prover(Settings(filter="topk")) as prover, options.out.open("ab", buffering=0) as out:
        for number, problem in list(enumerate(manifest.problems))[len(rows) :]:
            if problem.text:
                file = prover.open(
                    Source(problem.file, "", manifest.selection.project).stand_in, problem.text
                )
            elif file is None or str(file.path) != problem.file:
                file = prover.open(problem.file)
            seconds = {}
            with file.enter(problem.hole or file.holes()[-1]) as runner:
                if indexed != (indexed := runner.environment.header()):
                    list(runner.run(runner.roots[0], ["exact?"], lambda: _INDEX_SECONDS, trusted=True))
                for peer in PEERS:
                    (outcome,) = runner.run(runner.roots[0], [peer], lambda: limit, trusted=True)
                    # The bare tactic is what a user would run, so it counts even if its suggestion fails.
                    suggested = outcome.closes or (outcome.status == "error" and "?" in peer)
                    texts = dict.fromkeys([outcome.tactic, peer]) if suggested else ()
                    if any(runner.check([text], limit).status == "proved" for text in texts):
                        seconds[peer] = round(outcome.seconds, 4)
            rows.append(Row(number, problem.theorem, seconds))
            out.write(msgspec.json.encode(rows[-1]) + b"\n")
    counts = Counter(peer for row in rows for peer in row.seconds)
    print(", ".join(f"{peer} {counts[peer]}" for peer in PEERS))
    times = [min(row.seconds.values(), default=math.inf) for row in rows]
    print(f"Together: {sum(time < math.inf for time in times)} of {len(rows)}")
    print(
        "Within",
        ", ".join(f"{cut} s: {sum(time <= cut for time in times)}" for cut in (0.1, 0.3, 1, 2.5, 5, 10)),
    )


if __name__ == "__main__":
    main()
