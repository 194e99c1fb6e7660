"""Compiling the worker's Lean source, once for each toolchain."""

import hashlib
import shutil
import subprocess
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path

from filelock import FileLock

from prover3d.core.errors import Prover3DError
from prover3d.core.lean.toolchain import Toolchain
from prover3d.core.paths import cache_dir

SOURCE = Path(str(files("prover3d.core.lean") / "lean_source"))
_PARTS = ("Terms", "Audit", "Candidate", "Document", "Holes", "Run", "Serve")  # each after its imports
_MODULES = (*(f"Prover3D/{part}" for part in _PARTS), "Bundle")


def worker_library(toolchain: Toolchain, notify: Callable[[str], None]) -> Path:
    """The folder that holds the compiled worker. It appears whole or not at all."""
    sources = [SOURCE / f"{module}.lean" for module in _MODULES]
    digest = hashlib.sha256(b"".join([toolchain.githash.encode(), *map(Path.read_bytes, sources)]))
    library = cache_dir() / "workers" / f"{toolchain.version}-{digest.hexdigest()[:16]}"
    if not library.is_dir():
        notify(f"Compiling the worker for Lean {toolchain.version} (only this once)")
        library.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{library}.lock"):
            if not library.is_dir():
                _compile(toolchain, sources, Path(f"{library}.partial")).rename(library)
    return library


def _compile(toolchain: Toolchain, sources: list[Path], folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "Prover3D").mkdir(parents=True)
    for source in sources:
        target = folder / source.relative_to(SOURCE).with_suffix(".olean")
        command: list[str | Path] = [toolchain.lean, "--root", SOURCE, "-o", target, source]
        env = {**toolchain.env, "LEAN_PATH": str(folder)}
        done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
        if done.returncode != 0:
            raise Prover3DError(
                f"prover3d's worker does not compile on Lean {toolchain.version}; it is written for 4.33. "
                f"Move the project to that version. Lean said: {(done.stdout + done.stderr)[:300]}"
            )
    return folder
