import json
import pickle
import signal
import subprocess
import sys
from functools import partial

import numpy as np
import pytest
import torch
from msgspec.structs import replace

from prover3d.core.claims import LOCK
from prover3d.core.errors import Prover3DError
from prover3d.core.generate.types import Candidate
from prover3d.core.transition.load import load_model
from prover3d.core.transition.training.corpus import build_corpus
from prover3d.core.transition.training.light import fresh_light
from prover3d.core.transition.training.loop import Plan, train
from prover3d.core.transition.training.metrics import text_metrics

FINISHED = {"config.json", "model.safetensors", "metrics.json"}


def held(folder):
    return {path.name for path in folder.iterdir()} - {LOCK}


def stop_at(step):
    def watch(progress):
        if progress.stage == "Training" and progress.done == step:
            raise KeyboardInterrupt

    return watch


def test_the_report_measures_held_out_modules(light):
    folder, report = light
    assert report.split == "module" and sum(report.groups.values()) == 12
    metrics = report.metrics
    assert min(metrics[name] for name in ("f1", "tpr", "tnr", "effect_auc", "promise_mrr")) > 0.95
    assert metrics["calibration_error"] < 0.05 and metrics["log_time_mse"] < 0.2
    assert metrics["generator_mrr"] < 0.6
    assert json.loads((folder / "metrics.json").read_text())["metrics"] == metrics
    assert held(folder) == FINISHED


@pytest.mark.parametrize("unit", ["module", "theorem"])
def test_no_group_is_in_two_parts(world, tmp_path, unit):
    corpus = build_corpus(world, fresh_light(), tmp_path, unit, lambda _: None)
    split = corpus.split()
    parts = split.train, split.calibration, split.test
    names = [{getattr(world[goal], unit) for goal in corpus.goal_of[rows]} for rows in parts]
    assert all(names) and sum(map(len, names)) == len(set().union(*names))
    assert sorted(np.concatenate(parts)) == list(range(8 * len(world)))


def test_a_stopped_run_resumes_to_the_same_weights(world, tmp_path):
    plan = Plan(epochs=2, batch=256)
    train(world, tmp_path / "whole", plan)
    with pytest.raises(KeyboardInterrupt):
        train(world, tmp_path / "parts", plan, on_progress=stop_at(9))
    with pytest.raises(Prover3DError, match="other records or options"):
        train(world[1:], tmp_path / "parts", plan)
    seen = []
    train(world, tmp_path / "parts", plan, on_progress=seen.append)
    assert next(progress.done for progress in seen if progress.stage == "Training") == 10
    whole, parts = ((tmp_path / name / "model.safetensors").read_bytes() for name in ("whole", "parts"))
    assert whole == parts


KILLED = """
import os, pickle, signal, sys
from pathlib import Path
from prover3d.core.transition.training import checkpoint, loop

def die(*_, **__):
    os.kill(os.getpid(), signal.SIGKILL)

def die_writing(tensors, path, metadata):
    path.with_name(".tmp-of-safetensors").write_bytes(b"half")
    die()

checkpoint.save_file = die_writing
watch = lambda progress: progress.stage == sys.argv[2] and die()
loop.train(pickle.load(sys.stdin.buffer), Path(sys.argv[1]), loop.Plan(epochs=0.2), "cpu", watch)
"""


@pytest.mark.parametrize("moment", ["Training", "Saving"])
def test_a_kill_leaves_no_encoded_records_and_nothing_that_outlasts_the_next_run(world, tmp_path, moment):
    done = subprocess.run([sys.executable, "-c", KILLED, tmp_path, moment], input=pickle.dumps(world))
    assert done.returncode == -signal.SIGKILL
    assert held(tmp_path) == ({".partial"} if moment == "Saving" else set())
    train(world, tmp_path, Plan(epochs=0.2))
    assert held(tmp_path) == FINISHED


def test_a_second_run_is_kept_out_of_a_folder_in_use(world, tmp_path):
    def intrude(progress):
        if progress.stage == "Testing":
            with pytest.raises(Prover3DError, match=f"Another run is using {tmp_path}"):
                train(world, tmp_path, Plan(epochs=0.2), overwrite=True)
            assert held(tmp_path) == {"checkpoint.safetensors"}

    train(world, tmp_path, Plan(epochs=0.2), on_progress=intrude)
    assert held(tmp_path) == FINISHED


