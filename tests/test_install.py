"""What gets installed, and at which versions."""

import re
import tomllib
from pathlib import Path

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
