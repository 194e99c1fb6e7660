"""What a generator may ask our worker about the place of a hole."""

import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from typing import TypeVar

from msgspec.structs import replace

from prover3d.core.errors import LoadError
from prover3d.core.lean import protocol
from prover3d.core.lean.host import SourceFile, WorkerHost
from prover3d.core.lean.protocol import Question, Request, Shape
from prover3d.core.lean.states import REPLAY_LIMIT, States
from prover3d.core.lean.terms import Term
from prover3d.core.lean.types import State
from prover3d.core.lean.worker import WorkerDied

T = TypeVar("T")


class LeanEnvironment:
    def __init__(self, states: States) -> None:
        self._states = states
        self._toolchain = toolchain = states.file.toolchain
        self.text = states.file.text
        self.namespace = states.entered.roots[0].namespace.replace("[anonymous]", "")
        self.commands_before = states.entered.commands_before
        listed = toolchain.env.get("LEAN_SRC_PATH", "").split(os.pathsep)
        self.source_folders = (*filter(None, listed), str(toolchain.sources))

    @property
    def process(self) -> object:
        return self._states.worker

    def ask(self, question: Question[T]) -> T:
        return self._states.ask(question)

    def shape(self, state: State) -> Shape:
        return self._ask_at(state, protocol.DescribeGoal) or Shape()

    def print_term(self, state: State, term: Term, *, typed: bool = False) -> str | None:
        return self._ask_at(state, lambda handle: protocol.PrintTerm(handle, term, typed))

    def _ask_at(self, state: State, request: Callable[[int], Request[T]]) -> T | None:
        for _ in range(2):
            if (handle := self._states.handle(state)) is not None:
                with suppress(WorkerDied, LoadError):
                    return self._states.worker.ask(request(handle), REPLAY_LIMIT)
        return None

    def settled(self, state: State) -> str | None:
        roots = zip(self._states.roots, self._states.entered.roots, strict=True)
        return next((root.settled for each, root in roots if each == state), None)

    def header(self) -> str:
        """The file's text up to its first command."""
        return self._states.file.positions.data[: self._states.ask(protocol.FindHeaderEnd())].decode()

    def statements(self) -> list[tuple[str, str]]:
        modules = range(len(self._states.ask(protocol.ListModules())))
        own = protocol.ListStatements(keys=tuple(self.ask(protocol.ListLocalKeys())))
        return [row for part in (*map(protocol.ListStatements, modules), own) for row in self.ask(part)]

    def module_keys(self) -> list[str]:
        toolchain = self._toolchain
        listed = filter(None, toolchain.env.get("LEAN_PATH", "").split(os.pathsep))
        folders = [*listed, str(toolchain.prefix / "lib" / "lean")]
        homes: dict[str, list[str]] = {}
        return [
            f"{toolchain.githash} {module.name} {module.size} {_stamp(module.name, folders, homes)}"
            for module in self._states.ask(protocol.ListModules())
        ]

    def imports_alone(self) -> Callable[[], AbstractContextManager["LeanEnvironment"]]:
        own, settings = self._states.file, replace(self._states.host.settings, workers=1)
        before = f"{self.header()}\nexample : True := by "
        file = SourceFile(own.path, f"{before}sorry\n", own.toolchain, own.setup)
        start = len(before.encode())

        @contextmanager
        def second_lean() -> Iterator[LeanEnvironment]:
            with closing(WorkerHost(settings)) as host:
                yield LeanEnvironment(States(host, file, (start, start + len("sorry")), hidden=False))

        return second_lean


def _stamp(module: str, folders: list[str], homes: dict[str, list[str]]) -> str:
    """What changes when a module is built again. As for Lean, modules with one first name share a folder."""
    relative = module.replace("«", "").replace("»", "").replace(".", "/")
    root = relative.partition("/")[0]
    for folder in homes.get(root, folders):
        with suppress(OSError):
            # Mathlib has thousands of modules, and `pathlib` would take several times as long over them.
            changed = os.stat(file := f"{folder}/{relative}.olean").st_mtime_ns  # noqa: PTH116
            homes[root] = [folder]
            return f"{file} {changed}"
    return ""
