"""The figures of one run."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec import Struct

from prover3d.core.errors import LoadError
from prover3d.sessions.runs.folder import RESULTS, Row, check_row, read_manifest, stream_results
from prover3d.sessions.runs.manifest import Manifest, theorems
from prover3d.sessions.runs.measures import merge
from prover3d.sessions.runs.statistics import Rate, pass_at

# Ten steps to a decade, rounded so that 1, 2, 5 and 10 seconds are among them.
_MARKS = [
    float(f"{step}e{power}") for power in range(-2, 7) for step in (1, 1.25, 1.6, 2, 2.5, 3.2, 4, 5, 6.3, 8)
]


_STATUSES = ("proved", "conditional", "failed", "error", "pending")


@dataclass(frozen=True)
class TheoremAttempt:
    status: str
    rows: list[Row]
    """One for each hole that has been attempted."""


@dataclass(frozen=True)
class Run:
    folder: Path
    manifest: Manifest
    rows: dict[tuple[int, int], Row]
    """By problem and attempt."""

    @classmethod
    def read(cls, folder: Path) -> "Run":
        manifest, rows = read_manifest(folder), {}
        for row in stream_results(folder):
            check_row(folder, row, len(manifest.problems), len(manifest.seeds))
            if (row.problem, row.attempt) in rows:
                raise LoadError(
                    f"{folder / RESULTS} has one attempt at {row.file}:{row.line} twice. Delete one."
                )
            rows[row.problem, row.attempt] = row
        return cls(folder, manifest, rows)

    def attempt_at(self, theorem: range, attempt: int) -> TheoremAttempt:
        rows = [row for problem in theorem if (row := self.rows.get((problem, attempt)))]
        if len(rows) < len(theorem):
            return TheoremAttempt("pending", rows)
        worst = max((row.status for row in rows), key=_STATUSES.index)
        unaudited = self.manifest.audited and not any(row.theorem_proved for row in rows)
        return TheoremAttempt("conditional" if worst == "proved" and unaudited else worst, rows)


class Point(Struct, frozen=True):
    """The tactics with like predictions: how many, and their mean prediction and observation."""

    tactics: int
    predicted: float
    observed: float


class Failure(Struct, frozen=True):
    file: str
    line: int
    theorem: str | None
    reason: str


class Summary(Struct, frozen=True):
    """docs/runs.md defines each figure. None stands where there is nothing to take the mean of."""

    name: str
    folder: str
    settings: dict[str, Any]
    seeds: tuple[int, ...]
    toolchains: tuple[str, ...]
    audited: bool
    """If not, each hole stands for a theorem, and nothing says that its declaration is whole."""
    problems: int
    """The number of theorems."""
    statuses: dict[str, int]
    """Attempts at theorems by status, with `pending` for those not yet made."""
    holes: int
    """A benchmark's row counts as one."""
    hole_statuses: dict[str, int]
    pass_at: dict[int, Rate]
    curve: list[tuple[float, float]]
    """(seconds, theorems proved within them), as the mean over seeds."""
    seconds: dict[str, float]
    tactics_run: int
    tactic_success: float | None
    tactic_seconds: float | None
    unique_subgoals: float | None
    unique_responses: float | None
    proof_length: float | None
    error_calibration: list[Point]
    time_calibration: list[Point]
    calibration_error: float | None
    errors: list[Failure]


def summarize(name: str, run: Run) -> Summary:
    manifest, rows = run.manifest, list(run.rows.values())
    holes, attempts = len(manifest.problems), len(manifest.seeds)
    proved: list[int] = []
    proofs: list[tuple[float, int]] = []  # seconds and steps
    statuses: Counter[str] = Counter()
    for theorem in theorems(manifest.problems):
        made = [run.attempt_at(theorem, attempt) for attempt in range(attempts)]
        won = [each.rows for each in made if each.status == "proved"]
        statuses.update(each.status for each in made)
        proved.append(len(won))
        proofs += [(sum(row.seconds for row in each), sum(row.steps for row in each)) for each in won]
    hole_statuses = Counter[str](row.status for row in rows) + Counter(pending=holes * attempts - len(rows))
    measures = [row.measures for row in rows]
    nodes, tactics = sum(one.nodes for one in measures), sum(row.tactics_run for row in rows)
    chances = [
        Point(b.count, b.predicted / b.count, b.observed / b.count)
        for b in merge(b for one in measures for b in one.error_bins)
    ]
    return Summary(
        name=name,
        folder=str(run.folder),
        settings=manifest.settings,
        seeds=manifest.seeds,
        toolchains=manifest.toolchains,
        audited=manifest.audited,
        problems=len(proved),
        statuses={status: statuses[status] for status in _STATUSES},
        holes=holes,
        hole_statuses={status: hole_statuses[status] for status in _STATUSES},
        pass_at={k: pass_at(k, proved, attempts) for k in _ks(attempts)},
        curve=_curve(sorted(seconds for seconds, _ in proofs), attempts, manifest.settings["time"]),
        seconds=_spent(rows),
        tactics_run=tactics,
        tactic_success=_mean(sum(one.success for one in measures), nodes),
        tactic_seconds=_mean(sum(row.tactic_seconds for row in rows), tactics),
        unique_subgoals=_mean(
            sum(one.unique_subgoals for one in measures), sum(one.fertile_nodes for one in measures)
        ),
        unique_responses=_mean(sum(one.unique_responses for one in measures), nodes),
        proof_length=_mean(sum(steps for _, steps in proofs), len(proofs)),
        error_calibration=chances,
        time_calibration=[
            Point(b.count, 10 ** (b.predicted / b.count), 10 ** (b.observed / b.count))
            for b in merge(b for one in measures for b in one.time_bins)
        ],
        calibration_error=_mean(
            sum(point.tactics * abs(point.predicted - point.observed) for point in chances),
            sum(point.tactics for point in chances),
        ),
        errors=list(
            dict.fromkeys(
                Failure(row.file, row.line, row.theorem, row.reason) for row in rows if row.status == "error"
            )
        ),
    )


def _ks(attempts: int) -> list[int]:
    return sorted({*(2**power for power in range(attempts.bit_length())), attempts})


def _curve(times: Sequence[float], attempts: int, limit: float) -> list[tuple[float, float]]:
    """The check of a proof may end just after the limit, so the last point is at whichever is later."""
    end = max([limit, *times[-1:]])
    marks = [*(mark for mark in _MARKS if mark < end), end]
    return [(mark, bisect_right(times, mark) / attempts) for mark in marks]


def _spent(rows: Sequence[Row]) -> dict[str, float]:
    parts = {
        "generating": sum(row.generate_seconds for row in rows),
        "filtering": sum(row.filter_seconds for row in rows),
        "tactics": sum(row.tactic_seconds for row in rows),
        "checking": sum(row.check_seconds for row in rows),
    }
    # A slow generator works while Lean does, and the parts then add up to more than the whole.
    parts["other"] = max(sum(row.seconds for row in rows) - sum(parts.values()), 0.0)
    parts["restarts"] = sum(row.restart_seconds for row in rows)
    parts["loading"] = sum(row.load_seconds for row in rows)
    return parts


def _mean(total: float, count: int) -> float | None:
    return total / count if count else None
