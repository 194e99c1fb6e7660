"""Calibrating a trained network, and measuring it on rows that it never saw."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.stats import rankdata
from sklearn import metrics
from torch import Tensor

from prover3d.core.extras import needs_extra
from prover3d.core.transition.batch import Indices, Labels
from prover3d.core.transition.network import LOG_TIME, PROMISE, SUCCESS, log_time
from prover3d.core.transition.training.corpus import Corpus, runs_by
from prover3d.core.transition.training.learner import Learner, earlier

Floats = NDArray[np.floating]
Metrics = dict[str, float | None]
"""None where the rows cannot tell, as for a true-positive rate with no success among them."""


def _pieces(learner: Learner, rows: Indices) -> Iterator[Indices]:
    size = 2 * learner.recipe.batch
    return (rows[start : start + size] for start in range(0, len(rows), size))


def _read(learner: Learner, corpus: Corpus, rows: Indices) -> tuple[Tensor, Tensor, Tensor]:
    """The embeddings, the heads before anything ran at the goal, and the heads at each row's own draw."""
    network, parts = learner.network, []
    with torch.no_grad(), learner.precision():
        for piece in _pieces(learner, rows):
            reading, labels = network.read(corpus.batch(piece)), corpus.labels[piece]
            known, every = earlier(corpus.goal_of[piece], labels), np.arange(len(piece))
            first = network.revise(reading, every[:0], labels[:0], known[:, :0])
            parts.append((reading.embeddings, first, network.revise(reading, every, labels, known)))
    embeddings, first, drawn = (torch.cat(column).float() for column in zip(*parts, strict=True))
    return embeddings.cpu(), first, drawn


def calibrate(learner: Learner, corpus: Corpus, rows: Indices) -> None:
    """Platt scaling, which also undoes class weights."""
    labels = corpus.labels[rows]
    heads = _read(learner, corpus, rows)[2].cpu().double().numpy()
    succeeded = labels["succeeded"]
    fits = [
        _platt(heads[:, SUCCESS], succeeded),
        _platt(heads[succeeded, PROMISE], _advancing(labels)[succeeded]),
    ]
    learner.network.calibration.copy_(torch.tensor(np.array(fits)))


def _advancing(labels: Labels) -> NDArray[np.bool_]:
    return np.asarray(labels["useful"] & ~labels["repeated"])


def _platt(logits: Floats, truth: NDArray[np.bool_]) -> Floats:
    def cost(line: Floats) -> float:
        scaled = line[0] * logits + line[1]
        # The prior keeps a handful of rows from bending the model far.
        return float((np.logaddexp(0, scaled) - truth * scaled).sum() + 4 * ((line - (1, 0)) ** 2).sum())

    return np.asarray(minimize(cost, (1.0, 0.0), bounds=[(0.05, 20), (-20, 20)]).x)


