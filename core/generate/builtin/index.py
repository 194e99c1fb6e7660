"""Lemmas indexed by what they match. The index of a set of imports is kept in the cache."""

import hashlib
import os
import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import closing, contextmanager
from pathlib import Path

import msgspec

from prover3d.core.errors import Prover3DError
from prover3d.core.generate.builtin.paths import Table, Term
from prover3d.core.lean.document import Lean, LeanFile
from prover3d.core.lean.protocol import Lemma
from prover3d.core.lean.site import LeanSite
from prover3d.core.paths import cache_dir

_TABLES = ("goal", "left", "right", "bound", "premise")
_FILE = "lemmas-3.sqlite"
_INDEXES_KEPT = 24
_RARE = 80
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


def imported_index(site: LeanSite, keys: list[str], notify: Callable[[str], None]) -> Future[Index]:
    """Done at once if it is cached. Otherwise a second Lean builds it, so that the first can search."""
    whole = hashlib.sha256("\n".join(sorted(keys)).encode()).hexdigest()
    future: Future[Index] = Future()
    with _store() as store:
        if cached := store.execute("select data from indexes where key = ?", [whole]).fetchone():
            future.set_result(msgspec.msgpack.decode(cached[0], type=Index))
            return future
    header = site.header()

    def build() -> None:
        try:
            with closing(Lean(site.file.lean.settings)) as lean:
                text = f"{header}\nexample : True := by sorry\n"
                file = LeanFile(lean, site.file.path, text, site.file.toolchain, site.file.setup)
                future.set_result(_build(LeanSite(file, file.holes()[0]), keys, whole, notify))
        except Exception as error:
            future.set_exception(error)

    # A daemon, since each module is stored as it is read, and the next run goes on from there.
    threading.Thread(target=build, daemon=True).start()
    return future


def _build(site: LeanSite, keys: list[str], whole: str, notify: Callable[[str], None]) -> Index:
    lemmas: list[Lemma] = []
    fresh = 0
    with _store() as store:
        for number, key in enumerate(keys):
            if cached := store.execute("select data from modules where key = ?", [key]).fetchone():
                lemmas += msgspec.msgpack.decode(cached[0], type=list[Lemma])
                continue
            if (fresh := fresh + 1) % 1000 == 20:
                notify(f"Indexing imported lemmas, only this once: module {number} of {len(keys)}")
            found = [lemma for _, lemma in site.ask(list[tuple[int, Lemma]], "lemmas", module=number)]
            store.execute("replace into modules values (?, ?)", [key, msgspec.msgpack.encode(found)])
            lemmas += found
        index = Index.of(sorted(lemmas, key=lambda lemma: lemma.name))
        store.execute("replace into indexes values (?, ?)", [whole, msgspec.msgpack.encode(index)])
        store.execute(
            "delete from indexes where rowid <= (select max(rowid) from indexes) - ?", [_INDEXES_KEPT]
        )
    return index


@contextmanager
def _store() -> Iterator[sqlite3.Connection]:
    path = cache_dir() / _FILE
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=600, isolation_level=None)) as store:
            store.executescript(_SCHEMA)
            yield store
    except (OSError, sqlite3.Error) as error:
        raise Prover3DError(f"Cannot use {path}: {error}. Delete it, or set PROVER3D_CACHE.") from None


def module_keys(site: LeanSite) -> list[str]:
    """One for each imported module, which changes with it."""
    toolchain = site.file.toolchain
    folders: list[str | Path] = [
        *toolchain.env.get("LEAN_PATH", "").split(os.pathsep),
        toolchain.prefix / "lib" / "lean",
    ]
    modules = site.ask(list[tuple[str, int]], "modules")
    return [f"{toolchain.githash} {name} {size} {_stamp(name, folders)}" for name, size in modules]


def _stamp(module: str, folders: list[str | Path]) -> str:
    """What changes when a module is built again."""
    relative = module.replace("«", "").replace("»", "").replace(".", "/") + ".olean"
    for folder in filter(None, folders):
        if (file := Path(folder, relative)).is_file():
            return f"{file} {file.stat().st_mtime_ns}"
    return ""
