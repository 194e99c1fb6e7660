"""Lean files, and the one worker that serves them in turn."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from prover3d.core.errors import LoadError
from prover3d.core.lean import protocol
from prover3d.core.lean.host import SourceFile, WorkerHost
from prover3d.core.lean.protocol import Command, Declared, Diagnostic, HoleRow, Request, Unfinished
from prover3d.core.lean.runner import LeanRunner
from prover3d.core.lean.source import MAX_FILE_BYTES, read_source
from prover3d.core.lean.types import Hole, HoleKind, PassedOver
from prover3d.core.lean.worker import WorkerDied
from prover3d.core.toolchain.find import FileSetup, Toolchain, file_setup, find_toolchain
from prover3d.core.toolchain.lake import ModuleSetup
from prover3d.core.toolchain.notes import Note

T = TypeVar("T")

_PASSED_OVER = {
    "data": "it is data, or its type is unknown",
    "unused": "Lean does not run it here: its branch is not taken, or it is a default for later uses",
    "exited": "Lean does not read past `#exit`",
}


class Lean(WorkerHost):
    """Opens files."""

    def open(self, path: Path, text: str | None = None) -> "LeanFile":
        raw = read_source(path) if text is None else text
        toolchain = find_toolchain(path, self.settings.lean, self._announce)
        self.notice_rebuild()
        if self._imports is None or self._imports.edited():
            self._answers.clear()
        answers = dict(self._answers)
        if toolchain.root and (self.worker is None or self.worker.closed):
            setup = self._ask_lake_while_importing(path, raw, toolchain, answers)
        else:
            setup = file_setup(toolchain, path, raw, answers)
        self.load(file := LeanFile(self, path, raw, toolchain, setup))
        self._answers = answers if toolchain.root else {}
        return file

    def _ask_lake_while_importing(
        self, path: Path, raw: str, toolchain: Toolchain, answers: dict[object, ModuleSetup]
    ) -> FileSetup:
        """Both take seconds under Mathlib. Lean starts on Lake's last answer, and anew if that changes."""
        note = Note("setups", path.resolve().parent)
        with ThreadPoolExecutor(1) as thread:
            asked = thread.submit(file_setup, toolchain, path, raw, answers)
            # Native code is loaded only on Lake's word.
            if (last := note.read(FileSetup)) and not (last.dynlibs or last.plugins):
                with suppress(LoadError):
                    self.load(SourceFile(path, raw, toolchain, last))
        note.write(setup := asked.result())
        return setup


class LeanFile(SourceFile):
    """A `Document` on our worker. Nothing is elaborated before it is needed."""

    def __init__(self, lean: Lean, path: Path, raw: str, toolchain: Toolchain, setup: FileSetup) -> None:
        super().__init__(path, raw, toolchain, setup)
        self.lean = lean
        self.lean_version = toolchain.version
        self._rows: dict[int | None, list[HoleRow]] = {}

    def edited(self, raw: str) -> "LeanFile":
        """The same file with other text below the same header."""
        return LeanFile(self.lean, self.path, raw, self.toolchain, self.setup)

    def holes(self, line: int | None = None) -> list[Hole]:
        return [
            self._hole(row.start, row.stop, row.theorem, row.kind, row.command)
            for row in self._sorries(line)
            if row.kind != "unused" and row.kind != "exited"
        ]

    def passed_over(self, line: int | None = None) -> list[PassedOver]:
        """Each `sorry` that stands for no proof."""
        return [
            PassedOver(*self.positions.place(row.start), _PASSED_OVER[row.kind], counts=row.kind == "data")
            for row in self._sorries(line)
            if row.kind in _PASSED_OVER
        ]

    def commands(self) -> list[Command]:
        return self._ask(protocol.ListCommands())

    def unfinished(self, count: int = MAX_FILE_BYTES) -> list[Unfinished]:
        """Those of the first `count` commands in which Lean finds a `sorry`, however it got there."""
        return self._ask(protocol.FindUnfinished(count))

    def declared(self, start: int, stop: int, text: str) -> Declared:
        """What the command around these bytes would declare, with `text` in their place."""
        allowed = self.lean.settings.allow_axiom
        return self._ask(protocol.TryReplacing(start, stop, text, allowed))

    def _sorries(self, line: int | None) -> list[HoleRow]:
        if line not in self._rows:
            self._rows[line] = self._find_sorries(line)
        return self._rows[line]

    def _find_sorries(self, line: int | None) -> list[HoleRow]:
        if line is None:
            start, stop = 0, max(self.positions.data.rfind(word) for word in (b"sorry", b"admit"))
        elif 1 <= line <= self.positions.lines:
            start, stop = self.positions.offset(line, 0), self.positions.offset(line)
        else:
            raise LoadError(f"{self.path} has no line {line}.")
        rows = self._ask(protocol.FindHoles(start, stop)) if stop >= 0 else []
        # One `sorry` that serves several goals is one hole, and no proof if any of them is data.
        found = {row.start: row for row in sorted(rows, key=lambda row: (row.start, row.kind == "data"))}
        return list(found.values())

    def theorems(self) -> list[Hole]:
        rows = self._ask(protocol.ListTheorems())
        return [self._hole(row.start, row.stop, row.name, "hidden") for row in rows]

    def errors(self) -> list[list[Diagnostic]]:
        """The errors of each command in the whole file."""
        commands = self._ask(protocol.ListDiagnostics())
        return [[diagnostic for diagnostic in command if diagnostic.is_error] for command in commands]

    @contextmanager
    def enter(self, hole: Hole) -> Iterator[LeanRunner]:
        if hole.kind == "data":
            raise LoadError("This `sorry` stands for data, not for a proof, so it is left alone.")
        self.lean.notice_rebuild()
        yield LeanRunner(self.lean, self, hole)

    def _hole(
        self, start: int, stop: int, theorem: str | None, kind: HoleKind, command: int | None = None
    ) -> Hole:
        place = self.positions.place
        return Hole(str(self.path), *place(start), *place(stop), theorem, kind, command)

    def _ask(self, request: Request[T]) -> T:
        try:
            return self.lean.load(self).ask(request)
        except WorkerDied as error:
            raise LoadError(f"Cannot elaborate {self.path}: {error}") from None
