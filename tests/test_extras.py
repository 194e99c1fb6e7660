"""A plain install does the usual work, and says how to get the rest."""

import json
import shlex
import subprocess
import sys

import pytest

from prover3d.core.transition.stored import T5Config, write_config

OPTIONAL = ("torch", "transformers", "huggingface_hub", "sklearn", "rouge_score", "sacrebleu", "ray")
# Python takes a None in `sys.modules` for a module that is not installed.
HIDING = f"import sys; sys.modules.update(dict.fromkeys({OPTIONAL}))"


@pytest.fixture
def plain(cli, lean_file, tmp_path, monkeypatch):
    """The command line, with the extras hidden from it and from the processes that it starts."""
    lean_file("theorem swap (a b : Nat) : a + b = b + a := by\n  sorry\n", "A.lean")
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / "sitecustomize.py").write_text(HIDING)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"), prepend=":")
    return lambda line: cli(*line.split(), cwd=tmp_path)


def test_proving_imports_nothing_heavy_even_where_it_is_installed(lean_file):
    file = lean_file("example (a b : Nat) : a + b = b + a := by\n  sorry\n")
    command = [sys.executable, "-X", "importtime", "-m", "prover3d.app", "prove", file]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    imported = {line.rpartition("|")[2].strip() for line in lines}
    assert "prover3d.core.transition.light" in imported
    assert not imported & {*OPTIONAL, "scipy", "textual", "rattler", "jinja2", "urllib3"}


def test_a_plain_install_runs_reports_and_describes_itself(plain, tmp_path):
    assert plain("batch A.lean --headless --jobs 1 --out run").returncode == 0
    assert json.loads((tmp_path / "run" / "results.jsonl").read_text())["status"] == "proved"
    assert plain("report run").returncode == 0
    facts = json.loads(plain("doctor --json").stdout)
    assert (facts["torch"], facts["devices"]) == (None, ["cpu"])

    done = plain("train run --out model")
    assert done.returncode == 2 and "Training needs torch" in done.stderr


@pytest.mark.parametrize(
    ("line", "extra"),
    [
        ("prove A.lean --generator hf:some/model", "torch"),
        ("batch A.lean --headless --jobs 1 --generator hf:some/model --out run", "torch"),
        ("prove A.lean --order critic --critic some/model", "torch"),
        ("prove A.lean --model t5", "torch"),
        ("prove A.lean --device cuda", "torch"),
        ("batch A.lean --headless --ray auto --out run", "ray"),
    ],
)
def test_what_needs_an_extra_gives_the_command_that_installs_it(plain, tmp_path, line, extra):
    (tmp_path / "t5").mkdir()
    write_config(tmp_path / "t5", T5Config("combined", {}, False, True, 256, 96, 128))
    done = plain(line)
    assert done.returncode == 2 and "Traceback" not in done.stderr
    (command,) = (shlex.split(line) for line in done.stderr.splitlines() if "prover3d[" in line)
    assert sys.executable in command and "install" in command and command[-1] == f"prover3d[{extra}]"


def test_a_misspelt_device_is_not_blamed_on_torch(plain):
    done = plain("prove A.lean --device gpu")
    assert done.returncode == 2 and "no device 'gpu'" in done.stderr and "torch" not in done.stderr
