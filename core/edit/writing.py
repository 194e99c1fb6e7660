"""Putting proofs into the user's file, and nothing else."""

import difflib
import os
from collections.abc import Mapping

from prover3d.core.atomic import write_whole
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

    def refuse_if_changed() -> None:
        if target.read_bytes() != document.raw.encode():
            raise Prover3DError(f"{document.path} changed on disk, so it was not written. Load it again.")

    try:
        # Renaming would get round the file's own permissions.
        if not os.access(target, os.W_OK) or not target.stat().st_mode & 0o222:
            read_source(target)
            raise Prover3DError(f"{document.path} is read-only, so it was not written.")
        write_whole(target, filled.file.raw.encode(), refuse_if_changed)
    except OSError as error:
        raise Prover3DError(f"Cannot write {document.path}: {error.strerror}.") from None
