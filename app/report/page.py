"""A report as one HTML page that loads nothing and runs no script."""

from importlib import resources

import jinja2

from prover3d.app.report import plots, tables
from prover3d.app.text import visible
from prover3d.sessions.runs.report import Report

# Okabe and Ito's colours, which stay apart for colour-blind readers, with grey for their black.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#888888", "#b8a900")
_DASHES = ("none", "7 4", "2 3", "10 3 2 3")


def render_page(report: Report) -> str:
    environment = jinja2.Environment(
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: visible(value) if type(value) is str else value,
    )
    template = (resources.files("prover3d.app.report") / "page.html").read_text(encoding="utf-8")
    runs = report.runs
    return environment.from_string(template).render(
        runs=runs,
        pairs=tables.chosen_pairs(report),
        errors=list(dict.fromkeys(error for run in runs for error in run.errors)),
        strokes=_strokes(report),
        colours=_COLOURS,
        tables=tables,
        plots=plots,
    )


def _strokes(report: Report) -> list[tuple[str, str]]:
    """A colour and a dash for each run. Where filters are compared, a filter keeps one colour."""
    filters = [run.settings["filter"] for run in report.runs]
    kinds = list(dict.fromkeys(filters))
    if len(kinds) > 1 and max(map(filters.count, kinds)) <= len(_DASHES):
        places = [(kinds.index(name), filters[:at].count(name)) for at, name in enumerate(filters)]
    else:
        places = [(at, at // len(_COLOURS)) for at in range(len(filters))]
    return [(_COLOURS[colour % len(_COLOURS)], _DASHES[dash % len(_DASHES)]) for colour, dash in places]
