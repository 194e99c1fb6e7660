"""Settings at the command line, where several projects meet."""

import json

import pytest

AXIOM = "axiom oracle : False\ntheorem wrong : 2 = 1 := by\n  sorry\n"


@pytest.fixture
def options(lean_file, tmp_path):
    lean_file('allow-axiom = ["oracle"]', "all/a/prover3d.toml")
    lean_file(AXIOM, "all/a/A.lean")
    lean_file(AXIOM, "all/b/B.lean")
    lean_file(json.dumps({"id": "t", "formal_statement": "theorem t : 2 = 1 := sorry"}), "all/b/rows.jsonl")
    tactics = lean_file("exact oracle.elim", "tactics")
    return ["--filter", "topk", "--generator", f"list:{tactics}", "--out", tmp_path / "run"]


@pytest.mark.parametrize(
    "targets",
    [["a/A.lean", "b/B.lean"], ["b", "a"], ["."], ["a", "b/rows.jsonl"], ["b", "a", "--project", "a"]],
)
def test_a_run_refuses_projects_whose_settings_differ(cli, tmp_path, options, targets):
    done = cli("batch", *targets, *options, cwd=tmp_path / "all")
    assert done.returncode == 2 and "differ in allow-axiom" in done.stderr
    assert not (tmp_path / "run").exists()


def test_an_option_that_holds_for_both_lets_them_share_a_run_which_opens_whatever_it_allowed(
    cli, tmp_path, options
):
    assert cli("batch", tmp_path / "all", *options, "--allow-axiom", "oracle").returncode == 0
    (manifest,) = (tmp_path / "run").glob("*.json")
    stored = json.loads(manifest.read_text())
    assert stored["settings"]["allow_axiom"] == ["oracle"]
    stored["settings"]["allow_axiom"] = ["sorryAx"]
    manifest.write_text(json.dumps(stored))
    assert cli("report", tmp_path / "run").returncode == 0


@pytest.mark.parametrize("command", ["prove", "batch", "tui"])
def test_sorry_cannot_be_allowed(cli, lean_file, command):
    done = cli(command, lean_file(AXIOM), "--allow-axiom", "sorryAx")
    assert done.returncode == 2 and "allow-axiom cannot name sorryAx" in done.stderr
