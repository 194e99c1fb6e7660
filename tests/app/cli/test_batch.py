"""`prover3d batch` as a user runs it, on real Lean."""

import json
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from prover3d.core.search.events import Finished, Ran
from prover3d.sessions.records import read_record
from prover3d.sessions.runs.folder import read_manifest, read_results

TACTICS = "rfl\nomega\nintro h\nexact h\nconstructor\nsimp\nassumption\ndecide\n"

# The command, with a limit on the size of its files from the moment when its worker has started.
LIMITED = """
import resource, sys
from prover3d.app.cli.main import main
from prover3d.app.dashboard.log import Log
limit = int(sys.argv.pop(1))
Log.began = lambda *_: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
main()
"""


@pytest.fixture
def options(tmp_path):
    (tmp_path / "tactics.txt").write_text(TACTICS)
    generator = f"list:{tmp_path / 'tactics.txt'}"
    return ["--headless", "--out", str(tmp_path / "run"), "--generator", generator, "--filter", "topk"]


def counting(file):
    """A command that leaves one mark each time that it is elaborated."""
    return f'#eval do (← IO.FS.Handle.mk "{file}" .append).putStr "x"\n'


def test_the_holes_of_a_folder_are_attempted_and_recorded(cli, tmp_path, options):
    source = "theorem easy (a b : Nat) : a + b = b + a := by sorry\ntheorem no : 1 = 2 := sorry\n"
    source += "def data : Nat := sorry\ntheorem leans : 2 = 1 ∧ True := ⟨no.symm, by sorry⟩\n"
    (tmp_path / "A.lean").write_text(source, encoding="utf-8")
    (tmp_path / "B.lean").write_text("import Missing\nexample : True := sorry\n")
    done = cli("batch", tmp_path, *options)
    assert done.returncode == 0, done.stderr
    run = tmp_path / "run"
    rows = {row.theorem: row for row in read_results(run)}
    assert set(rows) == {"easy", "no", "leans", None}
    assert [rows[name].status for name in ("easy", "no", None)] == ["proved", "failed", "error"]
    assert "Missing" in rows[None].reason and "A.lean:3: this sorry is data" in done.stderr
    assert "4/4 done" in done.stderr and "\x1b" not in done.stderr and "pass@1" in done.stdout

    events = list(read_record(run / rows["easy"].record))
    assert sum(isinstance(event, Ran) for event in events) == rows["easy"].tactics_run > 0
    assert isinstance(events[-1], Finished) and events[-1].result.proof == rows["easy"].proof
    assert read_manifest(run).toolchains[0].startswith("4.")
    assert (tmp_path / "A.lean").read_text(encoding="utf-8") == source

    other = cli("batch", tmp_path, *options, "-k", "3")
    assert other.returncode == 2 and "k = 4, not 3" in other.stderr
    (tmp_path / "A.lean").write_text(source + "\n", encoding="utf-8")
    edited = cli("batch", tmp_path, *options)
    assert edited.returncode == 2 and "A.lean has changed" in edited.stderr
    assert len(read_results(run)) == 4


def test_rows_of_both_styles_run_and_bad_ones_are_counted(cli, tmp_path, options):
    header = counting(tmp_path / "marks") + 'notation "ℕ" => Nat\n'
    rows = [
        {"name": "a", "header": header, "formal_statement": "theorem a (n : ℕ) : n + 0 = n := by\n"},
        {"name": "b", "header": header, "formal_statement": "theorem b : Missing.thing 1 := by"},
        {"name": "c", "lean4_code": f"{header}theorem c (p : Prop) :\n    p → p ∧ p := by sorry"},
    ]
    (tmp_path / "rows.jsonl").write_text("\n".join([*map(json.dumps, rows), "", "{oops"]))
    done = cli("batch", tmp_path / "rows.jsonl", *options)
    assert done.returncode == 0, done.stderr
    results = [(row.theorem, row.line, row.status) for row in read_results(tmp_path / "run")]
    assert results == [("a", 1, "proved"), ("b", 2, "error"), ("c", 3, "proved"), (None, 5, "error")]
    assert "rows.jsonl:2" in done.stderr and "rows.jsonl:5" in done.stderr
    assert (tmp_path / "marks").read_text() == "x"


def test_rows_that_all_fail_to_load_stop_the_run_and_leave_no_result(cli, tmp_path, options):
    row = {"header": "import Missing\n", "formal_statement": "example : True := by"}
    (tmp_path / "rows.jsonl").write_text(f"{json.dumps(row)}\n" * 50)
    done = cli("batch", tmp_path / "rows.jsonl", *options)
    assert done.returncode == 2 and "Missing" in done.stderr and "Traceback" not in done.stderr
    assert read_results(tmp_path / "run") == []


