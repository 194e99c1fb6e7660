"""How many tactics could not have worked at any goal: python benchmarks/malformed.py RUN_DIR... [--show N]

It reads Lean's messages in the runs' records. `--show` lists the commonest messages, counted or not.
"""

import argparse
import re
from collections import Counter
from pathlib import Path

from prover3d.core.search.events import Proposed, Ran
from prover3d.sessions.records import read_record
from prover3d.sessions.runs.folder import read_results

FAULTS = {
    "does not parse": r"^<tactic>:|there is no tactic|has not been implemented",
    "names nothing": (
        r"[Uu]nknown (identifier|constant|namespace|free variable)|Invalid field|[Ii]nvalid projection"
        r"|Invalid alternative name|No functional (induction|cases) theorem|Case tag .* not found"
        r"|[Aa]mbiguous"
    ),
    "has an argument of the wrong kind": (
        r"is a reducible definition|invalid `grind`|invalid pattern|failed to find (an usable )?pattern"
        r"|redundant parameter|Invalid (simp theorem|argument|rewrite argument|`←`)|Function expected"
        r"|[Tt]oo many variable names|Alternative .* has not been provided|Unused alternative"
        r"|failed to generate equation"
    ),
}


def fault(message: str) -> str | None:
    return next((name for name, pattern in FAULTS.items() if re.search(pattern, message)), None)


def examine(folder: Path, show: int) -> None:
    tactics, faults, messages, examples = 0, Counter(), Counter(), {}
    for row in (row for row in read_results(folder) if row.record):
        candidates = {}
        for event in read_record(folder / row.record):
            if isinstance(event, Proposed):
                candidates[event.node] = event.candidates
            elif isinstance(event, Ran):
                tactics += 1
                if event.status in ("error", "refused"):
                    line = event.message.partition("\n")[0]
                    faults[kind := fault(line)] += 1
                    rule = candidates[event.node][event.candidate].traits[0] if kind else ""
                    gist = kind, rule, re.sub(r"`[^`]*`|\d+", "_", line)[:90]
                    messages[gist] += 1
                    examples[gist] = f"{event.tactic[:100]!r}: {line[:100]}"
    del faults[None]
    print(f"{folder}: {faults.total()} of {tactics} tactics, {faults.total() / tactics:.2%}, {dict(faults)}")
    for counted in (True, False):
        shown = [(gist, count) for gist, count in messages.most_common() if bool(gist[0]) == counted]
        for gist, count in shown[:show]:
            print(f"{count:6} {gist[0] or 'not counted'} {gist[1]} {examples[gist]}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", type=Path, nargs="+")
    parser.add_argument("--show", type=int, default=0)
    arguments = parser.parse_args()
    for run in arguments.runs:
        examine(run, arguments.show)
