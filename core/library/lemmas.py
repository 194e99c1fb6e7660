"""The lemmas in scope at a hole."""

import math
import re
from collections.abc import Callable
from concurrent.futures import Future, wait

from prover3d.core.lean import protocol
from prover3d.core.lean.protocol import Lemma, Shape
from prover3d.core.lean.types import Environment
from prover3d.core.library.index import Index
from prover3d.core.library.indexing import imported_index
from prover3d.core.library.keys import goal_symbols, name_of


class Library:
    """`imported` holds the lemmas of the imports, and `local` those before the hole in its own file."""

    def __init__(self, notify: Callable[[str], None], patience: float | None) -> None:
        """`patience` is how many seconds to wait for a new index. None is as long as it takes."""
        self.imported = self.local = Index.of([])
        self._notify = notify
        self._patience = patience
        self._worker: object = None
        self._modules: list[str] = []
        self._coming: Future[Index] | None = None
        self._described: dict[int, Lemma | None] = {}
        self._keys: list[int] = []

    def arrived(self) -> bool:
        """Take up the imports' index if it has become ready since the last call.

        If it has failed, that is raised once, and the next hole starts it again.
        """
        if self._coming is None or not self._coming.done():
            return False
        done, self._coming = self._coming, None
        if done.exception():
            self._worker, self._modules = None, []
        self.imported = done.result()
        return True

    def prepare(self, environment: Environment) -> None:
        if self._worker is not environment.process:
            self._worker, self._described, self._keys = environment.process, {}, [-1]
            if self._modules != (modules := environment.module_keys()):
                self._start(environment, modules)
        self.arrived()
        keys = sorted(environment.ask(protocol.ListLocalKeys()))
        if new := [key for key in keys if key not in self._described]:
            self._described |= dict.fromkeys(new) | dict(
                environment.ask(protocol.ListLemmas(keys=tuple(new)))
            )
        if keys != self._keys:
            self.local, self._keys = Index.of(filter(None, map(self._described.get, keys))), keys

    def _start(self, environment: Environment, modules: list[str]) -> None:
        waiting = True
        self._coming = imported_index(
            environment, modules, lambda text: self._notify(text) if waiting else None
        )
        self.imported, self._modules = Index.of([]), modules
        if not wait([self._coming], self._patience).done:
            self._notify("Searching with the file's own lemmas until the index of its imports is ready")
        waiting = False

    def find(self, name: str) -> Lemma | None:
        return next((lemma for lemma in self.namesakes(name) if lemma.name == name), None)

    def namesakes(self, name: str) -> list[Lemma]:
        """The lemmas whose names have the same last component, the file's own first."""
        last = name.rpartition(".")[2]
        indexes = self.local, self.imported
        return [index.lemmas[row] for index in indexes for row in index.last_names.get(last, [])]

    def akin(self, words: tuple[str, ...]) -> list[Lemma]:
        """The imported lemmas whose names end in these words, but for at most one."""
        if len(words) < 2:
            return []
        escaped = list(map(re.escape, words))
        forms = ("_".join([*escaped[:at], "[^_]+", *escaped[at + 1 :]]) for at in range(len(words)))
        index = self.imported
        near = {*index.last_names.starting(f"{words[0]}_"), *index.endings.get("_".join(words[1:]), [])}
        names = filter(re.compile(f"(?:{'|'.join(forms)})'*").fullmatch, near)
        namesakes = sorted(index.last_names.get(name, []) for name in names)
        return [index.lemmas[row] for rows in namesakes for row in rows]

    def mentions(self, shape: Shape) -> dict[str, tuple[int, int]]:
        """For each constant that a goal shows, how many imported lemmas have it, and how many local ones."""
        found: dict[str, tuple[int, int]] = {}
        for symbol in goal_symbols(shape):
            counts = self.imported.frequency.get(symbol, 0), self.local.frequency.get(symbol, 0)
            found[name_of(symbol)] = max(counts, found.get(name_of(symbol), counts))
        return found

    def rarity(self, symbol: str) -> float:
        """How much it says of a lemma that it has this symbol, in nats."""
        index = self.imported
        return math.log((len(index.lemmas) + 1000) / (index.frequency.get(symbol, 0) + 10))
