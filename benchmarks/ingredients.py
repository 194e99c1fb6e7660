"""What each ingredient is worth: python benchmarks/ingredients.py RUN_DIR

It attempts the theorems that a run proved again, with the run's settings and without one ingredient, and
counts those that are lost. A source of candidates is left out only where the proof had a step from it.
"""

import argparse
import re
from collections import Counter
from contextlib import AbstractContextManager
from pathlib import Path
from unittest.mock import patch

import msgspec

from prover3d.core import Prover, Settings
from prover3d.core.generate.rules import table
from prover3d.core.generate.rules.generator import BuiltinGenerator
from prover3d.core.generate.rules.rule import Rule
from prover3d.core.search.events import NodeChanged, Proposed, Ran
from prover3d.sessions.records import read_record
from prover3d.sessions.runs.summary import Run

SEARCH, LIBRARY = "prover3d.core.search.", "prover3d.core.library."
GENERATOR = BuiltinGenerator()


def without(rules: list[Rule]) -> AbstractContextManager[object]:
    return patch.object(GENERATOR, "rules", [rule for rule in table.RULES if rule not in rules])


def silenced(function: str, result: object) -> AbstractContextManager[object]:
    return patch(function, return_value=result)


# name: (how its candidates' origins start, what takes it away)
SOURCES = {
    "Nearby proofs": ("from a proof|by analogy", silenced(LIBRARY + "nearby.NearbyProofs.near", [])),
    "Analogy alone": ("by analogy", without([rule for rule in table.STEPS if rule.name == "analogy"])),
    "Imported proofs": ("from the proof of", silenced(LIBRARY + "knowledge.imported_steps", [])),
    "Steps of this search": ("it closed", silenced(LIBRARY + "knowledge.reused", [])),
    "Lemmas": (r"\S+( matches| is about|$)|the \d", without(table.LEMMAS)),
    "Definitions": ("the definition|made from", without(table.DEFINITIONS)),
    "Case splits and induction": ("the variable|the term|made from", without(table.CASES + table.INDUCTION)),
    "Connectives": ("the hypothesis|made from", without(table.CONNECTIVES + table.HYPOTHESES)),
    "Stock tactics": ("a stock", without(table.STOCK)),
}
PARTS = {
    "Nothing, as a control": ("", without([])),
    "Revised predictions": ("", silenced(SEARCH + "expansion.Expander.revise", None)),
    "Short limits first": ("", silenced(SEARCH + "policy.DefaultPolicy.time_slice", float("inf"))),
    "Routine tactics": ("", silenced(SEARCH + "shares.Routine.due", None)),
    "The sweep": ("", silenced(SEARCH + "frontier.sweeps", False)),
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
    with Prover(msgspec.convert(run.manifest.settings, Settings), generator=GENERATOR) as prover:
        for row in proved:
            problem, used = run.manifest.problems[row.problem], origins(run.folder / row.record)
            if file is None or str(file.path) != problem.file:
                file = prover.open(problem.file)
            for name, (start, taken_away) in ingredients.items():
                if any(re.match(start, origin) for origin in used):
                    with taken_away:
                        lost[name] += prover.attempt(file, problem.hole).status != "proved"
                    tried[name] += 1
    print(f"| Without | Attempted again, of {len(proved)} | Lost |\n|---|---|---|")
    for name in ingredients:
        print(f"| {name} | {tried[name]} | {lost[name]} |")


if __name__ == "__main__":
    main()
