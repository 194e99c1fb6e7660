"""Routine tactics run early, whatever the model predicts and the filter picks."""

from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace

from prover3d.core import Draw
from prover3d.core.errors import Prover3DError
from prover3d.core.prover import Prover
from prover3d.core.search.events import Proposed, Ran
from prover3d.core.settings import Settings
from prover3d.core.transition.types import Predictions

DOUBLE = "def double : List Nat → List Nat\n  | [] => []\n  | x :: xs => x :: x :: double xs\n"
ODD = "opaque Odd : Nat → Prop\naxiom odd_one : Odd 1\naxiom odd_step {n : Nat} : Odd n → Odd (n + 2)\n"
GOALS = [
    "example (a b : Nat) (h : a < b) : a + 1 ≤ b := by sorry",
    "example : ∀ a b : Nat, a < b → a / 2 ≤ b := by sorry",
    f"{DOUBLE}example (xs : List Nat) : (double xs).length = 2 * xs.length := by sorry",
    f"{ODD}example : Odd 1 := by sorry",
    f"{ODD}example (k : Nat) (h : Odd k) : Odd (k + 2) := by sorry",
]


class Worst:
    """It picks the one candidate that the generator likes least."""

    needs_model = False

    def draw(self, pool, k, rng):
        picked = np.flatnonzero(~pool.tried)[-1:]
        return Draw(tuple(picked.tolist()), np.isin(np.arange(len(pool.logp)), picked).astype(float))


@pytest.fixture(scope="module")
def misled():
    with Prover(
        Settings(max_tactics=45, time=120, allow_axiom=("odd_one", "odd_step")), filter=Worst()
    ) as it:
        yield it


def attempt(prover, text, **settings):
    file, events = prover.open("Routine.lean", text), []
    return prover.attempt(file, file.holes()[0], events.append, replace(prover.settings, **settings)), events


@pytest.mark.parametrize("text", GOALS)
def test_no_filter_starves_a_routine_proof(misled, text):
    assert attempt(misled, text)[0].status == "proved"


def test_it_is_a_setting_that_the_papers_preset_turns_off(misled):
    def unpicked(**settings):
        result, events = attempt(misled, GOALS[2], **settings)
        first = next(event for event in events if isinstance(event, Proposed))
        return result.status, bool(first.routine)

    assert unpicked(routine=False, max_tactics=3) == ("failed", False)
    assert unpicked(preset="paper", max_tactics=1) == ("failed", False)
    assert unpicked(preset="paper", routine=True) == ("proved", True)


def test_filters_meet_the_same_routine_candidates(prover):
    def routine(name):
        _, events = attempt(prover, "example (a : Nat) : a + 1 < a := by sorry", filter=name, max_tactics=30)
        first = next(event for event in events if isinstance(event, Proposed))
        ran = {event.candidate for event in events if isinstance(event, Ran) and event.node == 0}
        assert ran >= set(first.routine)
        return {first.candidates[index].tactic for index in first.routine}

    assert routine("dpp") == routine("topk") == routine("random") >= {"simp", "omega", "decide", "grind"}


def test_a_model_that_gives_no_numbers_is_named():
    class Damaged:
        device = "cpu"

        def predict(self, state, theorem, candidates):
            nothing = np.full(len(candidates), np.nan)
            return Predictions(success=nothing, seconds=nothing, promise=nothing, embeddings=nothing[:, None])

    with Prover(model=Damaged()) as prover, pytest.raises(Prover3DError, match="damaged"):
        attempt(prover, GOALS[0])


def test_grind_is_given_no_reducible_definition(prover):
    text = (Path(__file__).parents[2] / "cases" / "faults" / "abbreviation.lean").read_text()
    result, events = attempt(prover, text, time=60)
    first = next(event for event in events if isinstance(event, Proposed))
    listed = [each.tactic.partition("grind [")[2] for each in first.candidates]
    assert result.status == "proved" and "find, insert]" in listed
    assert not any("Map" in names.rstrip("]").split(", ") for names in listed)


@pytest.mark.parametrize(
    "statement",
    [f": {' + '.join(['x * y'] * 1200)} = y", f"(h : {' ∧ '.join(['x < 9'] * 1200)}) : x * y = y"],
    ids=["sum", "conjunction"],
)
def test_a_very_deep_goal_gets_candidates(prover, statement):
    text = f"set_option maxRecDepth 100000\nexample (x y : Nat) {statement} := by sorry"
    result, _ = attempt(prover, text, max_tactics=2, tactic_time=0.1, time=60)
    assert result.status == "failed" and result.candidates_generated > 20
