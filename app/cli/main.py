"""The start and the end of the `prover3d` command."""

import signal
import sys

from prover3d.app.console import notice, open_closed_streams, silence
from prover3d.core.errors import Prover3DError
from prover3d.core.tuning import tune_interpreter
from prover3d.sessions.engine.process import EngineProcess


def main() -> None:
    tune_interpreter()
    open_closed_streams()
    # Lean's signs must get through whatever the locale.
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as it is under `nohup`
        signal.signal(signal.SIGHUP, signal.default_int_handler)
    try:
        try:
            _run(sys.argv[1:])
        finally:
            _flush()
    except BrokenPipeError:  # The reader has had enough, as `head` does. Typer ends the same way.
        sys.exit(1)
    except (Prover3DError, OSError) as error:
        notice(f"error: {error}")
        sys.exit(2)


def _run(words: list[str]) -> None:
    name = words[0] if words else ""
    # The explorer's engine does its own imports while this process reads the options.
    live = name == "tui" and sys.stdout.isatty() and any(".lean" in word for word in words)
    engine = EngineProcess() if live else None
    from prover3d.app.cli.commands import command_line

    command_line(name)(obj=engine)


def _flush() -> None:
    """Left to Python's exit, a failure would be shown as an exception."""
    try:
        sys.stdout.flush()
    except OSError:
        silence(sys.stdout)
        raise
