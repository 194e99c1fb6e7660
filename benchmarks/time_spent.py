"""Where the time of some runs went: python benchmarks/time_spent.py RUN_DIR..."""

import sys
from pathlib import Path

from prover3d.core.search.events import Ran
from prover3d.sessions.records import read_record
from prover3d.sessions.runs.folder import read_results


def main() -> None:
    for run in map(Path, sys.argv[1:]):
        rows = list(read_results(run))
        seconds = sum(row.seconds for row in rows)
        in_lean = sum(row.tactic_seconds + row.check_seconds for row in rows)
        ran = [
            event
            for path in sorted(run.rglob("*.jsonl.gz"))
            for event in read_record(path)
            if isinstance(event, Ran)
        ]
        stopped = sum(each.seconds for each in ran if each.status == "timeout")
        print(
            f"{run}: {sum(row.status == 'proved' for row in rows)} of {len(rows)} proved; "
            f"{len(ran) / seconds:.0f} tactics a second; {1 - in_lean / seconds:.1%} outside Lean; "
            f"{stopped / sum(each.seconds for each in ran):.1%} of the tactics' time on those that timed out"
        )


if __name__ == "__main__":
    main()
