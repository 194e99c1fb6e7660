"""`prover3d prove`, as a user runs it."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

EXAMPLE = Path(__file__).parents[3] / "examples" / "theorem.lean"
FAULTS = Path(__file__).parents[2] / "cases" / "faults"
EASY = "theorem easy (n : Nat) : n ≤ n + 1 := by\n  sorry\n"
FALSE = "theorem wrong (n : Nat) : n + 1 ≤ n := by\n  sorry\n"


@pytest.fixture
def only(lean_file):
    """Options that offer just these tactics, saved the way Windows editors do."""

    def options(*tactics):
        path = lean_file("\ufeff" + "\r\n\r\n".join(tactics), "tactics.txt")
        return ["--filter", "topk", "--generator", f"list:{path}"]

    return options


def test_the_example_is_proved_and_compiles_with_no_warning(cli, plain_lean, tmp_path):
    copy = Path(shutil.copy(EXAMPLE, tmp_path))
    done = cli("prove", copy, "--write", "--time", 60)
    assert done.returncode == 0, done.stdout + done.stderr
    assert plain_lean(copy) == []


def test_without_write_a_proof_is_a_diff_and_the_file_stays(cli, lean_file, only):
    path = lean_file(EASY + FALSE)
    done = cli("prove", f"{path}:2", *only("omega"))
    assert done.returncode == 0 and "-  sorry\n+  omega\n" in done.stdout and "wrong: " not in done.stdout
    assert path.read_text() == EASY + FALSE


def test_the_diff_is_utf8_whatever_the_locale(cli, lean_file, only):
    env = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert "n ≤ n + 1" in cli("prove", lean_file(EASY), *only("omega"), env=env, encoding="utf-8").stdout


def test_json_has_one_object_a_hole_and_an_open_hole_gives_status_1(cli, lean_file, only):
    path = lean_file(f'#eval IO.println "noise"\n{EASY}{FALSE}')
    done = cli("prove", path, "--json", "--write", *only("omega"))
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    fields = ("file", "line", "column", "theorem", "status", "proof", "tactics_run", "candidates_generated")
    assert [[row[field] for field in fields] for row in rows] == [
        [str(path), 3, 2, "easy", "proved", "omega", 1, 1],
        [str(path), 5, 2, "wrong", "failed", None, 1, 1],
    ]
    assert done.returncode == 1 and path.read_text().count("sorry") == 1


def test_only_conditional_writes_a_proof_that_rests_on_an_axiom(cli, lean_file, only):
    text = f"axiom cheat (n : Nat) : n + 1 ≤ n\n{FALSE}"
    path, options = lean_file(text), only("exact cheat n")
    done = cli("prove", path, "--write", *options)
    assert (done.returncode, path.read_text()) == (1, text) and "conditional" in done.stdout
    assert "rests on cheat" in done.stdout
    assert cli("prove", path, "--write", "--conditional", *options).returncode == 0
    assert path.read_text() == text.replace("sorry", "exact cheat n")


def test_what_cannot_start_gets_one_message_with_its_remedy(cli, lean_file, tmp_path, only):
    lean_file('name = "demo"\n[[lean_lib]]\nname = "Demo"\n', "project/lakefile.toml")
    lean_file("def one := 1\n", "project/Demo/Basic.lean")
    for target, remedy in [
        (tmp_path / "Missing.lean", "Give the path"),
        (lean_file("theorem t : True := trivial -- sorry\n", "Done.lean"), "Write `sorry`"),
        (lean_file(f"import Nowhere.Basic\n{EASY}", "Lost.lean"), "Nowhere"),
        (lean_file(f"import Demo.Basic\n{EASY}", "project/Demo/Use.lean"), "lake build"),
    ]:
        done = cli("prove", target, *only("omega"))
        assert (done.returncode, done.stdout) == (2, "")
        assert done.stderr.count("error: ") == 1 and remedy in done.stderr and "Traceback" not in done.stderr


def test_a_project_gives_its_options_dependencies_and_settings(cli, lean_file, listed, tmp_path):
    lean_file('name = "dep"\n[[lean_lib]]\nname = "Dep"\n', "dep/lakefile.toml")
    lean_file("module\npublic axiom ours (n : Nat) : n + 1 ≤ n\n", "dep/Dep.lean")
    lakefile = 'name = "demo"\nleanOptions = { autoImplicit = false }\n[[lean_lib]]\nname = "Demo"\n'
    lean_file(f'{lakefile}[[require]]\nname = "dep"\npath = "../dep"\n', "mon été/lakefile.toml")
    lean_file('allow-axiom = ["ours"]\nfilter = "topk"\n', "mon été/prover3d.toml")
    implicit = "theorem loose (xs : List α) : xs = xs := by\n  sorry\n"
    path = lean_file(f"module\nimport Dep\n{FALSE}{implicit}", "mon été/Demo.lean")
    toolchain = listed.open("").toolchain
    lake = [toolchain.lean.with_name("lake"), "build", "Dep"]
    subprocess.run(lake, cwd=path.parent, env=toolchain.env, check=True, capture_output=True)
    rows = [json.loads(line) for line in cli("prove", path, "--json", "--write").stdout.splitlines()]
    assert rows[0]["status"] == "proved" and "ours" in rows[0]["proof"]
    assert [row["status"] for row in rows[1:]] == ["error"]
    assert path.read_text().endswith(implicit)


def test_a_later_file_sees_the_proofs_just_written(cli, lean_file, listed, only):
    lean_file('name = "demo"\n[[lean_lib]]\nname = "Demo"\n', "project/lakefile.toml")
    first = lean_file(EASY, "project/Demo/A.lean")
    second = lean_file("import Demo.A\ntheorem b (m : Nat) : m ≤ m + 1 := sorry\n", "project/Demo/B.lean")
    toolchain = listed.open("").toolchain
    lake = [toolchain.lean.with_name("lake"), "build", "Demo.A"]
    subprocess.run(lake, cwd=first.parents[1], env=toolchain.env, check=True, capture_output=True)
    done = cli("prove", first, second, "--write", *only("exact Nat.le_succ n", "exact easy m"))
    assert done.returncode == 0 and second.read_text().endswith(":= by exact easy m\n")


def test_each_project_has_its_own_settings(cli, lean_file, only):
    text = f"axiom cheat (n : Nat) : n + 1 ≤ n\n{FALSE}"
    lean_file('allow-axiom = ["cheat"]\n', "a/prover3d.toml")
    paths = lean_file(text, "a/A.lean"), lean_file(text, "b/B.lean")
    done = cli("prove", *paths, "--json", *only("exact cheat n"))
    assert [json.loads(line)["status"] for line in done.stdout.splitlines()] == ["proved", "conditional"]


def test_each_sorry_that_is_passed_over_is_named(cli, lean_file, only):
    done = cli("prove", FAULTS / "unreached.lean", *only("omega"))
    named = re.findall(r":(\d+):\d+: left alone: (\S+ \S+)", done.stderr)
    assert (done.returncode, named) == (1, [("2", "Lean does"), ("5", "Lean does"), ("7", "`stop` gives")])

    macro = 'macro "later" : tactic => `(tactic| sorry)\ntheorem t : False := by later\n'
    for rest, status, reason in [
        (f"#exit\n{FALSE}", 0, ":5:2: left alone: Lean does not read past `#exit`"),
        ("def data : Nat := sorry\n", 1, ":3:18: left alone: it is data"),
        (macro, 1, ":4:8: left alone: a `sorry` comes in here through a macro"),
        (f"set_option warn.sorry false\n{macro}", 1, ":5:0: left alone: a `sorry` comes in"),
    ]:
        done = cli("prove", lean_file(EASY + rest), *only("omega"))
        assert done.returncode == status and reason in done.stderr and done.stderr.count("left alone") == 1

    path = lean_file("theorem t : 1 = 1 ∧ 1 = 2 := by\n  constructor\n  · sorry\n  · stop rfl\n")
    assert [cli("prove", f"{path}:{line}", *only("omega")).returncode for line in (1, 3)] == [1, 0]


def test_a_proof_that_cannot_be_written_blocks_no_other(cli, tmp_path, only, plain_lean):
    path = Path(shutil.copy(FAULTS / "guard_msgs.lean", tmp_path))
    done = cli("prove", path, "--write", *only("omega"))
    assert done.returncode == 1 and ":3:39: not written" in done.stderr
    assert path.read_text().count("by omega") == 2 and plain_lean(path) == []


def test_a_second_interrupt_says_where_the_proofs_are(lean_file, only):
    text = f"{EASY}{FALSE}#eval IO.sleep 600000\n"
    path = lean_file(text)
    options = ["--json", "--write", "--tactic-time", "600", "--time", "600", *only("omega", "sleep 600000")]
    command = [sys.executable, "-m", "prover3d.app", "prove", path, *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert json.loads(process.stdout.readline())["status"] == "proved"
        for _ in range(2):
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(1)
            process.send_signal(signal.SIGINT)
        said = process.communicate(timeout=60)[1]
    assert path.read_text() == text and "Traceback" not in said
    assert Path(re.search(r"were found is at (.*)", said)[1]).read_text() == text.replace("sorry", "omega", 1)


MINE = """\
from prover3d.core import Candidate