def evaluate(
    learner: Learner, corpus: Corpus, rows: Indices, decoded: int, rng: np.random.Generator
) -> Metrics:
    """A decoder writes the outputs of `decoded` random rows."""
    embeddings, first, heads = _read(learner, corpus, rows)
    labels = corpus.labels[rows]
    ran = labels["ran"]
    goals = runs_by(np.arange(len(rows)), corpus.goal_of[rows])
    found = _effects(embeddings.numpy(), labels, goals)
    if learner.network.predicts:
        success, promise, seconds = learner.network.interpret(heads)
        first_success, first_promise, _ = learner.network.interpret(first)
        found = (
            _status(success[ran], labels["succeeded"][ran])
            | {"first_f1": _status(first_success[ran], labels["succeeded"][ran])["f1"]}
            | _time(heads[:, LOG_TIME].cpu().numpy()[ran], seconds[ran], labels[ran])
            | _ranking("promise", first_promise, labels, goals)
            | {"revised_promise_auc": _area(_advancing(labels)[ran], promise[ran])}
            | {"promise_calibration_error": _calibration_error(promise[ran], _advancing(labels)[ran])}
            | _ranking("generator", np.nan_to_num(labels["logp"], nan=-1e9), labels, goals)
            | found
        )
    sample = np.sort(rng.permutation(rows[ran])[:decoded])
    with torch.no_grad(), learner.precision():
        written = [
            pair
            for piece in np.array_split(sample, len(sample) // 16 + 1)
            if len(piece)
            for pair in learner.write_outputs(corpus.batch(piece), beams=4)
        ]
    return found | (text_metrics(written) if written else {})


def _mean(values: Any) -> float | None:
    return float(np.mean(values)) if len(values) else None


def _area(truth: NDArray[np.bool_], scores: Floats) -> float | None:
    return float(metrics.roc_auc_score(truth, scores)) if 0 < truth.sum() < len(truth) else None


def _calibration_error(chance: Floats, truth: NDArray[np.bool_]) -> float:
    """The mean gap between chance and frequency, over ten bins of equal width."""
    bins = np.minimum(chance * 10, 9).astype(int)
    return float(np.abs(np.bincount(bins, chance - truth)).sum() / len(truth))


def _status(chance: Floats, truth: NDArray[np.bool_]) -> Metrics:
    predicted = chance >= 0.5
    return {
        "success_rate": _mean(truth),
        "f1": float(metrics.f1_score(truth, predicted, zero_division=0)) if truth.any() else None,
        "tpr": _mean(predicted[truth]),
        "tnr": _mean(~predicted[~truth]),
        "success_auc": _area(truth, chance),
        "brier": _mean((chance - truth) ** 2),
        "calibration_error": _calibration_error(chance, truth),
    }


def _time(predicted: Floats, seconds: Floats, labels: Labels) -> Metrics:
    finished = ~labels["censored"]
    truth = log_time(labels["seconds"][finished])
    return {
        "log_time_mse": _mean((predicted[finished] - truth) ** 2),
        "log_time_variance": float(truth.var()) if len(truth) else None,
        "time_mse": _mean((seconds - labels["seconds"]) ** 2),
        "time_ratio": float(seconds.sum() / max(labels["seconds"].sum(), 1e-9)),
    }


def _ranking(name: str, scores: Floats, labels: Labels, goals: list[Indices]) -> Metrics:
    """Where the first useful tactic comes, at the goals that have one. Ties share their mean rank."""
    useful, ran = labels["useful"], labels["ran"]
    ranks = np.array([rankdata(-scores[goal])[useful[goal]].min() for goal in goals if useful[goal].any()])
    return {
        f"{name}_mean_rank": _mean(ranks),
        f"{name}_mrr": _mean(1 / ranks),
        f"{name}_in_first_8": _mean(ranks <= 8),
        f"{name}_auc": _area(useful[ran], scores[ran]),
    }


def _effects(embeddings: Floats, labels: Labels, goals: list[Indices]) -> Metrics:
    """Over pairs of successes at one goal: does the cosine tell equal outcomes from different ones?"""
    cosines, equals = [], []
    for goal in goals:
        rows = goal[labels["succeeded"][goal]]
        pairs = np.triu_indices(len(rows), 1)
        outcome = labels["outcome"][rows]
        # Rounded, so that equal embeddings tie whatever the order of summation.
        cosines.append((embeddings[rows] @ embeddings[rows].T)[pairs].round(4))
        equals.append((outcome[:, None] == outcome)[pairs])
    cosine, equal = np.concatenate(cosines), np.concatenate(equals)
    return {
        "effect_auc": _area(equal, cosine),
        "cosine_equal": _mean(cosine[equal]),
        "cosine_different": _mean(cosine[~equal]),
    }


class _Words:
    """ROUGE's own tokenizer drops all but ASCII letters and digits, which is most of a goal."""

    tokenize = staticmethod(str.split)


def text_metrics(written: list[tuple[str, list[str]]]) -> Metrics:
    with needs_extra("torch", "Testing a T5 model"):
        from rouge_score.rouge_scorer import RougeScorer
        from sacrebleu.metrics.bleu import BLEU

    truths, best = [truth for truth, _ in written], [beams[0] for _, beams in written]
    rouge = RougeScorer(["rougeL"], tokenizer=_Words())
    return {
        "bleu": BLEU(force=True).corpus_score(best, [truths]).score / 100,
        "rouge_l": _mean([rouge.score(*pair)["rougeL"].fmeasure for pair in zip(truths, best, strict=True)]),
        "top_4": _mean([truth in beams for truth, beams in written]),
    }