@pytest.mark.parametrize("damage", [lambda data: data[:-9], lambda data: data[:-8] + b"\xff" * 8])
def test_a_damaged_checkpoint_is_named(world, tmp_path, damage):
    with pytest.raises(KeyboardInterrupt):
        train(world, tmp_path, Plan(), on_progress=stop_at(1))
    checkpoint = tmp_path / "checkpoint.safetensors"
    checkpoint.write_bytes(damage(checkpoint.read_bytes()))
    with pytest.raises(Prover3DError, match=f"{checkpoint}.*--overwrite"):
        train(world, tmp_path, Plan())


def test_the_light_model_trains_on_one_thread_and_leaves_the_callers_number_as_it_was(
    world, tmp_path, request
):
    request.addfinalizer(partial(torch.set_num_threads, torch.get_num_threads()))
    torch.set_num_threads(3)
    during = set()
    train(world, tmp_path, Plan(epochs=0.2), on_progress=lambda _: during.add(torch.get_num_threads()))
    assert (during, torch.get_num_threads()) == ({1}, 3)


def test_going_on_from_a_model_keeps_what_it_knew_and_learns_new_words(world, light, tmp_path):
    def mine(expansion):
        old = expansion.transitions[4]
        yes, no = Candidate("my_magic", -1), Candidate("my_dud", -1)
        return replace(
            expansion, transitions=(replace(old, candidate=yes), replace(old, candidate=no, status="error"))
        )

    train([*map(mine, world)], tmp_path, Plan(start=str(light[0]), epochs=6))
    candidates = [Candidate(t, -1) for t in ("my_magic", "my_dud", "rw [mul_comm]", "rw [add_comm]")]
    success = load_model(str(tmp_path), "cpu").predict("a b : Nat\n⊢ a * b = 1", None, candidates).success
    assert success[0] > 0.8 > 0.2 > success[1] and success[2] > success[3] + 0.5


def test_untried_candidates_count_in_ranks_but_are_not_trained_on(world, light, tmp_path):
    ahead = tuple(Candidate(f"untried_{index}", 0.0) for index in range(10))
    report = train([replace(expansion, untried=ahead) for expansion in world], tmp_path, Plan(epochs=1))
    assert report.transitions == light[1].transitions
    assert report.metrics["generator_mean_rank"] == pytest.approx(
        light[1].metrics["generator_mean_rank"] + 10
    )


def test_a_model_is_replaced_only_when_asked(world, light):
    with pytest.raises(Prover3DError, match="--overwrite"):
        train(world, light[0], Plan())


@pytest.mark.parametrize(
    ("count", "message"), [(0, "No tactic ran"), (2, "needs 3 theorems"), (4, "too few theorems")]
)
def test_too_little_data_is_said_plainly(world, tmp_path, count, message):
    with pytest.raises(Prover3DError, match=message):
        train(world[:count], tmp_path, Plan())
    assert not held(tmp_path)


def test_figures_that_the_data_cannot_give_are_absent(world, tmp_path):
    failures = [replace(expansion, transitions=expansion.transitions[6:7]) for expansion in world[:9]]
    metrics = train(failures, tmp_path, Plan()).metrics
    assert [metrics[name] for name in ("f1", "tpr", "promise_mrr", "effect_auc", "log_time_mse")] == [
        None
    ] * 5


def test_text_metrics_see_leans_symbols():
    assert text_metrics([("⊢ a ≤ b ∧ c", ["⊢ a ≤ b ∧ c"])]) == pytest.approx(
        {"bleu": 1, "rouge_l": 1, "top_4": 1}
    )
    found = text_metrics([("⊢ a ≤ b", ["⊢ a ≠ b", "⊢ a ≤ b"]), ("⊢ c ∧ d", ["⊢ c ∨ d"])])
    assert (found["rouge_l"], found["top_4"]) == (0.75, 0.5)
