"""The tables of a report, as plain text cells. The terminal and the page draw the same ones."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from prover3d.core.settings import Settings
from prover3d.sessions.runs.grid import ignored
from prover3d.sessions.runs.report import Comparison, Report
from prover3d.sessions.runs.statistics import Rate
from prover3d.sessions.runs.summary import Summary

_NOTHING = "–"
_TIMES = (0.1, 0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500)


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    labels: int = 1
    """How many columns, from the left, hold names and not figures."""


def passes(runs: Sequence[Summary]) -> Table:
    ks = sorted({1, *(max(run.pass_at) for run in runs)}) if len(runs) > 1 else list(runs[0].pass_at)
    statuses = ["proved", "failed", "error"]
    statuses += [status for status in ("conditional", "pending") if any(run.statuses[status] for run in runs)]
    note = "Pass rates are over all theorems, with 95% intervals. The counts are of attempts."
    if "pending" in statuses:
        note += " Unfinished: pending attempts count as not proved."
    if unaudited := [run.name for run in runs if not run.audited]:
        note += (
            f" The count of {', '.join(unaudited)} rests on the old rule, by which a proved hole is a proved"
            " theorem: whole declarations had no axiom audit, so it may be too high."
        )
    return Table(
        "Theorems proved",
        ["Run", "Theorems", *(f"pass@{k}" for k in ks), *map(str.capitalize, statuses)],
        [
            [run.name, str(run.problems), *(_rate(run.pass_at.get(k)) for k in ks)]
            + [str(run.statuses[status]) for status in statuses]
            for run in runs
        ],
        note,
    )


def holes(runs: Sequence[Summary]) -> Table | None:
    """Only where some theorem has several."""
    if all(run.holes == run.problems for run in runs):
        return None
    statuses = [status for status in runs[0].hole_statuses if any(run.hole_statuses[status] for run in runs)]
    return Table(
        "Holes",
        ["Run", "Holes", *map(str.capitalize, statuses)],
        [[run.name, str(run.holes), *(str(run.hole_statuses[each]) for each in statuses)] for run in runs],
        "A theorem is proved only once all of its holes are, and the whole passes the axiom audit.",
    )


def filters_by_k(runs: Sequence[Summary]) -> Table | None:
    """The paper's main table, if the runs have the same problems and differ only in filter and K."""
    cells = {(run.settings["filter"], _k(run)): run for run in runs}
    alike = all(
        run.problems == runs[0].problems and differing(run, runs[0]) <= {"filter", "k"} for run in runs
    )
    if not alike or len(cells) < len(runs) or len(runs) < 3:
        return None
    order = ["none", "topk", "random", "quality", "dpp"]
    filters = [name for name in order if any(name == cell[0] for cell in cells)]

    def cell(name: str, k: int) -> str:
        run = cells.get((name, None if name == "none" else k))
        if run is None:
            return _NOTHING
        most = max(run.pass_at)
        return _share(run.pass_at[1].value) + (f" / {_share(run.pass_at[most].value)}" if most > 1 else "")

    ks = sorted({k for _, k in cells if k is not None})
    most = " / pass@k over all attempts" if any(len(run.seeds) > 1 for run in runs) else ""
    rows = [[str(k), *(cell(name, k) for name in filters)] for k in ks]
    remark = " The filter none has no K." if "none" in filters else ""
    return Table("Filters by K", ["K", *filters], rows, f"pass@1{most}.{remark}")


def differing(first: Summary, second: Summary) -> set[str]:
    """The settings in which two runs differ, less those that mean nothing to the filter of either."""
    names = {name for name, value in first.settings.items() if second.settings.get(name) != value}
    return names - _ignored(first) - _ignored(second)


def _ignored(run: Summary) -> set[str]:
    names = ("filter", "preset", "lambda_success", "lambda_time")
    return set(ignored(Settings(**{name: run.settings[name] for name in names if name in run.settings})))


