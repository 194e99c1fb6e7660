"""LeanDojo cannot run on the Lean that the tests have. Its real classes do, with a script for Lean."""

import json
import os
import subprocess
import sys
from pathlib import Path
from unittest.mock import create_autospec

import pytest

from prover3d.core.errors import Prover3DError
from prover3d.core.lean.dojo import DojoDocument
from prover3d.core.prover import Prover
from prover3d.core.settings import Settings

# Stands in for `lake env lean`, and speaks the protocol of LeanDojo's REPL.
LAKE = f"""#!{sys.executable}
import json, sys, time
states = ["⊢ p → p"]
def say(state=None, error=None):
    print("REPL>", json.dumps({{"sid": len(states) - 1, "tacticState": state, "error": error}}), flush=True)
say(states[0])
for line in sys.stdin:
    request = json.loads(line)
    state, tactic = states[request["sid"]], request["cmd"]
    moves = {{("⊢ p → p", "intro h"): "h : p\\n⊢ p", ("h : p\\n⊢ p", "exact h"): "no goals"}}
    moves[state, "skip"] = state
    if tactic == "sleep":
        time.sleep(60)
    elif tactic == "abort":
        sys.exit(1)
    elif (state, tactic) in moves:
        states.append(moves[state, tactic])
        say(states[-1])
    else:
        say(error="proof contains `sorry`" if tactic == "sorry" else "tactic failed")
"""


@pytest.fixture(scope="module")
def lean_dojo(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DISABLE_REMOTE_CACHE", "1")
        patch.setenv("GITHUB_ACCESS_TOKEN", "")
        patch.setenv("CACHE_DIR", str(tmp_path_factory.mktemp("dojo")))
        import lean_dojo
    return lean_dojo


def checkout(folder, toolchain):
    folder.mkdir()
    (folder / "lean-toolchain").write_text(f"leanprover/lean4:{toolchain}\n")
    (folder / "A.lean").write_text(f"-- {folder}\ntheorem t (p : Prop) : p → p := id\n")
    (folder / "Lean4Repl.lean").touch()
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@localhost"]
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Begin", "--no-gpg-sign"]):
        subprocess.run([*git, *command], check=True)
    return str(folder), subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()


@pytest.fixture
def repository(lean_dojo, tmp_path, monkeypatch):
    url, commit = checkout(tmp_path / "repo", "v4.20.0")
    repo = lean_dojo.LeanGitRepo(url, commit)
    lean_dojo.data_extraction.cache.cache.store(Path(url), repo.get_cache_dirname() / repo.name)
    (tmp_path / "lake").write_text(LAKE, encoding="utf-8")
    (tmp_path / "lake").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    # These three read the syntax trees that only a real trace has.
    traced = create_autospec(lean_dojo.TracedFile, instance=True)
    traced.abs_path = lean_dojo.get_traced_repo_path(repo) / "A.lean"
    monkeypatch.setattr(lean_dojo.Dojo, "_locate_traced_file", lambda self, path: traced)
    monkeypatch.setattr(lean_dojo.Dojo, "_get_modified_proof", lambda self, file: "")
    monkeypatch.setattr(lean_dojo, "check_proof", create_autospec(lean_dojo.check_proof, return_value=True))
    return url, commit


@pytest.fixture
def document(repository):
    return DojoDocument(*repository, Path("A.lean"), "t", 2)


def test_each_of_leandojos_answers_becomes_an_outcome(document):
    with document.enter(document.theorems()[0]) as runner:
        tactics = ["skip", "rfl", "sorry", "run_tac pure ()", "intro h"]
        outcomes = list(runner.run(runner.roots[0], tactics, lambda: 5))
        assert [one.status for one in outcomes] == ["unchanged", "error", "error", "refused", "progress"]
        assert outcomes[1].message == "tactic failed" and runner.memory() > 0
        (state,) = outcomes[-1].states
        assert state.text == "h : p\n⊢ p"
        assert [one.status for one in runner.run(state, ["exact h", "skip"], lambda: 5)] == ["solved"]


def test_states_outlive_a_time_out_and_a_crash(document):
    with document.enter(document.theorems()[0]) as runner:
        (state,) = next(runner.run(runner.roots[0], ["intro h"], lambda: 5)).states
        limits = iter([0.1, 5, 5])
        outcomes = runner.run(state, ["sleep", "abort", "exact h"], lambda: next(limits))
        assert [one.status for one in outcomes] == ["timeout", "crashed", "solved"]
        assert len(runner.restarts) == 2


@pytest.mark.parametrize(("accepted", "status"), [(True, "proved"), (False, "failed")])
def test_a_search_ends_with_leandojos_own_check(lean_dojo, document, tmp_path, accepted, status):
    lean_dojo.check_proof.return_value = accepted
    (tmp_path / "tactics").write_text("rfl\nintro h\nexact h\n")
    settings = Settings(generator=(f"list:{tmp_path / 'tactics'}",), filter="topk", backend="leandojo")
    with Prover(settings) as prover:
        result = prover.attempt(document, document.theorems()[0])
    theorem, proof = lean_dojo.check_proof.call_args.args
    assert result.status == status
    assert theorem.full_name == "t" and proof.split() == ["by", "intro", "h", "exact", "h"]


def test_a_repository_that_is_not_traced_is_refused(lean_dojo, tmp_path):
    with pytest.raises(Prover3DError, match=r"has not traced.*lean_dojo\.trace"):
        DojoDocument(*checkout(tmp_path / "repo", "v4.19.0"), Path("A.lean"), "t", 2)


def test_batch_names_a_toolchain_that_leandojo_cannot_drive(cli, tmp_path, monkeypatch):
    url, commit = checkout(tmp_path / "repo", "v4.33.0")
    entry = {"url": url, "commit": commit, "file_path": "A.lean", "full_name": "t", "start": [2, 1]}
    (tmp_path / "test.json").write_text(json.dumps([entry]))
    monkeypatch.setenv("DISABLE_REMOTE_CACHE", "1")
    monkeypatch.setenv("GITHUB_ACCESS_TOKEN", "")
    monkeypatch.setenv("CACHE_DIR", str(tmp_path / "cache"))
    done = cli(
        "batch", tmp_path / "test.json", "--backend", "leandojo", "--filter", "topk", "--out", tmp_path / "o"
    )
    assert done.returncode == 2
    assert "pinned to Lean 4.33.0, and LeanDojo drives only Lean 4.3 to 4.20" in done.stderr
