import json
import subprocess
import sys


def doctor(*arguments):
    command = [sys.executable, "-m", "prover3d.app", "doctor", *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def test_json_names_a_lean_that_runs(tmp_path):
    done = doctor(tmp_path, "--json")
    facts = json.loads(done.stdout)
    assert (done.returncode, facts["problem"], facts["project"]) == (0, None, None)
    assert facts["lean_version"] in subprocess.check_output([facts["lean"], "--version"], text=True)


def test_an_unbuilt_project_is_described_and_fails_with_the_remedy(tmp_path):
    (tmp_path / "lakefile.toml").write_text('name = "p"\n[[lean_lib]]\nname = "P"\n')
    (tmp_path / "P.lean").write_text("")
    (tmp_path / "Use.lean").write_text("import P\n")
    done = doctor(tmp_path / "Use.lean")
    assert done.returncode == 2
    assert f"project       {tmp_path}\n" in done.stdout
    assert "`lake build P`" in done.stderr and "Traceback" not in done.stderr


def test_a_missing_file_is_named(tmp_path):
    done = doctor(tmp_path / "Absent.lean")
    assert done.returncode == 2
    assert "Absent.lean does not exist" in done.stderr