def against_time(runs: Sequence[Summary]) -> Table:
    end = max(run.settings["time"] for run in runs)
    marks = [mark for mark in _TIMES if mark < end][-6:]
    rows = []
    for run in runs:
        curve = dict(run.curve)
        counts = [curve.get(mark) for mark in marks] + [run.curve[-1][1]]
        rows.append([run.name, *(_NOTHING if count is None else f"{round(count, 1):g}" for count in counts)])
    note = "The mean over seeds." if any(len(run.seeds) > 1 for run in runs) else ""
    return Table(
        "Theorems proved within", ["Run", *(f"{mark:g} s" for mark in marks), "The limit"], rows, note
    )


def time_spent(runs: Sequence[Summary]) -> Table:
    return Table(
        "Where the time went",
        ["Run", *map(str.capitalize, runs[0].seconds)],
        [[run.name, *(f"{seconds:,.1f}" for seconds in run.seconds.values())] for run in runs],
        "Seconds over all attempts. Restarts and loading are not on the search's clock.",
    )


def measures(runs: Sequence[Summary]) -> Table:
    return Table(
        "The paper's measures",
        ["Run", "Tactics", "Success", "Mean time", "Unique subgoals", "Unique responses", "Proof length"],
        [
            [
                run.name,
                f"{run.tactics_run:,}",
                _maybe(run.tactic_success, _share),
                _maybe(run.tactic_seconds, duration),
                _maybe(run.unique_subgoals, _share),
                _maybe(run.unique_responses, _share),
                _maybe(run.proof_length, "{:.1f}".format),
            ]
            for run in runs
        ],
        "Success and the unique shares are means over goals.",
    )


def predictions(runs: Sequence[Summary]) -> Table | None:
    rows = []
    for run in runs:
        if count := sum(point.tactics for point in run.error_calibration):
            errors, times = run.error_calibration, run.time_calibration
            predicted, observed = 1.0, 1.0
            for point in times:
                predicted *= point.predicted ** (point.tactics / count)
                observed *= point.observed ** (point.tactics / count)
            rows.append(
                [
                    run.name,
                    _share(sum(point.predicted * point.tactics for point in errors) / count),
                    _share(sum(point.observed * point.tactics for point in errors) / count),
                    _maybe(run.calibration_error, "{:.3f}".format),
                    duration(predicted),
                    duration(observed),
                ]
            )
    columns = [
        "Run",
        "Predicted error",
        "Observed error",
        "Calibration error",
        "Predicted time",
        "Observed time",
    ]
    note = "Over the tactics that ran, which the filter chose. Times are geometric means."
    return Table("Predicted against observed", columns, rows, note) if rows else None


def chosen_pairs(report: Report) -> list[Comparison]:
    """All, for a few runs. In a grid, those that differ only in the filter, or else in one setting."""
    runs = {run.name: run for run in report.runs}
    changes = [(pair, differing(runs[pair.first], runs[pair.second])) for pair in report.comparisons]
    if len(runs) <= 4:
        return report.comparisons
    return (
        [pair for pair, names in changes if names == {"filter"}]
        or [pair for pair, names in changes if len(names) == 1]
        or report.comparisons
    )


def pairs(comparisons: Sequence[Comparison]) -> Table | None:
    rows = [
        [pair.first, pair.second, str(pair.shared), str(pair.wins), str(pair.losses), f"{pair.p_value:.2g}"]
        for pair in comparisons
    ]
    note = (
        "A win is a shared theorem that the run proved more often than the other. "
        "p is from an exact two-sided sign test, with no correction for the number of pairs."
    )
    columns = ["Run", "Against", "Shared", "Wins", "Losses", "p"]
    return Table("Paired comparison", columns, rows, note, labels=2) if rows else None


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{float(f'{seconds:.3g}'):g} s"


def _k(run: Summary) -> int | None:
    return None if run.settings["filter"] == "none" else int(run.settings["k"])


def _share(value: float) -> str:
    return f"{value:.1%}"


def _rate(rate: Rate | None) -> str:
    return f"{rate.value:.1%} ({100 * rate.low:.0f}–{100 * rate.high:.0f})" if rate else _NOTHING


def _maybe(value: float | None, show: Callable[[float], str]) -> str:
    return _NOTHING if value is None else show(value)
