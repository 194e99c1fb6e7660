"""The geometry of a report's plots. The page's template draws them as SVG."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from prover3d.app.report.tables import duration
from prover3d.sessions.runs.summary import Point, Summary

LEFT, RIGHT, TOP, BOTTOM = 62, 500, 12, 290

_Pair = tuple[float, float]


@dataclass(frozen=True)
class Axis:
    title: str
    ticks: Sequence[float]
    """The first and the last are the axis's ends."""
    label: Callable[[float], str]
    logarithmic: bool = False

    def place(self, value: float, start: float, end: float) -> float:
        scale = math.log if self.logarithmic else float
        low, high = scale(self.ticks[0]), scale(self.ticks[-1])
        return round(start + (scale(value) - low) / (high - low) * (end - start), 1)


@dataclass(frozen=True)
class Mark:
    x: float
    y: float
    radius: float
    hint: str


@dataclass(frozen=True)
class Plot:
    title: str
    x: Axis
    y: Axis
    series: list[list[Mark]]
    """One for each run."""
    diagonal: bool = False

    def at(self, x: float, y: float) -> _Pair:
        return self.x.place(x, LEFT, RIGHT), self.y.place(y, BOTTOM, TOP)


def against_time(runs: Sequence[Summary]) -> Plot:
    times = [seconds for run in runs for seconds, _ in run.curve]
    most = max(run.curve[-1][1] for run in runs)
    series = [
        [Mark(seconds, count, 2, f"{count:g} within {duration(seconds)}") for seconds, count in run.curve]
        for run in runs
    ]
    return Plot(
        "Theorems proved against time",
        Axis("Search time for one theorem", _decades(times), duration, logarithmic=True),
        Axis("Theorems proved", _steps(most), "{:g}".format),
        series,
    )


def error_calibration(runs: Sequence[Summary]) -> Plot | None:
    ticks, label = [0, 0.2, 0.4, 0.6, 0.8, 1], "{:.0%}".format
    series = [_marks(run.error_calibration, label) for run in runs]
    axes = Axis("Predicted chance of an error", ticks, label), Axis("Observed share of errors", ticks, label)
    return Plot("Predicted against observed error", *axes, series, diagonal=True) if any(series) else None


def time_calibration(runs: Sequence[Summary]) -> Plot | None:
    series = [_marks(run.time_calibration, duration) for run in runs]
    if not any(series):
        return None
    ticks = _decades([value for marks in series for mark in marks for value in (mark.x, mark.y)])
    axes = (Axis(f"{kind} time of a tactic", ticks, duration, True) for kind in ("Predicted", "Observed"))
    return Plot("Predicted against observed time", next(axes), next(axes), series, diagonal=True)


def _marks(points: Sequence[Point], label: Callable[[float], str]) -> list[Mark]:
    """A mark's size shows its share of the run's tactics."""
    total = sum(point.tactics for point in points)
    return [
        Mark(
            point.predicted,
            point.observed,
            round(2 + 7 * math.sqrt(point.tactics / total), 1),
            f"{point.tactics:,} tactics, predicted {label(point.predicted)}, seen {label(point.observed)}",
        )
        for point in points
    ]


def _decades(values: Sequence[float]) -> list[float]:
    low = math.floor(math.log10(min(values)))
    high = max(math.ceil(math.log10(max(values))), low + 1)
    return [10.0**power for power in range(low, high + 1)]


def _steps(most: float) -> list[float]:
    """Round whole numbers from 0 to at least `most`, in at most six steps."""
    step = next(size * 10**power for power in range(12) for size in (1, 2, 5) if size * 10**power * 6 >= most)
    return [step * count for count in range(max(math.ceil(most / step), 1) + 1)]
