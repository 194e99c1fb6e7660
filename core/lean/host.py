"""Keeping one worker alive for a file, until the imports differ or are rebuilt, or Lean crashes."""

import re
from collections.abc import Callable
from pathlib import Path

from prover3d.core.errors import LoadError
from prover3d.core.lean.protocol import ListModules, OpenFile
from prover3d.core.lean.source import Positions
from prover3d.core.lean.worker import Worker, WorkerDied
from prover3d.core.settings import Settings
from prover3d.core.toolchain.build import worker_library
from prover3d.core.toolchain.find import FileSetup, Toolchain
from prover3d.core.toolchain.imports import Imports
from prover3d.core.toolchain.lake import ModuleSetup


class SourceFile:
    """A text, with all that Lean needs to elaborate it."""

    def __init__(self, path: Path, raw: str, toolchain: Toolchain, setup: FileSetup) -> None:
        self.path = path
        self.raw = raw
        self.text = raw.replace("\r\n", "\n")
        self.toolchain = toolchain
        self.setup = setup
        self.positions = Positions(self.text)


class WorkerHost:
    def __init__(self, settings: Settings, notify: Callable[[str], None] | None = None) -> None:
        self.settings = settings
        self.notify = notify or (lambda _: None)
        self.worker: Worker | None = None
        self.entered: object = None
        """Whoever last had the worker enter a hole of the loaded file."""
        self._announce = notify
        self._serves: object = None
        self._loaded: SourceFile | None = None
        self._imports: Imports | None = None
        self._answers: dict[object, ModuleSetup] = {}
        """What Lake has said about the worker's imports."""

    def notice_rebuild(self) -> None:
        """Lean loads its imports once, so a worker whose imports have been built again must go."""
        if self._imports and self._imports.rebuilt():
            self.close()

    def load(self, file: SourceFile) -> Worker:
        """A live worker that has `file` open."""
        setup = file.setup
        serves = (file.toolchain, setup.package, setup.options, setup.dynlibs, setup.plugins)
        worker = self.worker if self._serves == serves else None
        if worker and not worker.closed and (self._loaded is file or self._open(worker, file)):
            return worker
        self.close()
        library = worker_library(file.toolchain, self.notify)
        self.worker, self._serves = (
            Worker(file.toolchain, library, self.settings.memory, self.settings.workers),
            serves,
        )
        self._open(self.worker, file)
        self.worker.imported()
        self._imports = Imports(file.toolchain, [module.name for module in self.worker.ask(ListModules())])
        return self.worker

    def close(self) -> None:
        self._imports, self._answers = None, {}
        if self.worker:
            self.worker.close()

    def _open(self, worker: Worker, file: SourceFile) -> bool:
        self._loaded = self.entered = None
        setup = file.setup
        try:
            opened = worker.ask(
                OpenFile(
                    file.text, str(file.path.absolute()), setup.module, setup.package, dict(setup.options),
                    setup.dynlibs, setup.plugins,
                )
            )  # fmt: skip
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
