"""The commands. Each imports the engine only when it runs, so that `--help` is quick."""

from importlib import import_module

import typer

_NAMES = ("tui", "prove", "batch", "report", "train", "doctor")
"""Each is a function in the module of its name."""


def command_line(first_word: str = "") -> typer.Typer:
    """If `first_word` names a command, the others are left out: Typer takes its time over each option."""
    cli = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False)
    cli.callback(help="Find Lean 4 proofs, and watch and steer the search.")(lambda: None)
    for name in [first_word] if first_word in _NAMES else _NAMES:
        cli.command()(getattr(import_module(f"prover3d.app.cli.{name}"), name))
    return cli
