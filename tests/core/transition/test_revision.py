"""A world in which only what has just run at a goal tells how the next tactic will fare."""

import random

import pytest

from prover3d.core.generate.types import Candidate
from prover3d.core.transition.load import load_model
from prover3d.core.transition.training.loop import Plan, train
from prover3d.core.transition.types import Expansion, Transition

GOAL = "a b : Nat\n⊢ a = b"
CANDIDATES = [Candidate(f"{head} [h{number}]", -1) for number in range(10) for head in ("simp", "grind")]


def transitions(simp_works, grind_seconds):
    return tuple(
        Transition(each, "progress" if simp_works else "error", 0.002, each.tactic, False)
        if "simp" in each.tactic
        else Transition(each, "error", grind_seconds, "", False)
        for each in CANDIDATES
    )


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    rng, folder = random.Random(0), tmp_path_factory.mktemp("recall")
    world = [
        Expansion(
            f"M{i % 12}", f"t{i}", GOAL, False, transitions(rng.random() < 0.5, rng.choice([0.01, 0.1]))
        )
        for i in range(160)
    ]
    report = train(world, folder, Plan(epochs=8), "cpu")
    return load_model(str(folder), "cpu"), report.metrics


def test_what_ran_at_a_goal_revises_the_tactics_like_it(trained):
    first = trained[0].predict(GOAL, None, CANDIDATES)
    assert 0.2 < first.success[-2] < 0.8
    for works, seconds in [(True, 0.01), (False, 0.1), (True, 0.1)]:
        revised = first.revise(range(8), transitions(works, seconds)[:8])
        assert revised.success[-2] == pytest.approx(float(works), abs=0.15)
        assert revised.seconds[-1] == pytest.approx(seconds, rel=0.5)


def test_a_tactic_is_never_judged_by_its_own_result_or_a_later_one(trained):
    """Of the ten `simp`s, the four of the first draw can only be guessed."""
    assert 0.65 < trained[1]["f1"] < 0.95
