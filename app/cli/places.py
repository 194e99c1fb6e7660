"""Reading `FILE:LINE` from the command line."""

import re
from pathlib import Path


def place(target: str) -> tuple[Path, int | None]:
    """A column after the line, as Lean's messages have it, is ignored."""
    found = None if Path(target).exists() else re.fullmatch(r"(.+?):(\d+)(?::\d+)?", target)
    return (Path(found[1]), int(found[2])) if found else (Path(target), None)
