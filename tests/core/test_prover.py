"""Mistakes in a program that uses the API."""

import math

import numpy as np
import pytest

from prover3d.core import Candidate, Draw, Prover, Prover3DError, Settings, resolve_settings


@pytest.mark.parametrize(
    "wrong", [{"filter": "nope"}, {"k": 0}, {"generator": "builtin"}, {"time": math.nan}]
)
def test_settings_are_checked(wrong):
    with pytest.raises(Prover3DError, match=f"Bad setting.*{next(iter(wrong))}"):
        Prover(Settings(**wrong))


@pytest.mark.parametrize("wrong", ["simp", Candidate("simp", math.nan), Candidate("simp", -math.inf)])
def test_a_bad_candidate_is_named(listed, monkeypatch, wrong):
    monkeypatch.setattr(listed, "propose", lambda query: [Candidate("trivial", -1.0), wrong])
    with pytest.raises(Prover3DError, match=r"A generator gave .*simp"):
        listed.attempt("example : True := by sorry", ["trivial"])


def test_a_bad_draw_is_refused(listed):
    class Mine:
        needs_model = False

        def draw(self, pool, k, rng):
            return wrong

    chances = np.ones(2)
    listed.offer(["rfl", "omega"])
    with Prover(generator=listed, filter=Mine()) as prover:
        file = prover.open("Scratch.lean", "example : 1 = 2 := by sorry")
        picks = [(0,), (0, 0), (-1,), (2,), np.array([0, 1])]  # The first is wrong when it comes again.
        for wrong in [[0], Draw((0,), [1.0, 0.0]), *(Draw(each, chances) for each in picks)]:  # noqa: B007
            with pytest.raises(Prover3DError, match="A filter"):
                prover.attempt(file, file.holes()[0])


def test_paths_in_a_settings_file_are_beside_it(lean_file):
    tactics = lean_file("rfl", "project/tactics.txt")
    lean_file('generator = ["list:tactics.txt"]\nmodel = "."\n', "project/prover3d.toml")
    settings = resolve_settings({}, tactics.parent / "Deep" / "File.lean")
    assert (settings.generator, settings.model) == ((f"list:{tactics}",), str(tactics.parent))
