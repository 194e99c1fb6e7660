"""The `prover3d` command. Each command imports the engine only when it runs, so that `--help` is quick."""

import os
import signal
import sys

import typer

from prover3d.app.cli.batch import batch
from prover3d.app.cli.console import notice
from prover3d.app.cli.doctor import doctor
from prover3d.app.cli.prove import prove
from prover3d.app.cli.report import report
from prover3d.app.cli.train import train
from prover3d.app.cli.tui import tui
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
    # Lean's signs must get through whatever the locale.
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        cli()
    except Prover3DError as error:
        notice(f"error: {error}")
        sys.exit(2)
