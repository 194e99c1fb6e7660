"""`prover3d tui`: the explorer."""

import gc
import os
import shlex
import signal
import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

from prover3d.app.cli.options import with_search_options
from prover3d.app.cli.places import place
from prover3d.app.console import notice
from prover3d.app.text import visible
from prover3d.core.errors import LoadError, Prover3DError
from prover3d.core.settings import resolve_settings
from prover3d.sessions.engine.client import Engine
from prover3d.sessions.engine.protocol import Open

if TYPE_CHECKING:
    from prover3d.app.tui.app import Target


@with_search_options
def tui(
    context: typer.Context,
    target: Annotated[
        str | None,
        typer.Argument(
            metavar="[FILE[:LINE] | RECORD | RUN_DIR]",
            help="A Lean file, a saved attempt, or a run. With none, choose among the saved attempts.",
            show_default=False,
        ),
    ] = None,
    list_: Annotated[
        bool, typer.Option("--list", help="Print the saved attempts, the latest first.")
    ] = False,
    *,
    flags: dict[str, Any],
) -> None:
    """Watch and steer a proof search, or replay a saved one."""
    if list_:
        return _print_saved()
    resolve_settings(flags)
    opened = _resolve(target, flags) if target else None
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise Prover3DError("The explorer needs a terminal. In a script or a pipe, use 'prover3d prove'.")
    if not sys.stderr.isatty():
        # Textual draws on this one. Our own messages go on to `sys.stderr`.
        sys.__stderr__ = sys.stdout  # type: ignore[misc, assignment]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        # Textual cannot wind down without its terminal. The engine closes the record when we are gone.
        signal.signal(signal.SIGHUP, signal.SIG_DFL)
    os.environ.setdefault("TEXTUAL_FPS", "120")  # The answer to a key waits for the next frame.
    gc.disable()  # Until the explorer has warmed up.
    # Lean starts while Textual is imported. `main` may have started the process already.
    engine = Engine(opened, context.obj) if isinstance(opened, Open) else None
    from prover3d.app.tui.app import Explorer

    app = Explorer(opened, flags, engine)
    app.run()
    if app.live and app.live.worked_on and app.live.worked_on.exists():
        notice(f"To replay this attempt or go on: prover3d tui {shlex.quote(str(app.live.worked_on))}")
    if app.live and app.live.no_attempt and app.live.no_attempt.failed:
        raise Prover3DError(app.live.no_attempt.reason)
    raise typer.Exit(app.return_code or 0)


def _resolve(target: str, flags: dict[str, Any]) -> "Target":
    from prover3d.sessions.records.replay import Replay

    path, line = place(target)
    if path.is_dir():
        from prover3d.sessions.runs.folder import find_runs, read_results

        for run in find_runs(path):
            read_results(run)
        return path
    if not path.is_file():
        raise LoadError(f"There is no file {path}. Give a Lean file, a saved attempt or the folder of a run.")
    if path.suffix != ".lean":
        return Replay(path)
    return Open(str(path.absolute()), resolve_settings(flags, near=path, all_cores=True), line)


def _print_saved() -> None:
    from prover3d.sessions.records.saved import list_saved

    for saved in list_saved():
        status = saved.result.status if saved.result else "unfinished"
        place = f"{saved.hole.file}:{saved.hole.line}"
        fields = (
            f"{saved.changed:%Y-%m-%d %H:%M}",
            status,
            saved.hole.theorem or "-",
            place,
            str(saved.path),
        )
        print(visible("\t".join(fields)))
