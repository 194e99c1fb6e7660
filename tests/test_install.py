"""What gets installed, and at which versions."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
EXTRAS = PYPROJECT["project"]["optional-dependencies"]


def ranges(*lists):
    wanted = [Requirement(line) for lines in lists for line in lines]
    return [(canonicalize_name(each.name), each.specifier) for each in wanted if each.name != "prover3d"]


def test_every_requirement_has_a_plain_pin_within_its_range():
    lines = [line for line in (ROOT / ".ci" / "constraints.txt").read_text().splitlines() if line[0] != "#"]
    assert [line for line in lines if not re.fullmatch(r"[\w.-]+==[\w.]+", line)] == []
    pins = {canonicalize_name(name): version for name, version in (line.split("==") for line in lines)}
    lists = PYPROJECT["build-system"]["requires"], PYPROJECT["project"]["dependencies"], *EXTRAS.values()
    stale = [name for name, allowed in ranges(*lists) if name not in pins or pins[name] not in allowed]
    assert not stale, "Run .ci/pin."


def test_leandojo_gets_a_gitpython_that_works_with_an_older_git():
    allowed = dict(ranges(EXTRAS["leandojo"]))["gitpython"]
    assert "3.2.1" in allowed and "3.3.0" not in allowed


@pytest.fixture
def run(tmp_path):
    """`./run` in a clone whose pip only notes its arguments. It gives pip's calls."""
    for name in ("run", "pyproject.toml", ".ci/constraints.txt", "core/errors.py"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copy(ROOT / name, tmp_path / name)
    (tmp_path / ".venv/lib").mkdir(parents=True)
    (tmp_path / ".venv/lib/library.py").touch()
    (tmp_path / ".venv/bin").mkdir()
    (tmp_path / ".venv/bin/python").symlink_to(sys.executable)
    for name, script in {"pip": 'echo "$*" >>calls', "prover3d": "", "pytest": ""}.items():
        (tmp_path / ".venv/bin" / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / ".venv/bin" / name).chmod(0o755)

    def run(command):
        (tmp_path / "calls").write_text("")
        environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
        subprocess.run(["./run", *command.split()], cwd=tmp_path, env=environment, check=True)
        return (tmp_path / "calls").read_text().splitlines()

    return run


@pytest.mark.parametrize(
    ("arguments", "extras"),
    [
        ("", []),
        ("prove train --device cpu --model light --generator server:http://localhost:8000", []),
        ("train --help", []),
        ("train runs --out model --device cuda", ["torch"]),
        ("prove A.lean --generator hf:name", ["torch"]),
        ("tui --device=cuda:1", ["torch"]),
        ("prove A.lean --model t5", ["torch"]),
        ("batch A --ray auto --critic name --backend=leandojo", ["ray", "torch", "leandojo"]),
    ],
)
def test_run_installs_what_the_command_needs_once_and_unpinned(run, tmp_path, arguments, extras):
    for model in ("light", "t5"):
        (tmp_path / model).mkdir()
        (tmp_path / model / "config.json").write_text(f'{{"network": {{"architecture": "{model}"}}}}')
    calls = run(f"prover3d {arguments}")
    installs = [call.rpartition(tmp_path.name)[2] for call in calls if "--editable" in call]
    assert installs == ["", *(f"[{extra}]" for extra in extras)] and set(extras) <= set(EXTRAS)
    assert ("torch" in " ".join(calls)) == ("torch" in extras) and "--constraint" not in " ".join(calls)
    assert run(f"prover3d {arguments}") == []


def test_run_pins_development_and_follows_the_pins(run, tmp_path):
    calls = run("pytest")
    assert calls[-1].endswith("[dev]")
    assert all("constraints.txt --no-build-isolation" in call for call in calls)
    assert run("pytest") == run("prover3d train runs") == []
    (tmp_path / ".ci/constraints.txt").write_text("numpy==2.0.0\n")
    assert run("pytest") == calls


def test_run_leaves_bytecode_though_python_is_told_to_write_none(run, tmp_path):
    run("prover3d")
    assert {file.name.partition(".")[0] for file in tmp_path.rglob("*.pyc")} == {"errors", "library"}
    (tmp_path / "edited.py").touch()
    (tmp_path / ".venv/bin/prover3d").write_text("#!/bin/sh\npython -m edited\n")
    run("prover3d")
    assert list(tmp_path.glob("__pycache__/edited.*.pyc"))