def test_a_grid_elaborates_a_file_once_and_a_seed_repeats_on_other_workers(cli, tmp_path, options):
    theorems = [f"theorem t{n} (p : Prop) : p → {'p ∧ ' * n}p := by simp\n" for n in range(1, 5)]
    (tmp_path / "A.lean").write_text(counting(tmp_path / "marks") + "".join(theorems), encoding="utf-8")
    command = ["batch", tmp_path / "A.lean", *options, "--reprove", "--sample", "3", "--max-tactics", "12"]
    command += ["--grid", "filter=none,random", "--grid", "k=2,3", "--attempts", "2"]

    def outcomes(out, jobs):
        done = cli(*command, "--out", tmp_path / out, "--jobs", jobs)
        assert done.returncode == 0 and "Filters by K" in done.stdout, done.stderr
        return {
            (cell.name, row.theorem, row.seed): [
                event.tactic for event in read_record(cell / row.record) if isinstance(event, Ran)
            ]
            for cell in (tmp_path / out).glob("[a-z]*")
            for row in read_results(cell)
        }

    first = outcomes("one", "1")
    assert (tmp_path / "marks").read_text() in ("x", "xx")  # To list the theorems, and for all attempts.
    assert len(first) == 3 * 3 * 2 and outcomes("two", "2") == first
    drawn = {seed: [ran for key, ran in sorted(first.items()) if key[2] == seed] for seed in (0, 1)}
    assert drawn[0] != drawn[1]


def test_a_leandojo_benchmark_runs_against_a_checkout(cli, tmp_path, options):
    (tmp_path / "repo").mkdir()
    (tmp_path / "repo/A.lean").write_text("theorem N.a : 1 = 1 := by simp\ntheorem N.b : 2 = 2 := by simp\n")
    entry = {"url": "u", "commit": "c", "file_path": "A.lean", "full_name": "N.b", "start": [2, 1]}
    (tmp_path / "test.json").write_text(json.dumps([entry]))
    done = cli("batch", tmp_path / "test.json", "--project", tmp_path / "repo", *options)
    assert done.returncode == 0, done.stderr
    assert [(row.theorem, row.status) for row in read_results(tmp_path / "run")] == [("N.b", "proved")]


def test_a_run_resumes_after_every_kind_of_stop_with_nothing_lost_or_repeated(cli, tmp_path, options):
    (tmp_path / "tactics.txt").write_text("sleep 40\nrfl\n")
    (tmp_path / "A.lean").write_text("".join(f"theorem t{n} : {n} = {n} := sorry\n" for n in range(70)))
    arguments = ["batch", str(tmp_path / "A.lean"), *options]
    results, kept = tmp_path / "run/results.jsonl", []

    def stored():
        return read_results(results.parent) if results.exists() else []

    def start():
        command = [sys.executable, "-m", "prover3d.app", *arguments]
        run = psutil.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True)
        more(run)
        return run

    def more(run):
        wanted = len(stored()) + 2
        while len(stored()) < wanted:
            assert run.poll() is None, run.stderr.read()
            time.sleep(0.01)

    def stop(run, how):
        family = run.children(recursive=True)
        how()
        said = run.communicate(timeout=30)[1]
        deadline = time.monotonic() + 10
        while any(map(alive, family)):
            assert time.monotonic() < deadline
            time.sleep(0.05)
        assert stored()[: len(kept)] == kept and len(stored()) < 70 and "Traceback" not in said
        kept[:] = stored()
        return run.returncode, said

    run = start()
    run.suspend()
    second = cli(*arguments)
    run.resume()
    assert second.returncode == 2 and "Another run is using" in second.stderr
    max(run.children(), key=lambda child: len(child.children())).kill()
    more(run)
    status, said = stop(run, lambda: os.killpg(run.pid, signal.SIGINT))
    assert status == 130 and "A runner died" in said and "same command" in said

    run = start()
    assert stop(run, run.kill)[0] == -signal.SIGKILL

    # A limit on the size of files fails a write part of the way through, as a full disk does.
    limit = results.stat().st_size + 100
    arguments = ["-c", LIMITED, str(limit), *arguments]
    full = subprocess.run([sys.executable, *arguments], capture_output=True, text=True)
    assert full.returncode == 2 and "Cannot write in" in full.stderr and results.stat().st_size == limit

    done = cli(*arguments[3:])
    assert done.returncode == 0 and f"{len(kept)} of them already stored" in done.stderr
    assert stored()[: len(kept)] == kept
    assert sorted(row.problem for row in stored() if row.status == "proved") == list(range(70))
    assert set(results.parent.glob("records/*.gz")) == {results.parent / row.record for row in stored()}


def alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
