"""Keeping the proofs that `prove` has found, however the command ends."""

import os
import signal
import time
from contextlib import suppress
from types import TracebackType
from typing import Self

from prover3d.app.console import notice
from prover3d.app.text import count
from prover3d.core.edit.writing import write_those_that_fit
from prover3d.core.lean.document import LeanFile
from prover3d.core.lean.source import fill
from prover3d.core.lean.types import Hole
from prover3d.core.paths import data_dir


class ProofWriter:
    """With `write`, the proofs go into the file at the end. Until then a copy of the file holds them."""

    def __init__(self, file: LeanFile, holes: int, write: bool) -> None:
        self.proofs: dict[Hole, str] = {}
        self._file, self._holes, self._write = file, holes, write
        name = f"{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}-{id(self):x}-{file.path.name}"
        self._copy = data_dir() / "unwritten" / name

    def add(self, hole: Hole, proof: str) -> None:
        self.proofs[hole] = proof
        if self._write:
            # The copy is a safety net. With no room for it, the file itself may still be written.
            with suppress(OSError):
                self._copy.parent.mkdir(parents=True, exist_ok=True)
                self._copy.write_bytes(fill(self._file.raw, self.proofs).encode())

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if not (self._write and self.proofs):
            return
        # A terminal that closes may send this signal twice.
        on_hangup = signal.signal(signal.SIGHUP, signal.SIG_IGN)
        try:
            self._put_into_file()
        finally:
            signal.signal(signal.SIGHUP, on_hangup)
            if self._copy.exists():
                notice(f"A copy of {self._file.path} with all the proofs that were found is at {self._copy}")

    def _put_into_file(self) -> None:
        refused = write_those_that_fit(self._file, self.proofs)
        if not refused:
            with suppress(OSError):
                self._copy.unlink()
        for hole, reason in refused.items():
            del self.proofs[hole]
            notice(f"{hole.file}:{hole.line}:{hole.column}: not written, as {reason}")
        notice(f"Filled {len(self.proofs)} of {count(self._holes, 'hole')} in {self._file.path}")
