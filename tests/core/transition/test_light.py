import json
import math
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from safetensors.numpy import load_file, save_file

from prover3d.core.errors import Prover3DError
from prover3d.core.generate.types import Candidate
from prover3d.core.lean.printed import shorten
from prover3d.core.transition.features import GoalFeatures, tag
from prover3d.core.transition.load import Predictor, load_model
from prover3d.core.transition.tensors import TorchArrays

GOAL = "x y : Nat\n⊢ x * y = 3"
HUGE = {"architecture": "light", "tags": 10**12}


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


def figures(model, expansion, transitions):
    """Success, promise and seconds at first, the same after five tactics have run, and the embeddings."""
    first = model.predict(expansion.goal, None, [each.candidate for each in transitions])
    stages = [first, first.revise(range(5), transitions[:5])] if first.revise else [first]
    rows = [getattr(stage, name) for stage in stages for name in ("success", "promise", "seconds")]
    return np.concatenate([*rows, first.embeddings.ravel()])


@pytest.mark.parametrize("name", ["revising", "plain"])
def test_a_model_of_the_first_release_predicts_what_it_did_then(world, name):
    """Version 0.1.0 trained these two, and wrote `predicted.jsonl` with torch."""
    folder = Path(__file__).parent / "stored" / name
    then = np.concatenate([*map(json.loads, (folder / "predicted.jsonl").read_text().splitlines())])
    now = figures(load_model(str(folder), "auto"), world[0], world[0].transitions)
    assert now == pytest.approx(then, rel=1e-4)


def test_the_shipped_model_predicts_alike_on_numpy_and_on_torch(world):
    model = load_model(None, "auto")
    twin = Predictor(model.network.on(TorchArrays(torch.device("cpu"))), "twin")
    for expansion in world[:8]:
        for seconds in (0.01, math.nan):  # Under --max-tactics it is not told the times.
            ran = [replace(each, seconds=seconds) for each in expansion.transitions]
            assert figures(model, expansion, ran) == pytest.approx(figures(twin, expansion, ran), abs=1e-5)


THREADS = """
import time
from threadpoolctl import threadpool_info, threadpool_limits
from prover3d.core.generate.types import Candidate
from prover3d.core.transition.load import load_model

model = load_model(None, "auto")
threadpool_limits(2)
time.sleep(0.5)  # A new thread spins for a moment before it sleeps.
candidates = [Candidate(f"simp [lemma_{index}]", -1) for index in range(2000)]
whole, own = time.process_time(), time.thread_time()
for _ in range(10):
    model.predict("⊢ p", None, candidates)
print((time.process_time() - whole) / (time.thread_time() - own), threadpool_info()[0]["num_threads"])
"""


@pytest.mark.skipif(sys.platform == "darwin", reason="Accelerate's threads cannot be set")
def test_predicting_takes_one_thread_and_leaves_the_callers_number_as_it_was():
    share, threads = subprocess.check_output([sys.executable, "-c", THREADS], text=True).split()
    assert float(share) < 1.02 and threads == "2"


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("config.json", json.dumps({"version": 99}), "newer prover3d"),
        ("config.json", json.dumps({"model_type": "t5"}), "config.json: .*'prover3d train' wrote"),
        ("config.json", json.dumps({"version": 1, "network": HUGE}), "does not fit config.json"),
        ("model.safetensors", "cut short", "model.safetensors: .*'prover3d train' wrote"),
    ],
)
def test_a_bad_model_folder_is_named_with_a_remedy(light, tmp_path, file, content, message):
    shutil.copytree(light[0], tmp_path, dirs_exist_ok=True)
    (tmp_path / file).write_text(content)
    with pytest.raises(Prover3DError, match=f"{tmp_path}.*{message}"):
        load_model(str(tmp_path), "cpu")


@pytest.mark.parametrize(
    ("weight", "value"),
    [
        ("table", math.nan),
        ("recall.mix.bias", math.inf),
        ("longest", 0),
        ("calibration", 0),
        ("hashes", -1),
        ("effect.weight", 3e38),
    ],
)
def test_weights_that_no_training_gives_are_an_error_that_names_the_model(light, tmp_path, weight, value):
    shutil.copytree(light[0], tmp_path, dirs_exist_ok=True)
    weights = load_file(tmp_path / "model.safetensors")
    save_file(weights | {weight: np.full_like(weights[weight], value)}, tmp_path / "model.safetensors")
    with pytest.raises(Prover3DError, match=f"{tmp_path}.* is damaged"):
        predict([tmp_path], "simp")


def test_a_long_goal_loses_hypotheses_before_its_target():
    state = "far : A\nlong : B\n  C D E F G H I J K\nnear : C\n⊢ a = b\n\n⊢ other"
    assert shorten(state, 99, len) == state
    assert shorten(state, 18, len) == "near : C\n⊢ a = b"
    assert shorten(state, 3, len) == "⊢ a"
