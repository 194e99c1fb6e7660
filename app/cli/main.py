"""The `prover3d` command. Each command imports the engine only when it runs, so that `--help` is quick."""

import signal
import sys

import typer

from prover3d.app.cli.console import notice
from prover3d.core.errors import Prover3DError

cli = typer.Typer(
    help="Find Lean 4 proofs, and watch and steer the search.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        cli()
    except Prover3DError as error:
        notice(f"error: {error}")
        sys.exit(2)
