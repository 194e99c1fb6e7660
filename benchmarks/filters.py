"""Theorems against time, for each filter: python benchmarks/filters.py RUN_DIR [--peers FILE]

RUN_DIR is a run or a grid with one attempt at each theorem. FILE is what peers.py wrote for it.
"""

import argparse
import math
from pathlib import Path

import msgspec
from peers import Row
from sklearn.metrics import f1_score

from prover3d.core.search.events import Proposed, Ran, Revised
from prover3d.sessions.records import read_record
from prover3d.sessions.runs.folder import find_runs
from prover3d.sessions.runs.summary import Run, summarize

CUTS = (0.1, 0.25, 0.5, 1, 2.5, 5)


def proof_times(run: Run) -> list[float]:
    return sorted(row.seconds for row in run.rows.values() if row.status == "proved")


def examine(run: Run) -> None:
    """The F1 of predicted success over the tactics that ran: as predicted at their draw, and at first."""
    first, drawn, observed = [], [], []
    for row in (row for row in run.rows.values() if row.record):
        proposed, latest = {}, {}
        for event in read_record(run.folder / row.record):
            if isinstance(event, Proposed):
                proposed[event.node] = latest[event.node] = event.predicted
            elif isinstance(event, Revised):
                latest[event.node] = event
            elif isinstance(event, Ran):
                first.append(proposed[event.node].error[event.candidate] <= 0.5)
                drawn.append(latest[event.node].error[event.candidate] <= 0.5)
                observed.append(event.status in ("solved", "progress"))
    f1 = f"{f1_score(observed, drawn):.2f} ({f1_score(observed, first):.2f} unrevised)"
    error = summarize("", run).calibration_error
    print(f"Success over {len(observed)} tactics: F1 {f1}, calibration error {error:.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    parser.add_argument("--peers", type=Path)
    options = parser.parse_args()
    runs = {folder.name: Run.read(folder) for folder in find_runs(options.run)}
    ours = next(name for name, run in runs.items() if run.manifest.settings["filter"] == "dpp")
    times = {name: proof_times(run) for name, run in runs.items()}
    if options.peers:
        rows = msgspec.json.Decoder(Row).decode_lines(options.peers.read_bytes())
        times["peers"] = sorted(min(row.seconds.values()) for row in rows if row.seconds)
    print(f"| Proved within | {' | '.join(f'{cut} s' for cut in CUTS)} | All | `dpp` proves as many in |")
    print(f"{'|---' * (len(CUTS) + 3)}|")
    for name, own in times.items():
        counts = " | ".join(str(sum(time <= cut for time in own)) for cut in (*CUTS, math.inf))
        level = f"{times[ours][len(own) - 1]:.2f} s" if 0 < len(own) <= len(times[ours]) else "never"
        print(f"| {name} | {counts} | {level} |")
    examine(runs[ours])


if __name__ == "__main__":
    main()
