"""Messages for the person at the terminal."""

import sys

from prover3d.app.text import visible


def notice(message: str) -> None:
    """One line on standard error, which leaves standard output to results."""
    print(visible(message), file=sys.stderr, flush=True)
