"""The filters: which of a goal's untried candidates Lean runs next."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from prover3d.core.errors import Prover3DError
from prover3d.core.select.dpp import Floats, cosines, k_dpp, sample, selection_probabilities
from prover3d.core.select.types import Draw, Filter, Pool
from prover3d.core.settings import Settings
from prover3d.core.transition.types import Predictions

Indices = NDArray[np.intp]

OVERHEAD = 0.002
"""Seconds that running any tactic costs, beyond its own predicted time."""
_MODELS_SAY = 0.8
_SHARPNESS = 2
"""At θ = 1, quality is the rate to this power, so that the DPP seldom passes over a far better candidate."""
SHORTLIST = 4
"""Outside the paper's preset, the DPP draws K from the best SHORTLIST × K."""
_TINY = 1e-300


def make_filter(settings: Settings) -> Filter:
    filters: dict[str, Filter] = {
        "dpp": DppFilter(settings),
        "quality": QualityFilter(settings),
        "topk": TopKFilter(),
        "random": RandomFilter(),
        "none": NoFilter(),
    }
    return filters[settings.filter]


def log_quality(pool: Pool, settings: Settings) -> Floats:
    """log q for all N candidates."""
    predictions = _predictions(pool)
    if len(pool.logp) == 0:
        return np.zeros(0)
    quality = _ranking(settings).log_quality(pool.logp, predictions, settings)
    if np.isnan(quality).any() or not np.isfinite(predictions.embeddings.sum()):
        raise Prover3DError("A model gave a score that is not a number. Try another --model or --generator.")
    return quality


def log_rate(logp: Floats, predictions: Predictions) -> Floats:
    """log of the chance of leading to a proof, for each second spent.

    On a project that the model has not seen, its promise alone is overconfident. So the chance is a weighted
    geometric mean of that and a second opinion: the generator's probability, times the chance of success.
    """
    promise, success = np.log(np.maximum([predictions.promise, predictions.success], _TINY))
    chance = _MODELS_SAY * promise + (1 - _MODELS_SAY) * (logp + success)
    rate: Floats = chance - np.log(predictions.seconds + OVERHEAD)
    return rate


def _per_second(logp: Floats, predictions: Predictions, settings: Settings) -> Floats:
    rate = log_rate(logp, predictions)
    success = np.log(np.maximum(predictions.success, _TINY))
    time = np.log(predictions.seconds + OVERHEAD)
    tilted = rate + settings.lambda_success * success - settings.lambda_time * time
    return _SHARPNESS * tilted / settings.theta


def _paper(logp: Floats, predictions: Predictions, settings: Settings) -> Floats:
    """q = softmax(ℓ/θ) + λs·s + λτ·(1 − τ/‖τ‖)."""
    scores = logp / settings.theta
    speed = 1 - predictions.seconds / max(float(np.linalg.norm(predictions.seconds)), _TINY)
    bonus = settings.lambda_success * predictions.success + settings.lambda_time * np.maximum(speed, 0.0)
    with np.errstate(divide="ignore", invalid="ignore"):
        quality: Floats = np.logaddexp(scores - np.logaddexp.reduce(scores), np.log(bonus))
    return quality


def _shortlist(pool: Pool, quality: Floats, k: int) -> tuple[Indices, Indices]:
    """Tactics that run at once cannot learn from each other, so a draw also avoids what is running."""
    given = pool.succeeded if pool.running is None else pool.succeeded | pool.running
    return _best(pool, quality, SHORTLIST * k), np.flatnonzero(given)


@dataclass(frozen=True)
class _Ranking:
    """Where the paper's draw and our own differ."""

    log_quality: Callable[[Floats, Predictions, Settings], Floats]
    among: Callable[[Pool, Floats, int], tuple[Indices, Indices]]
    """The candidates to draw from, in the order in which to run them, and those to condition on."""


_BY_RATE = _Ranking(_per_second, _shortlist)
_AS_IN_THE_PAPER = _Ranking(_paper, lambda pool, quality, k: (_untried(pool), np.zeros(0, np.intp)))


def _ranking(settings: Settings) -> _Ranking:
    return _AS_IN_THE_PAPER if settings.paper else _BY_RATE


@dataclass(frozen=True)
class DppFilter:
    """A draw that favours good candidates with different predicted effects."""

    settings: Settings
    needs_model: bool = True

    def draw(self, pool: Pool, k: int, rng: np.random.Generator) -> Draw:
        quality = log_quality(pool, self.settings)
        among, given = _ranking(self.settings).among(pool, quality, k)
        if len(among) <= k:
            return _certain(pool, among)
        embeddings = _predictions(pool).embeddings[np.concatenate([given, among])]
        dpp = k_dpp(quality[among], cosines(embeddings, len(given)), k)
        return _draw(pool, among[sorted(sample(dpp, rng))], among, selection_probabilities(dpp))


@dataclass(frozen=True)
class QualityFilter:
    """The best by the DPP's quality, with no regard for diversity."""

    settings: Settings
    needs_model: bool = True

    def draw(self, pool: Pool, k: int, rng: np.random.Generator) -> Draw:
        quality = log_quality(pool, self.settings)
        among, _ = _ranking(self.settings).among(pool, quality, k)
        return _certain(pool, among[np.isin(among, _best(pool, quality, k))])


class TopKFilter:
    """The generator's most probable."""

    needs_model = False

    def draw(self, pool: Pool, k: int, rng: np.random.Generator) -> Draw:
        return _certain(pool, np.sort(_best(pool, pool.logp, k)))


class RandomFilter:
    needs_model = False

    def draw(self, pool: Pool, k: int, rng: np.random.Generator) -> Draw:
        untried = _untried(pool)
        if len(untried) <= k:
            return _certain(pool, untried)
        return _draw(pool, np.sort(rng.choice(untried, k, replace=False)), untried, k / len(untried))


class NoFilter:
    needs_model = False

    def draw(self, pool: Pool, k: int, rng: np.random.Generator) -> Draw:
        return _certain(pool, _untried(pool))


def _predictions(pool: Pool) -> Predictions:
    if pool.predictions is None:
        raise Prover3DError("This filter needs a transition model. Give --model, or use --filter topk.")
    return pool.predictions


def _untried(pool: Pool) -> Indices:
    return np.flatnonzero(~pool.tried)


def _best(pool: Pool, scores: Floats, count: int) -> Indices:
    """The untried candidates that score highest, best first. The generator's order breaks ties."""
    untried = _untried(pool)
    return untried[np.argsort(-scores[untried], kind="stable")[:count]]


def _certain(pool: Pool, picked: Indices) -> Draw:
    return _draw(pool, picked, picked, 1.0)


def _draw(pool: Pool, picked: Indices, among: Indices, chances: Floats | float) -> Draw:
    probabilities = np.zeros(len(pool.logp))
    probabilities[among] = chances
    return Draw(tuple(picked.tolist()), probabilities)
