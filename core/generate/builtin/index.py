"""Lemmas indexed by what they match. The index of a set of imports is kept in the cache."""

import functools
import hashlib
import sqlite3
import threading
import zlib
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from contextlib import closing, suppress
from typing import Any, TypeVar

import msgspec

from prover3d.core.errors import LoadError
from prover3d.core.generate.builtin.paths import Table, Term
from prover3d.core.lean.protocol import Lemma, ListLemmas
from prover3d.core.lean.types import Environment
from prover3d.core.lean.worker import WorkerDied
from prover3d.core.paths import cache_dir

T = TypeVar("T")

_TABLES = ("goal", "left", "right", "bound", "premise")
_FILE = "lemmas-4.sqlite"
_INDEXES_KEPT = 24
_RARE = 80
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
_SCHEMA = """
pragma synchronous = normal;
create table if not exists modules (key text primary key, data blob);
create table if not exists indexes (key text primary key, data blob);
"""


class Index(msgspec.Struct):
    lemmas: list[Lemma]
    tables: dict[str, Table]
    """`goal` by conclusion, `left` and `right` by an equation's sides, `bound` by an inequality's, and
    `premise` by the first premise."""
    frequency: dict[str, int]
    """In how many conclusions each symbol stands."""
    rare: dict[str, list[int]]
    """The rows of those conclusions, for each symbol that stands in few."""
    last_names: dict[str, list[int]]
    """The rows of the lemmas whose names end in each component."""

    @classmethod
    def of(cls, lemmas: Iterable[Lemma]) -> "Index":
        lemmas = list(lemmas)
        entries: dict[str, list[tuple[str, int]]] = {name: [] for name in _TABLES}
        having: dict[str, list[int]] = {}
        last_names: dict[str, list[int]] = {}
        for row, lemma in enumerate(lemmas):
            last_names.setdefault(lemma.name.rpartition(".")[2], []).append(row)
            statement = lemma.statement
            term = Term(statement.conclusion)
            for symbol in dict.fromkeys(term.symbols):
                having.setdefault(symbol, []).append(row)
            entries["goal"].append((statement.conclusion, row))
            for table, side in zip(("left", "right"), term.sides(), strict=False):
                entries[table].append((term.path(side), row))
            if term.head in ("LE.le", "LT.lt"):
                entries["bound"] += [(term.path(side), row) for side in term.arguments()[1:]]
            if statement.premises and not statement.variables:
                entries["premise"].append((statement.premises[0], row))
        tables = {name: Table.of(found) for name, found in entries.items()}
        frequency = {symbol: len(rows) for symbol, rows in having.items()}
        rare = {symbol: rows for symbol, rows in having.items() if len(rows) <= _RARE}
        return cls(lemmas, tables, frequency, rare, last_names)


def imported_index(environment: Environment, keys: list[str], notify: Callable[[str], None]) -> Future[Index]:
    """Done at once if it is cached. Otherwise a second Lean builds it, so that the first can search."""
    whole = hashlib.sha256("\n".join(sorted(keys)).encode()).hexdigest()
    future: Future[Index] = Future()
    store = _Store(notify)
    if cached := store.recall("indexes", whole, Index):
        future.set_result(cached)
        return future
    second_lean = environment.imports_alone()

    def read() -> Index:
        with second_lean() as imports:
            return _build(imports, keys, whole, store, notify)

    def build() -> None:
        try:
            with suppress(
                WorkerDied, LoadError
            ):  # Another Lean goes on from the module that this one reached.
                return future.set_result(read())
            future.set_result(read())
        except (WorkerDied, LoadError) as error:
            future.set_exception(LoadError(f"Indexing the imported lemmas failed twice. {error}"))
        except Exception as error:
            future.set_exception(error)

    # A daemon, since each module is stored as it is read, and the next run goes on from there.
    threading.Thread(target=build, daemon=True).start()
    return future


def _build(
    imports: Environment, keys: list[str], whole: str, store: "_Store", notify: Callable[[str], None]
) -> Index:
    lemmas: list[Lemma] = []
    fresh = 0
    for number, key in enumerate(keys):
        if (found := store.recall("modules", key, list[Lemma])) is None:
            if (fresh := fresh + 1) % 1000 == 20:
                notify(f"Indexing imported lemmas, only this once: module {number} of {len(keys)}")
            found = [lemma for _, lemma in imports.ask(ListLemmas(number))]
            store.keep("modules", key, found)
        lemmas += found
    index = Index.of(sorted(lemmas, key=lambda lemma: lemma.name))
    store.keep("indexes", whole, index)
    store.execute("delete from indexes where rowid <= (select max(rowid) from indexes) - ?", _INDEXES_KEPT)
    return index


class _Store:
    """The indexes in the cache. What is damaged counts as absent, and what cannot be written is not kept."""

    def __init__(self, notify: Callable[[str], None]) -> None:
        self._path = cache_dir() / _FILE
        self._notify = functools.cache(notify)  # Each thing is said once.

    def recall(self, table: str, key: str, kind: type[T]) -> T | None:
        if row := self.execute(f"select cast(data as blob) from {table} where key = ?", key):
            with suppress(zlib.error, msgspec.DecodeError):
                return msgspec.msgpack.decode(zlib.decompress(row[0] or b""), type=kind)
        return None

    def keep(self, table: str, key: str, value: object) -> None:
        # Level 0 only adds a checksum. SQLite has none, and would hand back a damaged value.
        data = zlib.compress(msgspec.msgpack.encode(value), 0)
        self.execute(f"replace into {table} values (?, ?)", key, data)

    def execute(self, statement: str, *values: object) -> Any:
        """The first row, if there is one."""
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self._path, timeout=600, isolation_level=None)) as database:
                database.executescript(_SCHEMA)
                return database.execute(statement, values).fetchone()
        except (OSError, sqlite3.Error, UnicodeDecodeError) as error:
            # The last comes of a complaint that quotes damaged bytes.
            if (
                isinstance(error, UnicodeDecodeError)
                or getattr(error, "sqlite_errorcode", 0) % 256 in _DAMAGED
            ):
                with suppress(OSError):
                    self._path.unlink(missing_ok=True)
                    return self._notify(f"{self._path} is damaged, so it is made again")
            return self._notify(
                f"Cannot use {self._path}: {error}. Every run will index the lemmas again. "
                "Set PROVER3D_CACHE to a folder that you can write to."
            )
