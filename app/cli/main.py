"""The `prover3d` command. Each command imports the engine only when it runs, so that `--help` is quick."""

import os
import signal
import sys

import typer

from prover3d.app.cli.batch import batch
from prover3d.app.cli.doctor import doctor
from prover3d.app.cli.prove import prove
from prover3d.app.cli.report import report
from prover3d.app.cli.train import train
from prover3d.app.cli.tui import tui
from prover3d.app.console import notice, open_closed_streams, silence
from prover3d.core.errors import Prover3DError

cli = typer.Typer(
    help="Find Lean 4 proofs, and watch and steer the search.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
for command in (tui, prove, batch, report, train, doctor):
    cli.command()(command)


def main() -> None:
    # Our matrices are tiny, and more threads would only take cores from Lean.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    open_closed_streams()
    # Lean's signs must get through whatever the locale.
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as it is under `nohup`
        signal.signal(signal.SIGHUP, signal.default_int_handler)
    try:
        try:
            cli()
        finally:
            _flush()
    except BrokenPipeError:  # The reader has had enough, as `head` does. Typer ends the same way.
        sys.exit(1)
    except (Prover3DError, OSError) as error:
        notice(f"error: {error}")
        sys.exit(2)


def _flush() -> None:
    """Left to Python's exit, a failure would be shown as an exception."""
    try:
        sys.stdout.flush()
    except OSError:
        silence(sys.stdout)
        raise
