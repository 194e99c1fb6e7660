"""The lemmas in scope, indexed by what they match, and cached on disk for the imports."""

import hashlib
import math
import os
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import closing
from pathlib import Path

import msgspec

from prover3d.core.generate.builtin.paths import Table, Term
from prover3d.core.lean.protocol import Lemma
from prover3d.core.lean.site import LeanSite
from prover3d.core.paths import cache_dir

_FILE = "lemmas-2.sqlite"
_INDEXES_KEPT = 24
_SCHEMA = """
create table if not exists modules (key text primary key, data blob);
create table if not exists indexes (key text primary key, data blob);
"""


class Index(msgspec.Struct):
    lemmas: list[Lemma]
    tables: dict[str, Table]
    """`goal` by conclusion, `left` and `right` by an equation's sides, `premise` by the first premise."""
    frequency: dict[str, int]
    """In how many conclusions each symbol stands."""
    last_names: dict[str, list[int]]
    """The rows of the lemmas whose names end in each component."""

    @classmethod
    def of(cls, lemmas: Iterable[Lemma]) -> "Index":
        lemmas = list(lemmas)
        entries: dict[str, list[tuple[str, int]]] = {"goal": [], "left": [], "right": [], "premise": []}
        frequency: Counter[str] = Counter()
        last_names: dict[str, list[int]] = {}
        for row, lemma in enumerate(lemmas):
            last_names.setdefault(lemma.name.rpartition(".")[2], []).append(row)
            statement = lemma.statement
            term = Term(statement.conclusion)
            frequency.update(set(term.symbols))
            entries["goal"].append((statement.conclusion, row))
            for table, side in zip(("left", "right"), term.sides(), strict=False):
                entries[table].append((term.path(side), row))
            if statement.premises and not statement.variables:
                entries["premise"].append((statement.premises[0], row))
        tables = {name: Table.of(found) for name, found in entries.items()}
        return cls(lemmas, tables, dict(frequency), last_names)


class Library:
    """`imported` holds the lemmas of the imports, and `local` those before the hole in its own file."""

    def __init__(self, notify: Callable[[str], None]) -> None:
        self.imported = self.local = Index.of([])
        self._notify = notify
        self._imports: object = None
        self._described: dict[int, Lemma | None] = {}
        self._keys: list[int] = []

    def prepare(self, site: LeanSite) -> None:
        if self._imports is not (worker := site.file.lean.worker):
            self.imported, self._imports, self._described = self._load(site), worker, {}
            self._keys = [-1]
        keys = sorted(site.ask(list[int], "locals"))
        if new := [key for key in keys if key not in self._described]:
            self._described |= dict.fromkeys(new) | dict(
                site.ask(list[tuple[int, Lemma]], "lemmas", keys=new)
            )
        if keys != self._keys:
            self.local, self._keys = Index.of(filter(None, map(self._described.get, keys))), keys

    def find(self, name: str) -> Lemma | None:
        return next((lemma for lemma in self.namesakes(name) if lemma.name == name), None)

    def namesakes(self, name: str) -> list[Lemma]:
        """The lemmas whose names have the same last component, the file's own first."""
        last = name.rpartition(".")[2]
        indexes = self.local, self.imported
        return [index.lemmas[row] for index in indexes for row in index.last_names.get(last, ())]

    def rarity(self, symbol: str) -> float:
        """How much it says of a lemma that it has this symbol, in nats."""
        index = self.imported
        return math.log((len(index.lemmas) + 1000) / (index.frequency.get(symbol, 0) + 10))

    def _load(self, site: LeanSite) -> Index:
        toolchain = site.file.toolchain
        folders: list[str | Path] = [
            *toolchain.env.get("LEAN_PATH", "").split(os.pathsep),
            toolchain.lean.parent.parent / "lib" / "lean",
        ]
        modules = site.ask(list[tuple[str, int]], "modules")
        keys = [f"{toolchain.githash} {name} {size} {_stamp(name, folders)}" for name, size in modules]
        whole = hashlib.sha256("\n".join(sorted(keys)).encode()).hexdigest()
        cache_dir().mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(cache_dir() / _FILE, timeout=600, isolation_level=None)) as store:
            store.execute("pragma synchronous = normal")
            store.executescript(_SCHEMA)
            if cached := store.execute("select data from indexes where key = ?", [whole]).fetchone():
                return msgspec.msgpack.decode(cached[0], type=Index)
            lemmas: list[Lemma] = []
            fresh: list[tuple[str, bytes]] = []
            for number, key in enumerate(keys):
                if cached := store.execute("select data from modules where key = ?", [key]).fetchone():
                    lemmas += msgspec.msgpack.decode(cached[0], type=list[Lemma])
                    continue
                if len(fresh) % 500 == 20:
                    self._notify(f"Indexing imported lemmas, only this once: module {number} of {len(keys)}")
                found = [lemma for _, lemma in site.ask(list[tuple[int, Lemma]], "lemmas", module=number)]
                fresh.append((key, msgspec.msgpack.encode(found)))
                lemmas += found
            index = Index.of(sorted(lemmas, key=lambda lemma: lemma.name))
            store.execute("begin immediate")
            store.executemany("replace into modules values (?, ?)", fresh)
            store.execute("replace into indexes values (?, ?)", [whole, msgspec.msgpack.encode(index)])
            store.execute(
                "delete from indexes where rowid <= (select max(rowid) from indexes) - ?", [_INDEXES_KEPT]
            )
            store.execute("commit")
        return index


def _stamp(module: str, folders: list[str | Path]) -> str:
    """What changes when a module is built again."""
    relative = module.replace("«", "").replace("»", "").replace(".", "/") + ".olean"
    for folder in filter(None, folders):
        if (file := Path(folder, relative)).is_file():
            return f"{file} {file.stat().st_mtime_ns}"
    return ""
