"""A report in the terminal."""

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from prover3d.app.report import tables
from prover3d.app.text import visible
from prover3d.sessions.runs.report import Report

_SHOWN = 10


def print_report(report: Report, *, brief: bool = False) -> None:
    console = Console()
    if not console.is_terminal:
        console.width = max(console.width, 120)
    runs, pairs = report.runs, tables.chosen_pairs(report)
    shown = [tables.passes(runs), tables.holes(runs), tables.filters_by_k(runs)]
    if not brief:
        shown += [tables.against_time(runs), tables.time_spent(runs), tables.measures(runs)]
        shown += [tables.predictions(runs), tables.pairs(pairs)]
    for table in filter(None, shown):
        _draw(console, table)
    if brief:
        return
    for pair in pairs if len(runs) <= 4 else ():
        wins = [one.theorem for one in pair.differences if one.first > one.second]
        losses = [one.theorem for one in pair.differences if one.first < one.second]
        _list(console, f"{pair.first} beats {pair.second} on", wins)
        _list(console, f"{pair.second} beats {pair.first} on", losses)
    errors = dict.fromkeys(error for run in runs for error in run.errors)
    _list(console, "Errors", [f"{one.file}:{one.line}: {one.reason}".partition("\n")[0] for one in errors])


def _draw(console: Console, table: tables.Table) -> None:
    drawn = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for place, column in enumerate(table.columns):
        drawn.add_column(column, justify="left" if place < table.labels else "right", overflow="fold")
    for row in table.rows:
        drawn.add_row(*(Text(visible(cell)) for cell in row))
    console.print(Text(f"\n{table.title}", "bold cyan"))
    console.print(drawn)
    if table.note:
        console.print(Text(table.note, "dim"))


def _list(console: Console, title: str, lines: list[str]) -> None:
    if len(lines) > _SHOWN:
        lines = [*lines[:_SHOWN], f"and {len(lines) - _SHOWN} more, which --json and --html show"]
    if lines:
        console.print(Text(visible(f"\n{title}"), "bold cyan"))
        console.print(Text(visible("\n".join(f"  {line}" for line in lines))), soft_wrap=True)
