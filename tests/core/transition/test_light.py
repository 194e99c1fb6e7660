import json
import math
import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from prover3d.core.errors import Prover3DError
from prover3d.core.generate.types import Candidate
from prover3d.core.transition.features import GoalFeatures, tag
from prover3d.core.transition.load import load_model
from prover3d.core.transition.printed import shorten

GOAL = "x y : Nat\n⊢ x * y = 3"


def predict(light, *tactics, traits=("stock",), logp=-2.0):
    return load_model(str(light[0]), "auto").predict(
        GOAL, None, [Candidate(t, logp, "", traits) for t in tactics]
    )


def test_it_learns_which_tactic_suits_which_goal(light):
    found = predict(light, "rw [mul_comm]", "rw [add_comm]", "simp")
    assert found.success[0] > 0.9 and found.success[1] < 0.1 and found.success[2] > 0.9
    assert found.promise[0] > 0.8 and found.promise[1:].max() < 0.1


def test_it_reads_the_generators_traits(light):
    assert predict(light, "exact foo", traits=("fits:True",)).success[0] > 0.8
    assert predict(light, "exact foo", traits=("fits:False",)).success[0] < 0.2


def test_it_works_without_traits_or_scores(light):
    found = predict(light, "rw [mul_comm]", "rw [add_comm]", traits=(), logp=math.nan)
    assert found.success[0] > 0.8 and found.success[1] < 0.2


def test_times_are_in_seconds_and_a_time_out_costs_its_limit(light):
    assert predict(light, "rw [mul_comm]", "simp", "grind").seconds == pytest.approx([4e-4, 4e-3, 1], rel=0.4)


def test_tactics_with_one_effect_coincide(light):
    simp, dsimp, rewrite = predict(light, "simp", "dsimp", "rw [mul_comm]").embeddings
    assert simp @ dsimp > 0.95 and abs(simp @ rewrite) < 0.3


def test_any_text_gets_a_prediction_that_its_neighbours_do_not_change(light):
    model = load_model(str(light[0]), "cpu")
    texts = st.text(st.sampled_from("ab.:⊢ \n()[]<;>✝₁∀=_-𝔽"), max_size=30)

    @given(texts, st.lists(texts, min_size=1, max_size=3), st.floats())
    @settings(max_examples=150, derandomize=True, deadline=None, database=None)
    def check(goal, tactics, logp):
        candidates = [Candidate(tactic, logp) for tactic in tactics]
        found = model.predict(goal, None, candidates)
        assert np.linalg.norm(found.embeddings, axis=1) == pytest.approx(1)
        assert ((found.promise >= 0) & (found.promise <= found.success) & (found.seconds > 0)).all()
        assert model.predict(goal, None, candidates[-1:]).success[0] == pytest.approx(
            found.success[-1], abs=1e-4
        )

    check()
    assert model.predict(GOAL, None, []).success.shape == (0,)


def test_the_names_of_locals_do_not_matter():
    def tags(xs, h):
        goal = GoalFeatures(f"case cons\n{xs} : List Nat\n{h} : {xs}.length =\n  0\n⊢ {xs}.reverse = []")
        return goal.target, goal.context, goal.tactic(Candidate(f"cases {xs} <;> simp [{h}.symm]", -1))

    assert tags("xs", "h") == tags("items", "is_empty")


def test_tags_keep_the_hashes_that_stored_weights_use():
    assert tag("head simp") == 403423
    assert tag("head simp") in GoalFeatures(GOAL).tactic(Candidate("simp only [foo]", -1))[0]


def test_the_light_model_leaves_transformers_unimported(light):
    code = (
        "import sys; from prover3d.core.transition.load import load_model;"
        "print(load_model(sys.argv[1], 'auto').device, 'transformers' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code, light[0]], text=True) == "cpu False\n"


def test_predicting_leaves_torchs_threads_as_they_were(light):
    before = torch.get_num_threads()
    predict(light, "simp")
    assert torch.get_num_threads() == before


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("config.json", json.dumps({"version": 99}), "newer prover3d"),
        ("config.json", json.dumps({"model_type": "t5"}), "'prover3d train' wrote"),
        ("model.safetensors", "cut short", "'prover3d train' wrote"),
    ],
)
def test_a_bad_model_folder_gets_a_remedy(light, tmp_path, file, content, message):
    shutil.copytree(light[0], tmp_path, dirs_exist_ok=True)
    (tmp_path / file).write_text(content)
    with pytest.raises(Prover3DError, match=message):
        load_model(str(tmp_path), "cpu")


def test_a_long_goal_loses_hypotheses_before_its_target():
    state = "far : A\nlong : B\n  C D E F G H I J K\nnear : C\n⊢ a = b\n\n⊢ other"
    assert shorten(state, 99, len) == state
    assert shorten(state, 18, len) == "near : C\n⊢ a = b"
    assert shorten(state, 3, len) == "⊢ a"
