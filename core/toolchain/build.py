"""Compiling the worker's Lean source, once for each toolchain."""

import hashlib
import subprocess
import zlib
from collections.abc import Callable
from graphlib import TopologicalSorter
from importlib.resources import files
from pathlib import Path

from prover3d.core.errors import Prover3DError
from prover3d.core.paths import cache_dir, discard, writing_to_cache
from prover3d.core.toolchain.find import Toolchain
from prover3d.core.toolchain.header import read_header

SOURCE = Path(str(files("prover3d.core.lean") / "lean_source"))
_CHECKSUM = "checksum"


def worker_library(toolchain: Toolchain, notify: Callable[[str], None]) -> Path:
    """The folder that holds the compiled worker. It appears whole or not at all, and is mended if damaged."""
    sources = _sources()
    digest = hashlib.sha256(b"".join([toolchain.githash.encode(), *map(Path.read_bytes, sources)]))
    library = cache_dir() / "workers" / f"{toolchain.version}-{digest.hexdigest()[:16]}"
    if _is_whole(library):
        return library
    from filelock import FileLock  # It is slow to import, and seldom needed.

    with writing_to_cache(library.parent), FileLock(f"{library}.lock"):
        if not _is_whole(library):
            why = "again, as its copy in the cache is damaged" if library.exists() else "(only this once)"
            notify(f"Compiling the worker for Lean {toolchain.version} {why}")
            fresh = _compile(toolchain, sources, Path(f"{library}.partial"))
            (fresh / _CHECKSUM).write_bytes(_checksum(fresh))
            discard(library)
            fresh.rename(library)
    return library


def _is_whole(library: Path) -> bool:
    try:
        return (library / _CHECKSUM).read_bytes() == _checksum(library)
    except OSError:
        return False


def _checksum(library: Path) -> bytes:
    return b" ".join(b"%d" % zlib.crc32(file.read_bytes()) for file in sorted(library.rglob("*.olean")))


def _sources() -> list[Path]:
    """Every module, each after its imports. `Main.lean` is run as it is, not compiled."""
    paths = sorted(set(SOURCE.rglob("*.lean")) - {SOURCE / "Main.lean"})
    modules = {".".join(path.relative_to(SOURCE).with_suffix("").parts): path for path in paths}
    imports = {
        module: [each.module for each in read_header(path.read_text(encoding="utf-8")).imports]
        for module, path in modules.items()
    }
    return [modules[module] for module in TopologicalSorter(imports).static_order() if module in modules]


def _compile(toolchain: Toolchain, sources: list[Path], folder: Path) -> Path:
    discard(folder)
    for source in sources:
        target = folder / source.relative_to(SOURCE).with_suffix(".olean")
        target.parent.mkdir(parents=True, exist_ok=True)
        command: list[str | Path] = [toolchain.lean, "--root", SOURCE, "-o", target, source]
        env = {**toolchain.env, "LEAN_PATH": str(folder)}
        done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
        if done.returncode != 0:
            raise Prover3DError(
                f"prover3d's worker does not compile on Lean {toolchain.version}; it is written for 4.33. "
                f"Move the project to that version. Lean said: {(done.stdout + done.stderr)[:300]}"
            )
    return folder
