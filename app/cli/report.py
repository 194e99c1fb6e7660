"""`prover3d report`: sum up runs and compare them."""

from pathlib import Path
from typing import Annotated

import typer

from prover3d.app.console import notice
from prover3d.core.errors import Prover3DError


def report(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN_DIR...", help="The folder of a run or a grid.")],
    json: Annotated[bool, typer.Option("--json", help="Print the whole report as one JSON object.")] = False,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write one self-contained page, with plots.")
    ] = None,
) -> None:
    """Show pass rates, times and the paper's measures, and test the differences between runs."""
    import msgspec

    from prover3d.app.report.terminal import print_report
    from prover3d.sessions.runs.folder import find_runs
    from prover3d.sessions.runs.report import make_report

    made = make_report([run for folder in runs for run in find_runs(folder)])
    if html:
        from prover3d.app.report.page import render_page

        if html.suffix not in (".html", ".htm") and html.is_file():
            raise Prover3DError(f"{html} exists and is not a page. Give --html a name that ends in .html.")
        try:
            html.parent.mkdir(parents=True, exist_ok=True)
            html.write_text(render_page(made), encoding="utf-8")
        except OSError as error:
            raise Prover3DError(f"Cannot write {html}: {error.strerror}.") from None
        notice(f"Wrote {html}")
    if json:
        typer.echo(msgspec.json.encode(made))
    else:
        print_report(made)
