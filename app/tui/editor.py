"""Handing the terminal to the user's editor."""

import os
import shlex
import subprocess
from contextlib import nullcontext
from pathlib import Path

from textual.app import App

from prover3d.core.errors import Prover3DError

_TAKE_A_LINE = ("vi", "vim", "nvim", "nano", "emacs")


def edit(app: App[None], file: str, line: int | None) -> None:
    """Returns once the editor has ended."""
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    failure = None
    with nullcontext() if app.is_headless else app.suspend():
        # An exception that left this block would leave the explorer suspended.
        try:
            command = shlex.split(editor)
            at = [f"+{line}"] if Path(command[0]).name in _TAKE_A_LINE and line else []
            subprocess.run([*command, *at, file], check=False)
        except (OSError, ValueError, IndexError) as error:
            failure = error
    if failure:
        raise Prover3DError(f"Cannot run the editor “{editor}”: {failure}. Set $EDITOR.")
