"""Lean files, and the one worker that serves them in turn."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from prover3d.core.errors import LoadError
from prover3d.core.lean.protocol import Command, Declared, Diagnostic, HoleRow, TheoremRow, Unfinished
from prover3d.core.lean.runner import LeanRunner
from prover3d.core.lean.source import MAX_FILE_BYTES, Positions, read_source
from prover3d.core.lean.types import Hole, HoleKind, PassedOver
from prover3d.core.lean.worker import Worker, WorkerDied
from prover3d.core.settings import Settings
from prover3d.core.toolchain.build import worker_library
from prover3d.core.toolchain.find import FileSetup, Toolchain, file_setup, find_toolchain
from prover3d.core.toolchain.imports import Imports
from prover3d.core.toolchain.lake import ModuleSetup

T = TypeVar("T")

_PASSED_OVER = {
    "data": "it is data, or its type is unknown",
    "unused": "Lean does not run it here: its branch is not taken, or it is a default for later uses",
    "exited": "Lean does not read past `#exit`",
}


class Lean:
    """Opens files. It keeps one worker, until the imports differ or are rebuilt, or Lean crashes."""

    def __init__(self, settings: Settings, notify: Callable[[str], None] | None = None) -> None:
        self.settings = settings
        self.notify = notify or (lambda _: None)
        self.worker: Worker | None = None
        self.runner: LeanRunner | None = None
        """The hole at which the worker stands."""
        self._announce = notify
        self._serves: object = None
        self._loaded: LeanFile | None = None
        self._imports: Imports | None = None
        self._answers: dict[object, ModuleSetup] = {}
        """What Lake has said about the worker's imports."""

    def open(self, path: Path, text: str | None = None) -> "LeanFile":
        raw = read_source(path) if text is None else text
        toolchain = find_toolchain(path, self.settings.lean, self._announce)
        self.notice_rebuild()
        if self._imports is None or self._imports.edited():
            self._answers.clear()
        file = LeanFile(self, path, raw, toolchain, file_setup(toolchain, path, raw, self._answers))
        answers = dict(self._answers)
        self.load(file)
        self._answers = answers if toolchain.root else {}
        return file

    def notice_rebuild(self) -> None:
        """Lean loads its imports once, so a worker whose imports have been built again must go."""
        if self._imports and self._imports.rebuilt():
            self.close()

    def load(self, file: "LeanFile") -> Worker:
        """A live worker that has `file` open."""
        setup = file.setup
        serves = (file.toolchain, setup.package, setup.options, setup.dynlibs, setup.plugins)
        worker = self.worker if self._serves == serves else None
        if worker and not worker.closed and (self._loaded is file or self._open(worker, file)):
            return worker
        self.close()
        library = worker_library(file.toolchain, self.notify)
        self.worker, self._serves = Worker(file.toolchain, library, self.settings.memory), serves
        self._open(self.worker, file)
        self.worker.imported()
        modules = self.worker.ask(list[tuple[str, int]], "modules")
        self._imports = Imports(file.toolchain, [name for name, _ in modules])
        return self.worker

    def close(self) -> None:
        self._imports, self._answers = None, {}
        if self.worker:
            self.worker.close()

    def _open(self, worker: Worker, file: "LeanFile") -> bool:
        self._loaded = self.runner = None
        setup = file.setup
        try:
            opened = worker.ask(
                bool,
                "open",
                text=file.text,
                path=str(file.path.absolute()),
                module=setup.module,
                package=setup.package,
                options=dict(setup.options),
                dynlibs=setup.dynlibs,
                plugins=setup.plugins,
            )
        except (LoadError, WorkerDied) as error:
            worker.close()
            raise LoadError(
                f"Cannot load {file.path}: {_explain_import(str(error), file.toolchain)}"
            ) from None
        self._loaded = file if opened else None
        return opened


def _explain_import(message: str, toolchain: Toolchain) -> str:
    missing = re.search(r"unknown module prefix '(.+?)'|of module (\S+) does not exist", message)
    if missing is None:
        return message
    remedy = (
        "check its spelling and that the lakefile requires it, then run `lake build`"
        if toolchain.root
        else "check its spelling, or move the file into a Lake project that provides it"
    )
    return f"the import {missing[1] or missing[2]} was not found. Please {remedy}."


class LeanFile:
    """A `Document` on our worker. Nothing is elaborated before it is needed."""

    def __init__(self, lean: Lean, path: Path, raw: str, toolchain: Toolchain, setup: FileSetup) -> None:
        self.lean = lean
        self.path = path
        self.raw = raw
        self.text = raw.replace("\r\n", "\n")
        self.toolchain = toolchain
        self.lean_version = toolchain.version
        self.setup = setup
        self.positions = Positions(self.text)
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
        return self._ask(list[Command], "declarations")

    def unfinished(self, count: int = MAX_FILE_BYTES) -> list[Unfinished]:
        """Those of the first `count` commands in which Lean finds a `sorry`, however it got there."""
        return self._ask(list[Unfinished], "unfinished", count=count)

    def declared(self, start: int, stop: int, text: str) -> Declared:
        """What the command around these bytes would declare, with `text` in their place."""
        allowed = self.lean.settings.allow_axiom
        return self._ask(Declared, "declared", start=start, stop=stop, text=text, allowed=allowed)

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
        rows = self._ask(list[HoleRow], "holes", start=start, stop=stop) if stop >= 0 else []
        # One `sorry` that serves several goals is one hole, and no proof if any of them is data.
        found = {row.start: row for row in sorted(rows, key=lambda row: (row.start, row.kind == "data"))}
        return list(found.values())

    def theorems(self) -> list[Hole]:
        rows = self._ask(list[TheoremRow], "outline")
        return [self._hole(row.start, row.stop, row.name, "hidden") for row in rows]

    def errors(self) -> list[list[Diagnostic]]:
        """The errors of each command in the whole file."""
        commands = self._ask(list[list[Diagnostic]], "diagnostics")
        return [[diagnostic for diagnostic in command if diagnostic.is_error] for command in commands]

    @contextmanager
    def enter(self, hole: Hole) -> Iterator[LeanRunner]:
        if hole.kind == "data":
            raise LoadError("This `sorry` stands for data, not for a proof, so it is left alone.")
        self.lean.notice_rebuild()
        yield LeanRunner(self, hole)

    def _hole(
        self, start: int, stop: int, theorem: str | None, kind: HoleKind, command: int | None = None
    ) -> Hole:
        place = self.positions.place
        return Hole(str(self.path), *place(start), *place(stop), theorem, kind, command)

    def _ask(self, kind: type[T], request: str, **fields: Any) -> T:
        try:
            return self.lean.load(self).ask(kind, request, **fields)
        except WorkerDied as error:
            raise LoadError(f"Cannot elaborate {self.path}: {error}") from None
