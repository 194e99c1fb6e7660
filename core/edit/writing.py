"""Putting proofs into the user's file, and nothing else."""

import difflib
import os
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path

from prover3d.core.edit.draft import Draft
from prover3d.core.edit.faults import find_fault, without_faults
from prover3d.core.errors import Prover3DError
from prover3d.core.lean.document import LeanFile
from prover3d.core.lean.source import fill, read_source
from prover3d.core.lean.types import Document, Hole


def diff(document: Document, proofs: Mapping[Hole, str]) -> str:
    name = str(document.path)
    old, new = (text.removesuffix("\n").split("\n") for text in (document.text, fill(document.text, proofs)))
    return "\n".join(difflib.unified_diff(old, new, name, name, n=2, lineterm=""))


def write_proofs(document: Document, proofs: Mapping[Hole, str]) -> None:
    """Have Lean check the whole new file against the imports as they are now, then replace the old one."""
    file = _with_current_imports(document, proofs)
    draft = Draft(file, proofs)
    if fault := find_fault(draft):
        raise Prover3DError(f"{file.path} was not written, as {fault}")
    _replace(draft)


def write_those_that_fit(document: Document, proofs: Mapping[Hole, str]) -> dict[Hole, str]:
    """The same, but a proof that spoils the file is left out. Returns why each such was."""
    draft, refused = without_faults(_with_current_imports(document, proofs), proofs)
    if draft.proofs:
        _replace(draft)
    return refused


def _with_current_imports(document: Document, proofs: Mapping[Hole, str]) -> LeanFile:
    if not isinstance(document, LeanFile):
        raise Prover3DError("Only the worker backend can write proofs.")
    # Opening the new text keeps what Lean has elaborated of it.
    return document.lean.open(document.path, fill(document.raw, proofs)).edited(document.raw)


def _replace(filled: Draft) -> None:
    document = filled.original
    target = document.path.resolve()
    try:
        # Renaming would get round the file's own permissions.
        if not os.access(target, os.W_OK) or not target.stat().st_mode & 0o222:
            read_source(target)
            raise Prover3DError(f"{document.path} is read-only, so it was not written.")
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".prover3d-") as folder:
            draft = Path(folder, target.name)
            with draft.open("wb") as file:
                file.write(filled.file.raw.encode())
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
