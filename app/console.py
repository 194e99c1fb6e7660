"""Messages for the person at the terminal, and streams that may be closed."""

import os
import sys
from typing import TextIO

from prover3d.app.text import visible


def notice(message: str) -> None:
    """One line on standard error, which leaves standard output to results."""
    try:
        print(visible(message), file=sys.stderr, flush=True)
    except OSError:  # That nobody is listening is no reason to stop the work.
        silence(sys.stderr)


def wants_colour(stream: TextIO | None) -> bool:
    if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return False
    return bool(os.environ.get("FORCE_COLOR") or (stream and stream.isatty()))


def silence(stream: TextIO) -> None:
    """Throw away what is still to be written to a broken stream, or Python would try again as it exits."""
    with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        os.dup2(nowhere.fileno(), stream.fileno())


def open_closed_streams() -> None:
    """After `>&-` Python has no `sys.stdout`, and the next file that is opened would get its number."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            nowhere = open(os.devnull, mode)  # noqa: PTH123, SIM115 (it takes the lowest free number)
            os.set_inheritable(nowhere.fileno(), True)
            setattr(sys, name, nowhere)
            setattr(sys, f"__{name}__", nowhere)
