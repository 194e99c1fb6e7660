"""A damaged cache mends itself, and one that cannot be written says so."""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from prover3d.core import Prover, Prover3DError, Settings
from prover3d.core.lean import environment
from prover3d.core.lean.host import WorkerHost
from prover3d.core.library import store
from prover3d.core.library.lemmas import Library
from prover3d.core.toolchain import build

# With so few imports, indexing takes a moment.
SMALL = "prelude\nimport Init.Core\ntheorem one : True := by\n  sorry\ntheorem two : True := by\n  sorry\n"


@pytest.fixture
def cache(listed, tmp_path, monkeypatch):
    """A cache of the test's own, with a copy of the compiled worker. Lean is found on PATH."""
    toolchain = listed.open("").toolchain
    worker = build.worker_library(toolchain, print)
    shutil.copytree(worker, tmp_path / "cache" / "workers" / worker.name)
    monkeypatch.setenv("PROVER3D_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PATH", f"{toolchain.lean.parent}{os.pathsep}{os.environ['PATH']}")
    return tmp_path / "cache"


def cut(file):
    os.truncate(file, file.stat().st_size // 2)


def scribble(file):
    file.write_bytes(file.read_bytes().replace(b"Prover3D", b"Prover4D"))


def test_doctor_mends_a_worker_that_is_cut_short(cache, cli):
    cut(*cache.glob("workers/*/Prover3D.olean"))
    done = cli("doctor", cache)
    assert done.returncode == 0 and "damaged" in done.stderr
    with Prover(Settings(filter="topk"), pytest.fail) as prover:
        assert len(prover.open(cache / "A.lean", SMALL).holes()) == 2


@pytest.mark.parametrize("damage", [cut, scribble, os.remove])
def test_any_damage_to_a_compiled_module_is_mended(listed, cache, lean_file, monkeypatch, damage):
    toolchain = listed.open("").toolchain
    lean_file("import Prover3D.Z\ndef a := z", "source/Prover3D/A.lean")
    monkeypatch.setattr(build, "SOURCE", lean_file("def z := 1", "source/Prover3D/Z.lean").parents[1])
    module = build.worker_library(toolchain, print) / "Prover3D" / "A.olean"
    whole = module.read_bytes()
    damage(module)
    build.worker_library(toolchain, print)
    assert module.read_bytes() == whole
    build.worker_library(toolchain, pytest.fail)


def test_a_worker_that_cannot_be_stored_names_the_remedy(cache):
    shutil.rmtree(cache)
    cache.touch()  # Permissions would not stop root.
    with Prover(Settings(filter="topk")) as prover, pytest.raises(Prover3DError, match="Set PROVER3D_CACHE"):
        prover.open(cache.with_name("A.lean"), SMALL)


def indexed(listed):
    """The imported lemmas as a new run finds them, and what it says."""
    file, said = listed.open(SMALL), []
    library = Library(said.append, None)
    with file.enter(file.holes()[0]) as runner:
        library.prepare(runner.environment)
    assert library.find("Eq.symm")
    return list(library.imported.lemmas), said


def misspell(file):
    file.write_bytes(file.read_bytes().replace(b"Eq.symm", b"Eq.symn"))


def sql(statement):
    def damage(file):
        with closing(sqlite3.connect(file)) as database:
            database.executescript(statement)

    return damage


@pytest.mark.parametrize(
    "damage",
    [
        cut,
        lambda file: file.write_text("no database " * 99),
        misspell,
        lambda file: file.write_bytes(file.read_bytes().replace(b"CREATE TABLE", b"CREATE \xffABLE")),
        sql("update modules set data = substr(data, 1, 99)"),
        sql("update modules set data = null"),
        sql("alter table modules drop column data"),
    ],
)
def test_damaged_modules_are_read_again(listed, cache, monkeypatch, damage):
    lemmas, _ = indexed(listed)
    shutil.rmtree(cache / store._INDEXES)
    damage(*cache.glob("*.sqlite"))
    assert indexed(listed)[0] == lemmas
    monkeypatch.setattr(environment, "WorkerHost", None)
    assert indexed(listed) == (lemmas, [])


@pytest.mark.parametrize("damage", [cut, misspell, lambda file: os.truncate(file, 0)])
def test_a_damaged_index_is_made_again(listed, cache, monkeypatch, damage):
    lemmas, _ = indexed(listed)
    damage(*(cache / store._INDEXES).iterdir())
    assert indexed(listed)[0] == lemmas
    monkeypatch.setattr(environment, "WorkerHost", None)
    assert indexed(listed) == (lemmas, [])


@pytest.mark.parametrize(("name", "block"), [(store._MODULES, Path.mkdir), (store._INDEXES, Path.touch)])
def test_an_index_that_cannot_be_stored_is_used_all_the_same(listed, cache, name, block):
    block(cache / name)
    (message,) = indexed(listed)[1]
    assert "Set PROVER3D_CACHE" in message


@pytest.mark.parametrize(("deaths", "statuses"), [(1, ["proved", "proved"]), (2, ["error", "proved"])])
def test_a_death_of_the_indexing_lean_spares_the_later_holes(cache, monkeypatch, deaths, statuses):
    starved = [WorkerHost(Settings(memory=1)) for _ in range(deaths)]
    monkeypatch.setattr(
        environment, "WorkerHost", lambda settings: starved.pop() if starved else WorkerHost(settings)
    )
    with Prover(Settings(filter="topk")) as prover:
        file = prover.open(cache / "A.lean", SMALL)
        assert [prover.attempt(file, hole).status for hole in file.holes()] == statuses
    assert not starved
