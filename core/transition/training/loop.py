"""The one training loop: encode, split, fit, calibrate, test, save."""

import copy
import math
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Literal

import msgspec
import numpy as np
import torch
from msgspec import Struct
from safetensors import SafetensorError

from prover3d.core.claims import claim
from prover3d.core.devices import choose_device, memory_errors, one_thread
from prover3d.core.errors import Prover3DError
from prover3d.core.extras import needs_extra
from prover3d.core.paths import model_folder
from prover3d.core.transition.batch import Indices
from prover3d.core.transition.light import LightNetwork
from prover3d.core.transition.stored import CONFIG, LightConfig, Variant, read_config, write_json
from prover3d.core.transition.training.checkpoint import (
    CHECKPOINT,
    restore_checkpoint,
    save_checkpoint,
    staged,
)
from prover3d.core.transition.training.corpus import Corpus, Unit, build_corpus
from prover3d.core.transition.training.learner import Learner
from prover3d.core.transition.training.light import LightLearner, fresh_light
from prover3d.core.transition.training.metrics import Metrics, calibrate, evaluate
from prover3d.core.transition.types import Expansion

REPORT = "metrics.json"
_CHECKPOINT_SECONDS = 60
_MIN_STEPS = 300  # A small corpus gets smaller batches, down to `_MIN_BATCH`, to reach this many steps.
_MIN_BATCH = 64


class Plan(Struct, frozen=True):
    """What to train. None leaves the choice to the architecture."""

    variant: Literal["light"] | Variant = "light"
    t5: str | None = None
    """A T5 checkpoint to start from, for the small fresh configuration."""
    start: str | None = None
    """A trained model to go on from: a folder, or `shipped`. It decides the architecture."""
    split: Unit | None = None
    epochs: float | None = None
    batch: int | None = None
    rate: float | None = None
    seed: int = 0
    test_limit: int | None = None
    """Calibrate and test on at most about this many rows each."""
    decoded: int = 200


class Report(Struct, frozen=True):
    plan: Plan
    device: str
    split: Unit
    transitions: dict[str, int]
    groups: dict[str, int]
    steps: int
    metrics: Metrics
    before: Metrics | None = None
    """Those of the model that training went on from, on the same rows."""


class Progress(Struct, frozen=True):
    stage: Literal["Reading", "Training", "Testing"]
    done: int = 0
    total: int | None = None
    loss: float | None = None


def train(
    source: Iterable[Expansion],
    out: Path,
    plan: Plan,
    device: str = "auto",
    on_progress: Callable[[Progress], None] = lambda _: None,
    *,
    overwrite: bool = False,
) -> Report:
    """Train a model into `out`. The same call goes on from the checkpoint of one that was stopped."""
    with claim(out):
        if (out / CONFIG).exists() and not overwrite:
            raise Prover3DError(f"{out} already holds a model. Give another --out, or --overwrite.")
        torch.manual_seed(plan.seed)
        learner = _learner(plan, device)
        threads = one_thread() if learner.network.small else nullcontext()
        try:
            if overwrite:
                (out / CHECKPOINT).unlink(missing_ok=True)
            with threads, memory_errors("Give a smaller --batch."):
                # Beside the model, because the system's temporary folder may be held in memory.
                corpus = build_corpus(
                    source, learner.network, out, plan.split, lambda n: on_progress(Progress("Reading", n))
                )
                report = _run(learner, corpus, out, plan, on_progress)
            with staged(out) as stage:
                learner.save(stage)
                write_json(stage / REPORT, report)
            (out / CHECKPOINT).unlink(missing_ok=True)
        except (OSError, SafetensorError) as error:
            raise Prover3DError(f"Cannot write the model to {out}: {error}") from None
    return report


def _learner(plan: Plan, device: str) -> Learner:
    if plan.start is not None:
        if plan.variant != "light" or plan.t5:
            raise Prover3DError("--from decides the architecture. Leave out --variant and --t5.")
        learner = _stored_learner(model_folder(plan.start), device)
        learner.recipe = learner.recipe._replace(rate=learner.recipe.rate / 4)
        return learner
    if plan.variant == "light":
        if plan.t5:
            raise Prover3DError("--t5 needs one of the T5 variants, such as --variant small-goal.")
        return LightLearner(fresh_light(), choose_device(device, small=True))
    with needs_extra("torch", f"--variant {plan.variant}"):
        from prover3d.core.transition.training.t5 import T5Learner, starting_t5
    return T5Learner(starting_t5(plan.variant, plan.t5), choose_device(device))


