"""Mistakes in a program that uses the API."""

import math

import pytest

from prover3d.core import Candidate, Prover, Prover3DError, Settings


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
