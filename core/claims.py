"""One run at a time in an output folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from prover3d.core.errors import Prover3DError

LOCK = ".lock"


@contextmanager
def claim(folder: Path) -> Iterator[None]:
    """Make the folder, and keep other runs out. The system lets go of the lock however the process ends."""
    lock = FileLock(folder / LOCK, timeout=0)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise Prover3DError(f"Another run is using {folder}. Wait for it, or give another --out.") from None
    except OSError as error:
        raise Prover3DError(f"Cannot write in {folder}: {error.strerror}. Give another --out.") from None
    try:
        yield
    finally:
        lock.release()
