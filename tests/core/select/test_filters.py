from dataclasses import replace

import numpy as np
import pytest

from prover3d.core.errors import Prover3DError
from prover3d.core.select.filters import log_quality, make_filter
from prover3d.core.select.types import Pool
from prover3d.core.settings import Settings
from prover3d.core.transition.types import Predictions

EVERY_FILTER = pytest.mark.parametrize("name", ["dpp", "quality", "topk", "random", "none"])
BOTH_PRESETS = pytest.mark.parametrize("preset", ["default", "paper"])


def make_pool(n, tried=(), succeeded=(), **predicted):
    rng = np.random.default_rng(0)
    embeddings = rng.normal(size=(n, 6))
    embeddings /= np.linalg.norm(embeddings, axis=1, keepdims=True)
    predictions = Predictions(embeddings, rng.random(n), rng.random(n) / 100, rng.random(n))
    predictions = replace(predictions, **{name: np.array(value, float) for name, value in predicted.items()})
    items = np.arange(n)
    return Pool(-0.2 * items, predictions, np.isin(items, tried), np.isin(items, succeeded))


def draw(pool, k, seed=0, **settings):
    return make_filter(Settings(**settings)).draw(pool, k, np.random.default_rng(seed))


@EVERY_FILTER
@BOTH_PRESETS
def test_candidates_are_picked_as_often_as_reported(name, preset):
    pool, rng, draws = make_pool(18, tried=[0, 4, 5], succeeded=[4]), np.random.default_rng(1), 1200
    filter = make_filter(Settings(filter=name, preset=preset, lambda_success=0.1))
    reported = filter.draw(pool, 3, rng).probabilities
    counts = np.bincount([i for _ in range(draws) for i in filter.draw(pool, 3, rng).picked], minlength=18)
    assert reported.sum() == pytest.approx(15 if name == "none" else 3)
    assert not reported[pool.tried].any() and not counts[reported == 0].any()
    assert (abs(counts - draws * reported) <= 4 * np.sqrt(draws * reported * (1 - reported)) + 1).all()


@EVERY_FILTER
@BOTH_PRESETS
@pytest.mark.parametrize("n", [0, 1, 3, 41])
def test_repeated_draws_run_every_candidate_once(name, preset, n):
    pool, ran = make_pool(n), []
    while picked := draw(pool, 4, filter=name, preset=preset).picked:
        assert len(picked) == min(n if name == "none" else 4, n - len(ran))
        ran += picked
        tried = np.isin(np.arange(n), ran)
        pool = replace(pool, tried=tried, succeeded=tried & (np.arange(n) % 2 == 0))
    assert sorted(ran) == list(range(n))


@pytest.mark.parametrize("name", ["dpp", "random"])
def test_the_seed_decides_the_draw(name):
    first, again, other = (draw(make_pool(64), 8, seed, filter=name).picked for seed in (1, 1, 2))
    assert first == again != other


def test_the_papers_quality_is_that_of_algorithm_1():
    pool = replace(make_pool(2, success=[0.2, 0.8], seconds=[3, 4]), logp=np.log([0.09, 0.01]))
    settings = Settings(preset="paper", theta=2, lambda_success=0.5, lambda_time=1)
    assert np.exp(log_quality(pool, settings)) == pytest.approx([0.75 + 0.1 + 0.4, 0.25 + 0.4 + 0.2])


def test_the_papers_preset_draws_from_all_and_runs_in_the_generators_order():
    result = draw(make_pool(64), 8, preset="paper", lambda_success=0.5)
    assert result.probabilities.min() > 0
    assert list(result.picked) == sorted(result.picked)


@pytest.mark.parametrize("name", ["dpp", "quality"])
def test_by_default_the_best_quality_runs_first(name):
    pool = make_pool(64)
    quality = log_quality(pool, Settings())[list(draw(pool, 8, filter=name).picked)]
    assert list(quality) == sorted(quality, reverse=True)


def test_promise_speed_and_the_weights_raise_the_default_quality():
    pool = make_pool(3, promise=[0.1, 0.4, 0.3], seconds=[0.01, 0.02, 0.01], success=[1, 0.5, 0.3])
    assert draw(pool, 3, filter="quality").picked == (2, 1, 0)
    assert draw(pool, 1, filter="quality", lambda_success=8).picked == (0,)
    assert draw(pool, 3, filter="quality", lambda_time=8).picked == (2, 0, 1)


def test_the_twin_of_a_success_waits_but_the_twin_of_a_failure_does_not():
    same = {"embeddings": np.eye(2)[[0, 0, 1]], "promise": [0.5] * 3, "seconds": [0.01] * 3}
    succeeded, failed = (
        replace(make_pool(3, [0], given, success=[0.5] * 3, **same), logp=np.zeros(3)) for given in ([0], [])
    )
    assert draw(succeeded, 1).probabilities == pytest.approx([0, 0, 1], abs=1e-5)
    assert draw(failed, 1).probabilities == pytest.approx([0, 0.5, 0.5])


@BOTH_PRESETS
@pytest.mark.parametrize("theta", [1e-6, 1, 1e6])
def test_predictions_of_zero_and_extreme_temperatures_are_ordinary(preset, theta):
    pool = make_pool(12, promise=[0] * 11 + [1], success=[0] * 12, seconds=[0] * 12)
    result = draw(pool, 3, preset=preset, theta=theta, lambda_success=1, lambda_time=1)
    assert len(set(result.picked)) == 3
    assert result.probabilities.sum() == pytest.approx(3)


@EVERY_FILTER
def test_only_the_filters_that_say_so_need_a_model(name):
    pool = replace(make_pool(5), predictions=None)
    if make_filter(Settings(filter=name)).needs_model:
        with pytest.raises(Prover3DError, match="needs a transition model"):
            draw(pool, 2, filter=name)
    else:
        assert draw(pool, 2, filter=name).picked


def test_a_broken_model_is_an_error_and_no_silent_top_k():
    with pytest.raises(Prover3DError, match="not a number"):
        draw(make_pool(3, promise=[0.1, np.nan, 0.2]), 2)