class Mine:
    slow = False
    def prepare(self, runner): print("noise")
    def propose(self, query): return [Candidate("exact id (by omega)", -1.0)]
"""


def test_a_class_of_ones_own_is_a_generator_but_a_project_cannot_name_it(cli, lean_file, tmp_path):
    module, path = lean_file(MINE, "code/mine.py"), lean_file(EASY)
    env = os.environ | {"PYTHONPATH": str(module.parent), "PYTHONDONTWRITEBYTECODE": "1"}
    options = ["--filter", "topk", "--generator", "py:mine:Mine"]
    assert (
        json.loads(cli("prove", path, "--json", *options, env=env).stdout)["proof"] == "exact id (by omega)"
    )
    batch = ["batch", path, "--headless", "--out", tmp_path / "run", *options]
    assert cli(*batch, env=env).returncode == 0
    assert json.loads((tmp_path / "run" / "results.jsonl").read_text())["proof"] == "exact id (by omega)"
    module.write_text(MINE.replace("omega", "simp"))
    assert "py:mine:Mine" in (changed := cli(*batch, env=env)).stderr and changed.returncode == 2
    module.write_text(MINE.replace('print("noise")', "{}['lost']"))
    broken = cli("batch", path, "--headless", *options, env=env)
    assert broken.returncode == 2 and "KeyError: 'lost'" in broken.stderr

    assert "PYTHONPATH" in cli("prove", path, *options).stderr
    assert "is no generator" in cli("prove", path, "--generator", "py:mine:Candidate", env=env).stderr
    lean_file('generator = ["py:mine:Mine"]\n', "prover3d.toml")
    assert "may not set py:mine:Mine" in cli("prove", path, env=env).stderr


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_a_stop_in_the_middle_of_a_tactic_leaves_no_lean(lean_file, only, stop):
    path = lean_file(EASY + FALSE)
    options = ["--json", "--write", "--tactic-time", "600", "--time", "600", *only("omega", "sleep 600000")]
    command = [sys.executable, "-m", "prover3d.app", "prove", path, *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert json.loads(process.stdout.readline())["status"] == "proved"
        children = psutil.Process(process.pid).children(recursive=True)
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(0.5)
        process.send_signal(stop)
        assert "Traceback" not in process.communicate(timeout=60)[1]
    _, left = psutil.wait_procs(children, timeout=20)
    assert children and all(child.status() == psutil.STATUS_ZOMBIE for child in left)
    kept = EASY if stop == signal.SIGKILL else EASY.replace("sorry", "omega")
    assert path.read_text() == kept + FALSE
