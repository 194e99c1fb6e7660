import hashlib
import json
from pathlib import Path

import pytest

from prover3d.core.errors import Prover3DError
from prover3d.core.lean.types import Hole
from prover3d.core.settings import Settings
from prover3d.sessions.runs.grid import expand
from prover3d.sessions.runs.manifest import Problem, Selection
from prover3d.sessions.runs.targets import read_targets


def plan(target, listings=None, told=None, backend="worker", **selection):
    targets = read_targets(Selection((str(target),), **selection), backend)
    return targets.problems(listings or {}, (told if told is not None else []).append)


def write_rows(file, *rows):
    file.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), encoding="utf-8")
    return file


def listed(file, line, theorem, kind="tactic"):
    return Problem(str(file), line, theorem, "", Hole(str(file), line, 0, line, 5, theorem, kind))


@pytest.mark.parametrize(
    "row",
    [
        {"header": "import Std\n", "formal_statement": "theorem t : True := by"},
        {"header": "import Std", "formal_statement": "theorem t : True := by\r\n  "},
        {"header": "import Std\r\n", "formal_statement": "theorem t : True :="},
        {"formal_statement": "import Std\ntheorem t : True := by\n"},
        {"formal_statement": "theorem t : True :=", "lean4_code": "import Std\ntheorem t : True := by sorry"},
    ],
)
def test_every_style_of_row_gives_the_same_lean_file(tmp_path, row):
    (problem,) = plan(write_rows(tmp_path / "b.jsonl", row))
    assert problem.text == "import Std\ntheorem t : True := by sorry\n"


def test_rows_saved_with_a_mark_crlf_and_blank_lines_read_as_clean_ones(tmp_path):
    rows = [{"name": name, "formal_statement": f"/- \u2028 -/ theorem {name} : True := by"} for name in "ab"]
    clean = write_rows(tmp_path / "clean.jsonl", *rows)
    messy = tmp_path / "messy.jsonl"
    messy.write_bytes(b"\xef\xbb\xbf" + clean.read_bytes().rstrip().replace(b"\n", b"\r\n\r\n"))
    assert [(one.theorem, one.text) for one in plan(messy)] == [
        (one.theorem, one.text) for one in plan(clean)
    ]
    assert [one.line for one in plan(messy)] == [1, 3]


def test_a_bad_row_is_a_problem_with_its_line_and_cause(tmp_path):
    file = tmp_path / "b.jsonl"
    file.write_bytes(
        b'{oops\n[]\n{"name": "a"}\n{"lean4_code": "theorem t : True := trivial"}\n{"name": "\xe9"}\n'
    )
    problems = plan(file)
    assert [one.line for one in problems if one.error] == [1, 2, 3, 4, 5]
    assert problems[2].theorem == "a" and "formal_statement" in problems[2].error
    assert "must end in" in problems[3].error


def test_a_split_is_chosen_and_a_wrong_one_lists_those_there_are(tmp_path):
    rows = [
        {"name": split, "split": split, "lean4_code": "example : True := by"} for split in ("valid", "test")
    ]
    file = write_rows(tmp_path / "b.jsonl", *rows)
    assert [one.theorem for one in plan(file, split="test")] == ["test"]
    with pytest.raises(Prover3DError, match="test, valid"):
        plan(file, split="train")


