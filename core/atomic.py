"""Writing a file whole or not at all."""

import os
import stat
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

LEFTOVERS = ".*.part"
"""The pattern of what a crash can leave beside the file."""


def write_whole(file: Path, data: bytes, last_check: Callable[[], None] | None = None) -> None:
    """A file that exists keeps its mode and owner, and the links to it.

    `last_check` runs when the data is on the disk, just before the rename. It raises to call that off.
    """
    file = file.resolve()
    old = file.stat() if file.exists() else None
    mode = stat.S_IMODE(old.st_mode) if old else 0o666
    part = file.with_name(LEFTOVERS.replace("*", f"prover3d-{os.urandom(8).hex()}"))
    try:
        with open(part, "xb", opener=lambda path, flags: os.open(path, flags, mode)) as stream:
            if old:
                new = part.stat()
                if (old.st_uid, old.st_gid) != (new.st_uid, new.st_gid):
                    os.chown(part, old.st_uid if os.geteuid() == 0 else -1, old.st_gid)
                part.chmod(mode)  # The umask may have taken some of it.
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        if last_check:
            last_check()
        part.replace(file)
    finally:
        with suppress(OSError):
            part.unlink()
