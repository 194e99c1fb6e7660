"""`batch` and `report` count a theorem only when all of it is proved."""

import json
import shutil
from pathlib import Path

import pytest

from prover3d.sessions.records import read_record
from prover3d.sessions.runs.folder import read_results

CASES = Path(__file__).parents[2] / "cases"


@pytest.fixture
def batch(cli, lean_file, tmp_path):
    def run(*targets):
        tactics = lean_file("omega\n", "tactics.txt")
        options = ["--headless", "--filter", "topk", "--generator", f"list:{tactics}"]
        done = cli("batch", *targets, *options, "--out", tmp_path / "run")
        assert done.returncode == 0, done.stderr
        (summary,) = json.loads(cli("report", tmp_path / "run", "--json").stdout)["runs"]
        return read_results(tmp_path / "run"), summary

    return run


def test_a_row_is_proved_only_if_its_named_theorem_is_whole(batch, lean_file, tmp_path):
    statements = {
        "pair": "theorem pair (a : Nat) : a ≤ a ∧ a < a + 1 := by\n  constructor\n  · sorry\n  · sorry",
        "leans": "theorem lem : 1 = 2 := sorry\ntheorem leans : False := by\n  have := lem\n  sorry",
        "label": "theorem no : 1 = 2 := by sorry\ntheorem yes : 1 = 1 := by sorry",
        "n": "axiom ax : 1 = 2\ntheorem n.step : 1 = 1 := by sorry\ntheorem n : 1 = 2 := n.step.trans ax",
        "unnamed": "theorem helper : 1 = 1 := by sorry\ntheorem main : 1 = 2 := by omega",
        "poly": "theorem poly.{u} (α : Sort u) : 1 = 2 := by sorry\ntheorem yes : 1 = 1 := by sorry",
        "told": ") /-- theorem told says so -/ example : 1 = 1 := by /- a /- nested -/ remark -/",
        "done": "theorem done : 1 = 1 := rfl\ntheorem other : 2 = 2 := by sorry",
    }
    rows = (json.dumps({"name": name, "formal_statement": text}) for name, text in statements.items())
    headed = {
        "name": "x",
        "header": "theorem no : 1 = 2 := sorry",
        "formal_statement": "theorem t : 1 = 1 :=",
    }
    own = lean_file("\n".join([*rows, json.dumps(headed)]), "own.jsonl")
    found, summary = batch(
        CASES / "faults/several_holes.jsonl", CASES / "faults/sorry_in_statement.jsonl", own
    )
    assert {row.theorem: (row.status, *row.rests_on) for row in found} == {
        "sketch": ("failed",), "halves": ("failed",), "main": ("failed",),
        "ans": ("conditional", "ans_solution"), "inl": ("conditional", "sorry"),
        "pair": ("proved",), "leans": ("conditional", "lem"), "label": ("failed",), "done": ("error",),
        "n": ("error",), "unnamed": ("error",), "poly": ("failed",), "told": ("proved",), "t": ("proved",),
    }  # fmt: skip
    assert (summary["problems"], summary["statuses"]["proved"]) == (14, 3)
    (pair,) = (row for row in found if row.theorem == "pair")
    assert (pair.proof, pair.tactics_run) == ("omega\n  · omega", 2)
    started = next(iter(read_record(tmp_path / "run" / pair.record)))
    assert (started.hole.file, started.hole.line) == (str(own), 1)


def test_rows_may_end_as_people_write_them(batch, tmp_path):
    found, _ = batch(shutil.copy(CASES / "faults/row_endings.jsonl", tmp_path / "ROWS.JSONL"))
    assert [row.status for row in found] == ["proved"] * 22


def test_theorems_and_holes_are_counted_apart_also_after_a_resume(batch, cli, tmp_path):
    def counts(summary):
        return (
            summary["problems"], summary["statuses"]["proved"], summary["pass_at"]["1"]["value"],
            summary["holes"], summary["hole_statuses"]["proved"],
        )  # fmt: skip

    assert counts(batch(CASES / "faults/sketch.lean")[1]) == (2, 1, 0.5, 5, 4)
    assert "old rule" not in (shown := cli("report", tmp_path / "run").stdout) and "Holes" in shown

    results = tmp_path / "run" / "results.jsonl"
    lines = results.read_text().splitlines(keepends=True)
    results.write_text("".join([lines[1], *lines[3:]]))
    found, summary = batch(CASES / "faults/sketch.lean")
    assert counts(summary) == (2, 1, 0.5, 5, 4) and [row.problem for row in found] == [1, 3, 4, 0, 2]


def test_a_hole_after_an_unproved_lemma_is_conditional(batch, lean_file):
    text = "axiom lem : 1 = 2\nexample : False := by\n  have := lem\n  sorry\n"
    (row,), summary = batch(lean_file(text))
    assert (row.status, row.rests_on, summary["statuses"]["proved"]) == ("conditional", ("lem",), 0)


def test_a_run_of_the_first_release_opens_and_says_what_its_count_rests_on(cli, tmp_path):
    run = CASES / "stored" / "run-1"
    (summary,) = json.loads(cli("report", run, "--json").stdout)["runs"]
    assert (summary["audited"], summary["problems"], summary["statuses"]["proved"]) == (False, 5, 4)
    shown = cli("report", run, "--html", tmp_path / "report.html").stdout
    assert "old rule" in " ".join(shown.split()) and "old rule" in (tmp_path / "report.html").read_text()
    for row in read_results(run):
        assert list(read_record(run / row.record))[-1].result.status == row.status