@pytest.mark.parametrize("salt", ["", "pepper"])
def test_a_sample_is_the_theorems_with_the_smallest_hashes_in_file_order(tmp_path, salt):
    file, names = tmp_path / "A.lean", [f"Nat.t{number}" for number in range(30)]
    file.touch()
    holes = [listed(file, line + 1, names[line // 2]) for line in range(60)]
    smallest = sorted(names, key=lambda name: hashlib.sha256((salt + name).encode()).digest())[:5]
    sample = plan(file, {str(file): holes}, sample=5, sample_salt=salt)
    assert sample == [hole for hole in holes if hole.theorem in smallest]


def test_a_sample_keeps_a_file_that_could_not_be_read_and_tells_of_data(tmp_path):
    good, bad, told = tmp_path / "A.lean", tmp_path / "B.lean", []
    for file in (good, bad):
        file.write_text("sorry")
    holes = [listed(good, 1, "a"), listed(good, 2, "b"), listed(good, 3, "d", "data")]
    listings = {str(good): holes, str(bad): [Problem(str(bad), 1, None, "", error="no such import")]}
    assert [one.error for one in plan(tmp_path, listings, told, sample=1)] == [None, "no such import"]
    assert len(told) == 1 and "A.lean:3" in told[0]


def test_a_project_gives_its_own_files_that_may_have_holes(tmp_path):
    for name in ("B.lean", "Sub/A.lean", "lakefile.lean", ".lake/packages/x/X.lean", "notes.txt"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("example : True := sorry")
    (tmp_path / "Done.lean").write_text("example : True := trivial")
    targets = read_targets(Selection((str(tmp_path), str(tmp_path / "B.lean"))), "worker")
    assert [str(Path(file).relative_to(tmp_path)) for file in targets.lean_files] == ["B.lean", "Sub/A.lean"]


def test_a_leandojo_benchmark_is_matched_to_a_checkout(tmp_path):
    file = tmp_path / "A.lean"
    file.touch()
    place = {"url": "u", "commit": "c", "file_path": "A.lean", "start": [9, 1], "traced_tactics": []}
    entries = [place | {"full_name": name} for name in ("_private.A.0.N.a", "N.term")]
    entries += [place | {"full_name": "gone", "file_path": "Gone.lean"}, {"full_name": "broken"}]
    benchmark = tmp_path / "test.json"
    benchmark.write_text("[\n" + ",\n".join(map(json.dumps, entries)) + "]")
    listings = {str(file): [listed(file, 2, "N.a"), listed(file, 10, "N.a"), listed(file, 20, "N.other")]}
    problems = {one.theorem: one for one in plan(benchmark, listings, project=str(tmp_path))}
    assert set(problems) == {"N.a", "N.term", "gone", None}
    assert problems["N.a"].hole.line == 10
    assert "proved with `by`" in problems["N.term"].error and "no such file" in problems["gone"].error
    assert problems[None].line == 5 and "entry 4" in problems[None].error
    with pytest.raises(Prover3DError, match="checkout of u at c with --project"):
        plan(benchmark, project=str(tmp_path / "elsewhere"))


@pytest.mark.parametrize(
    ("name", "options", "complaint"),
    [
        ("missing.lean", {}, "No such file"),
        ("notes.txt", {}, "not a folder or"),
        ("rows.json", {}, "must be named .jsonl"),
        ("empty.jsonl", {}, "no hole"),
        ("empty.jsonl", {"backend": "leandojo"}, "only LeanDojo benchmarks"),
        (".", {"split": "test"}, "--split"),
    ],
)
def test_a_target_that_makes_no_sense_is_refused(tmp_path, name, options, complaint):
    for present in ("notes.txt", "rows.json", "empty.jsonl"):
        (tmp_path / present).touch()
    with pytest.raises(Prover3DError, match=complaint):
        plan(tmp_path / name, **options)


def test_a_grid_gives_no_k_to_the_run_without_a_filter():
    cells, seeds = expand(Settings(n=64), ["k=8,16", "filter=none,dpp", "seed=3,5"], 1)
    assert list(cells) == ["none", "dpp-k8", "dpp-k16"] and seeds == (3, 5)
    assert cells["dpp-k16"] == Settings(n=64, k=16, seed=3)
    assert expand(Settings(seed=2), [], 3) == ({"": Settings(seed=2)}, (2, 3, 4))


@pytest.mark.parametrize("axes", [["k"], ["k=0"], ["k=8,"], ["filter=best"], ["model=a"], ["k=1", "k=2"]])
def test_a_bad_grid_is_refused(axes):
    with pytest.raises(Prover3DError, match="--grid"):
        expand(Settings(), axes, 1)
