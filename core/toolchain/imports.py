"""The files behind a worker's imports, and whether they have changed since it loaded them."""

import functools
import os
import re
from collections.abc import Iterable

from prover3d.core.toolchain.find import Toolchain
from prover3d.core.toolchain.header import NAME_PART

Stamp = tuple[int, int, int] | None


class Imports:
    """Lean's own modules are left out, since nobody rebuilds those."""

    def __init__(self, toolchain: Toolchain, modules: Iterable[str]) -> None:
        paths = [[part.strip("«»") for part in re.findall(NAME_PART, module)] for module in modules]
        self._built = _stamps(toolchain, "LEAN_PATH", paths, ".olean")
        self._sources = _stamps(toolchain, "LEAN_SRC_PATH", paths, ".lean")

    def rebuilt(self) -> bool:
        return _changed(self._built)

    def edited(self) -> bool:
        return _changed(self._sources)


def _stamps(toolchain: Toolchain, variable: str, paths: list[list[str]], suffix: str) -> dict[str, Stamp]:
    # Mathlib has thousands of modules, and `pathlib` would take several times as long over them.
    folders = list(filter(None, toolchain.env.get(variable, "").split(os.pathsep)))

    @functools.cache
    def home(root: str) -> str | None:
        """As for Lean, the first folder that has a module's first name holds it."""
        found = (each for each in folders if _stamp(f"{each}/{root}") or _stamp(f"{each}/{root}{suffix}"))
        folder = next(found, None)
        return None if folder is None or folder.startswith(f"{toolchain.prefix}/") else folder

    files = (f"{folder}/{'/'.join(parts)}{suffix}" for parts in paths if (folder := home(parts[0])))
    return {file: _stamp(file) for file in files}


def _changed(stamps: dict[str, Stamp]) -> bool:
    return any(_stamp(file) != stamp for file, stamp in stamps.items())


def _stamp(file: str) -> Stamp:
    try:
        status = os.stat(file)  # noqa: PTH116
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size