def _stored_learner(folder: Path, device: str) -> Learner:
    config = read_config(folder)
    if isinstance(config, LightConfig):
        return LightLearner(LightNetwork.load(config, folder), choose_device(device, small=True))
    with needs_extra("torch", f"The T5 model in {folder}"):
        from prover3d.core.transition.t5 import T5Network
        from prover3d.core.transition.training.t5 import T5Learner
    return T5Learner(T5Network.load(config, folder), choose_device(device))


def _run(
    learner: Learner, corpus: Corpus, out: Path, plan: Plan, on_progress: Callable[[Progress], None]
) -> Report:
    split = corpus.split()
    rng = np.random.default_rng(0)  # Not the plan's seed: all runs are tested on the same rows.
    limit = plan.test_limit or (1_000_000 if learner.network.small else 20_000)
    calibration, test = (_some_goals(corpus, rows, limit, rng) for rows in (split.calibration, split.test))

    def measure() -> Metrics:
        return evaluate(learner, corpus, test, plan.decoded, copy.deepcopy(rng))

    before = measure() if plan.start else None
    learner.adapt(corpus, split.train)
    learner.network.longest.clamp_(min=float(corpus.labels["seconds"][split.train].max()))
    with learner.fitting():
        steps = _fit(learner, corpus, split.train, out / CHECKPOINT, plan, on_progress)

    on_progress(Progress("Testing"))
    if learner.network.predicts:
        calibrate(learner, corpus, calibration)
    parts = {"train": split.train, "calibration": calibration, "test": corpus.ran(test)}
    return Report(
        plan,
        learner.network.arrays.device,
        corpus.unit,
        transitions={name: len(rows) for name, rows in parts.items()},
        groups={name: len(np.unique(corpus.group_of[corpus.goal_of[rows]])) for name, rows in parts.items()},
        steps=steps,
        metrics=measure(),
        before=before,
    )


def _some_goals(corpus: Corpus, rows: Indices, limit: int, rng: np.random.Generator) -> Indices:
    """Whole goals, at random, until `limit` tactics ran at them."""
    goals = corpus.goal_of[rows]
    chosen = corpus.goal_of[corpus.shuffled(corpus.ran(rows), len(rows), rng)[:limit]]
    return rows[np.isin(goals, chosen)]


def _batches(
    corpus: Corpus, rows: Indices, size: int, together: int, seed: int, start: int
) -> Iterator[Indices]:
    """Without end, from step `start`. Each depends only on the seed and its step, so resuming is exact."""
    epoch, skip = divmod(start, math.ceil(len(rows) / size))
    while True:
        order = corpus.shuffled(rows, together, np.random.default_rng([seed, 0, epoch]))
        yield from (np.sort(order[at : at + size]) for at in range(skip * size, len(rows), size))
        epoch, skip = epoch + 1, 0


def _fit(
    learner: Learner,
    corpus: Corpus,
    rows: Indices,
    checkpoint: Path,
    plan: Plan,
    on_progress: Callable[[Progress], None],
) -> int:
    recipe, weights = learner.recipe, list(learner.parameters().values())
    examples = (plan.epochs or recipe.epochs) * len(rows)
    size = plan.batch or min(recipe.batch, max(_MIN_BATCH, int(examples / _MIN_STEPS)))
    steps, rate = math.ceil(examples / size), plan.rate or recipe.rate
    optimizer = torch.optim.AdamW(weights, rate, weight_decay=recipe.weight_decay, fused=True)
    run = f"{corpus.fingerprint} {msgspec.json.encode(plan).decode()}"
    start = restore_checkpoint(checkpoint, learner, optimizer, run)
    batches = _batches(corpus, rows, size, recipe.together, plan.seed, start)
    saved = time.monotonic()
    for step in range(start, steps):
        batch = next(batches)
        rng = np.random.default_rng([plan.seed, 1, step])
        torch.manual_seed(int(rng.integers(1 << 62)))
        optimizer.param_groups[0]["lr"] = rate * min((step + 1) / (0.03 * steps + 1), 1 - step / steps)
        try:
            with learner.precision():
                loss = learner.loss(corpus.batch(batch), corpus.labels[batch], rng)
            if not math.isfinite(value := loss.item()):
                raise Prover3DError(f"Training diverged at step {step}. Give a smaller --rate.")
            optimizer.zero_grad()
            loss.backward()  # type: ignore[no-untyped-call]
            torch.nn.utils.clip_grad_norm_(weights, 1.0)
            optimizer.step()
            step += 1
            on_progress(Progress("Training", step, steps, value))
        except KeyboardInterrupt:
            save_checkpoint(checkpoint, learner, optimizer, step, run)
            raise
        if step == steps or time.monotonic() - saved > _CHECKPOINT_SECONDS:
            save_checkpoint(checkpoint, learner, optimizer, step, run)
            saved = time.monotonic()
    return steps
