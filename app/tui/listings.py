"""The tables to choose from."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from prover3d.app.tui import labels
from prover3d.app.tui.lines import Span
from prover3d.app.tui.picker import Choice, Table
from prover3d.core.lean.types import Hole
from prover3d.core.search.events import Result
from prover3d.sessions.records.saved import list_saved


def hole_table(holes: Sequence[Hole], sources: Sequence[str], states: Mapping[Hole, Span]) -> Table[Hole]:
    def cells(hole: Hole, source: str) -> list[Span]:
        state = ("not a proof", "muted") if hole.kind == "data" else states.get(hole, ("", ""))
        return [
            (f"{hole.line}:{hole.column}", "muted"),
            (hole.theorem or "example", "bold"),
            state,
            (source, ""),
        ]

    choices = [Choice(hole, cells(hole, source)) for hole, source in zip(holes, sources, strict=True)]
    return Table(("line", "theorem", "attempt", "source"), choices, "The file has no hole.")


def saved_table() -> Table[Path | str]:
    choices: list[Choice[Path | str]] = []
    for saved in list_saved():
        when = f"{saved.changed:%Y-%m-%d %H:%M}{' kept' if saved.kept else ''}"
        place = f"{Path(saved.hole.file).name}:{saved.hole.line}"
        choices.append(
            Choice(saved.path, [(when, "muted"), *_cells(saved.hole.theorem, place, saved.result)])
        )
    absence = "No attempt is saved yet. Open a Lean file with: prover3d tui FILE"
    return Table(("saved", *_HEADINGS), choices, absence)


def run_table(folder: Path) -> Table[Path | str]:
    """A row's value is its record, or why it has none. In a grid, each theorem's runs stand together."""
    from prover3d.sessions.runs.folder import find_runs, read_results

    runs = find_runs(folder)
    rows = [(run, row) for run in runs for row in read_results(run)]
    choices: list[Choice[Path | str]] = []
    for run, row in sorted(rows, key=lambda entry: (entry[1].problem, entry[0], entry[1].attempt)):
        label = f"{run.name} {row.attempt + 1}" if len(runs) > 1 else f"{row.attempt + 1}"
        cells = _cells(row.theorem, f"{Path(row.file).name}:{row.line}", row)
        record = run / row.record if row.record else f"This attempt never started: {row.reason}"
        choices.append(Choice(record, [(label, "muted"), *cells]))
    return Table(("run" if len(runs) > 1 else "try", *_HEADINGS), choices, "No attempt has finished yet.")


_HEADINGS = ("theorem", "status", "  time", "tactics", "where", "proof, or why not")


def _cells(theorem: str | None, place: str, result: Result | None) -> list[Span]:
    name: Span = (theorem or "example", "bold")
    if result is None:
        return [name, ("○ unfinished", "main"), ("", ""), ("", ""), (place, "muted"), ("", "")]
    return [
        name,
        labels.status(result.status),
        (f"{labels.duration(result.seconds):>6}", ""),
        (f"{result.tactics_run:>7,}", ""),
        (place, "muted"),
        (" ".join(result.proof.split()), "") if result.proof else (result.reason, "muted"),
    ]
