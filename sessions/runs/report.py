"""A report on one run or several: each summed up, and each pair compared on the theorems they share."""

import itertools
import os
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from msgspec import Struct

from prover3d.sessions.runs.manifest import theorems
from prover3d.sessions.runs.statistics import sign_test
from prover3d.sessions.runs.summary import Run, Summary, summarize

VERSION = 1

_Key = tuple[str | None, str, int]


class Difference(Struct, frozen=True):
    """A theorem that one run proved more often than the other."""

    theorem: str
    file: str
    line: int
    first: int
    second: int
    proof: str | None
    """One that the better run found. For several holes, their proofs with a blank line between."""


class Comparison(Struct, frozen=True):
    first: str
    second: str
    shared: int
    """Theorems with the same name and statement, at which both runs have made their first `attempts`."""
    attempts: int
    wins: int
    losses: int
    p_value: float
    differences: list[Difference]


class Report(Struct, frozen=True, kw_only=True):
    format: Literal["prover3d-report"] = "prover3d-report"
    version: int = VERSION
    runs: list[Summary]
    comparisons: list[Comparison]


def make_report(folders: Sequence[Path]) -> Report:
    distinct = list(dict.fromkeys(folder.resolve() for folder in folders))
    common = os.path.commonpath([folder.parent for folder in distinct])
    named = {str(folder.relative_to(common)): Run.read(folder) for folder in distinct}
    runs = {name: named[name] for name in sorted(named, key=_naturally)}
    keys = {name: _keys(run) for name, run in runs.items()}
    return Report(
        runs=[summarize(name, run) for name, run in runs.items()],
        comparisons=[
            _compare(first, second, runs, keys) for first, second in itertools.combinations(runs, 2)
        ],
    )


def _naturally(name: str) -> list[str]:
    """So that `k8` comes before `k16`."""
    return [part.zfill(12) if part.isdigit() else part for part in re.split(r"(\d+)", name)]


def _keys(run: Run) -> dict[_Key, range]:
    """A theorem is known by its name and statement, so runs made in different checkouts still pair."""
    seen: Counter[tuple[str | None, str]] = Counter()
    keys = {}
    for theorem in theorems(run.manifest.problems):
        problem = run.manifest.problems[theorem[-1]]
        statement = problem.theorem, problem.statement_sha256
        seen[statement] += 1
        keys[*statement, seen[statement]] = theorem
    return keys


def _compare(first: str, second: str, runs: dict[str, Run], keys: dict[str, dict[_Key, range]]) -> Comparison:
    # With unequal numbers of attempts, a sign test would find differences between equal provers.
    attempts = min(len(runs[name].manifest.seeds) for name in (first, second))
    shared, differences = 0, []
    for key, theorem in keys[first].items():
        if (other := keys[second].get(key)) is None:
            continue
        ours, theirs = _proofs(runs[first], theorem, attempts), _proofs(runs[second], other, attempts)
        if ours is None or theirs is None:
            continue
        shared += 1
        if len(ours) != len(theirs):
            problem, proof = runs[first].manifest.problems[theorem[0]], max(ours, theirs, key=len)[0]
            differences.append(
                Difference(problem.label, problem.file, problem.line, len(ours), len(theirs), proof)
            )
    wins = sum(difference.first > difference.second for difference in differences)
    losses = len(differences) - wins
    return Comparison(first, second, shared, attempts, wins, losses, sign_test(wins, losses), differences)


def _proofs(run: Run, theorem: range, attempts: int) -> list[str] | None:
    """Those of the first attempts, or None if any of these is still to be made."""
    made = [run.attempt_at(theorem, attempt) for attempt in range(attempts)]
    if any(each.status == "pending" for each in made):
        return None
    return ["\n\n".join(row.proof or "" for row in each.rows) for each in made if each.status == "proved"]
