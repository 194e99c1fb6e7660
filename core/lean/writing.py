"""Putting proofs into the user's file, and nothing else."""

import difflib
import os
import shutil
import tempfile
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from prover3d.core.errors import Prover3DError
from prover3d.core.lean.document import LeanFile
from prover3d.core.lean.source import fill, read_source
from prover3d.core.lean.types import Document, Hole
from prover3d.core.lean.verdict import gist


def diff(document: Document, proofs: Mapping[Hole, str]) -> str:
    name = str(document.path)
    old, new = (text.removesuffix("\n").split("\n") for text in (document.text, fill(document.text, proofs)))
    return "\n".join(difflib.unified_diff(old, new, name, name, n=2, lineterm=""))


def write_proofs(document: Document, proofs: Mapping[Hole, str]) -> None:
    """Have Lean check the whole new file, then replace the old one in one step."""
    if not isinstance(document, LeanFile):
        raise Prover3DError("Only the worker backend can write proofs.")
    filled = document.edited(fill(document.raw, proofs))
    _refuse_new_errors(document, filled)
    target = document.path.resolve()
    try:
        # Renaming would get round the file's own permissions.
        if not os.access(target, os.W_OK) or not target.stat().st_mode & 0o222:
            read_source(target)
            raise Prover3DError(f"{document.path} is read-only, so it was not written.")
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".prover3d-") as folder:
            draft = Path(folder, target.name)
            with draft.open("wb") as file:
                file.write(filled.raw.encode())
                file.flush()
                os.fsync(file.fileno())
            _copy_ownership(target, draft)
            if target.read_bytes() != document.raw.encode():
                raise Prover3DError(f"{document.path} changed on disk, so it was not written. Load it again.")
            draft.replace(target)
    except OSError as error:
        raise Prover3DError(f"Cannot write {document.path}: {error.strerror}.") from None


def _copy_ownership(source: Path, target: Path) -> None:
    old, new = source.stat(), target.stat()
    if (old.st_uid, old.st_gid) != (new.st_uid, new.st_gid):
        os.chown(target, old.st_uid if os.geteuid() == 0 else -1, old.st_gid)
    shutil.copymode(source, target)


def _refuse_new_errors(old: LeanFile, new: LeanFile) -> None:
    commands = new.errors()
    if not any(commands):
        return
    known = Counter((index, gist(error)) for index, errors in enumerate(old.errors()) for error in errors)
    for index, errors in enumerate(commands):
        for error in errors:
            known[index, gist(error)] -= 1
            if known[index, gist(error)] < 0:
                line, _ = new.positions.place(error.offset)
                raise Prover3DError(
                    f"{old.path} was not written, as line {line} would get an error: {error.text}"
                )
