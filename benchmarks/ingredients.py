"""What each ingredient is worth: python benchmarks/ingredients.py RUN_DIR

It attempts the theorems that a run proved again, with the run's settings and without one ingredient, and
counts those that are lost. A source of candidates is left out only where the proof had a step from it.
"""

import argparse
import re
from collections import Counter
from pathlib import Path
from unittest.mock import patch

import msgspec

from prover3d.core import Prover, Settings
from prover3d.core.search.events import NodeChanged, Proposed, Ran
from prover3d.sessions.records import read_record
from prover3d.sessions.runs.summary import Run

RULES, SEARCH = "prover3d.core.generate.builtin.", "prover3d.core.search."
# name: (how its candidates' origins start, the function to silence, what that then returns)
SOURCES = {
    "Nearby proofs": ("from a proof|by analogy", RULES + "precedents.Precedents.near", []),
    "Analogy alone": ("by analogy", RULES + "precedents.analogues", []),
    "Imported proofs": ("from the proof of", RULES + "generator.borrow", []),
    "Steps of this search": ("it closed", RULES + "adapted.reused", []),
    "Lemmas": (r"\S+( matches| is about|$)|the \d", RULES + "premises.Premises.propose", ([], {})),
    "Definitions": ("the definition|made from", RULES + "definitions.propose", []),
    "Case splits and induction": ("the variable|the term|made from", RULES + "variables.propose", None),
    "Connectives": ("the hypothesis|made from", RULES + "structural.propose", None),
    "Stock tactics": ("a stock", RULES + "stock.propose", None),
}
PARTS = {
    "Nothing, as a control": ("", SEARCH + "search.Search.cancel", None),
    "Revised predictions": ("", SEARCH + "experience.Experience.revise", None),
    "Short limits first": ("", SEARCH + "slices.TimeSlices.limit", float("inf")),
    "Routine tactics": ("", SEARCH + "routine.Routine.due", None),
    "The sweep": ("", SEARCH + "frontier.sweeps", False),
}


def origins(record: Path) -> list[str]:
    """Of the steps of the proof, before idle ones are dropped."""
    candidates, steps, proofs = {}, {}, {}
    for event in read_record(record):
        if isinstance(event, Proposed):
            candidates[event.node] = event.candidates
        elif isinstance(event, NodeChanged) and event.edge is not None:
            proofs[event.node] = event.edge
        elif isinstance(event, Ran):
            steps[event.edge] = event
    waiting, found = [0], []
    while waiting:
        step = steps[proofs[waiting.pop()]]
        found.append(candidates[step.node][step.candidate].origin)
        waiting += step.children
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    parser.add_argument("--only", choices=["sources", "search"])
    options = parser.parse_args()
    ingredients = {"sources": SOURCES, "search": PARTS, None: SOURCES | PARTS}[options.only]
    run, file = Run.read(options.run), None
    proved = sorted((row for row in run.rows.values() if row.status == "proved"), key=lambda row: row.problem)
    tried, lost = Counter[str](), Counter[str]()
    with Prover(msgspec.convert(run.manifest.settings, Settings)) as prover:
        for row in proved:
            problem, used = run.manifest.problems[row.problem], origins(run.folder / row.record)
            if file is None or str(file.path) != problem.file:
                file = prover.open(problem.file)
            for name, (start, function, silence) in ingredients.items():
                if any(re.match(start, origin) for origin in used):
                    with patch(function, return_value=silence):
                        lost[name] += prover.attempt(file, problem.hole).status != "proved"
                    tried[name] += 1
    print(f"| Without | Attempted again, of {len(proved)} | Lost |\n|---|---|---|")
    for name in ingredients:
        print(f"| {name} | {tried[name]} | {lost[name]} |")


if __name__ == "__main__":
    main()
