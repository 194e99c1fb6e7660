from collections import Counter
from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest

from prover3d.core.select.dpp import cosines, k_dpp, sample, selection_probabilities


def unit_rows(rng, n, d):
    rows = rng.normal(size=(n, d))
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def exact_determinant(matrix):
    rows = [[Fraction(entry) for entry in row] for row in matrix]
    result = Fraction(1)
    while rows:
        top, *rest = rows
        result *= top[0]
        rows = [[a - row[0] / top[0] * b for a, b in zip(row[1:], top[1:], strict=True)] for row in rest]
    return float(result)


def enumerate_sets(log_quality, similarity, k, given=0):
    """The probability of every set of k, beside the first `given` items, from the definition."""
    sets = list(combinations(range(len(log_quality)), k))
    logs = []
    for items in sets:
        rows = [*range(given), *(given + item for item in items)]
        volume = exact_determinant(similarity[np.ix_(rows, rows)])
        logs.append(2 * log_quality[list(items)].sum() + np.log(volume))
    return dict(zip(sets, np.exp(logs - np.logaddexp.reduce(logs)), strict=True))


def marginals(sets, n):
    return [sum(chance for items, chance in sets.items() if item in items) for item in range(n)]


def test_a_worked_example():
    embeddings = np.array([[1, 0, 0], [0.8, 0.6, 0], [0, 0, 1]])
    dpp = k_dpp(np.log([0.6, 0.3, 0.1]), cosines(embeddings), 2)
    # With two of three drawn, an item is left out just when the other pair is drawn.
    assert 1 - selection_probabilities(dpp) == pytest.approx([0.0557, 0.2227, 0.7216], abs=5e-5)


@pytest.mark.parametrize(("d", "spread"), [(8, 0.3), (2, 0.3), (8, 6.0)])
def test_sets_are_drawn_in_proportion_to_their_determinants(d, spread):
    rng = np.random.default_rng(0)
    log_quality = np.array([spread, 0.1, 0.0, -0.1, -0.2, -0.3])
    similarity = cosines(unit_rows(rng, 6, d))
    dpp, draws = k_dpp(log_quality, similarity, 3), 5000
    counts = Counter(tuple(sorted(sample(dpp, rng))) for _ in range(draws))
    sets = enumerate_sets(log_quality, similarity, 3)
    assert counts.keys() <= sets.keys()
    for items, chance in sets.items():
        assert abs(counts[items] - draws * chance) <= 4 * np.sqrt(draws * chance * (1 - chance)) + 1


@pytest.mark.parametrize("spread", [0, 1, 4, 12, 60, 1000])
@pytest.mark.parametrize("kind", ["distinct", "low rank", "repeated", "all equal"])
def test_selection_probabilities_equal_those_from_enumeration(kind, spread):
    rng = np.random.default_rng(spread)
    for _ in range(8):
        n, given = rng.integers(2, 8), rng.integers(0, 3)
        k = rng.integers(1, n)
        embeddings = unit_rows(rng, given + n, 2 if kind == "low rank" else 12)
        if kind in ("repeated", "all equal"):
            embeddings = embeddings[rng.integers(0, 3 if kind == "repeated" else 1, given + n) % (given + n)]
        log_quality = rng.normal(size=n) * spread
        expected = marginals(enumerate_sets(log_quality, cosines(embeddings), k, given), n)
        dpp = k_dpp(log_quality, cosines(embeddings, given), k)
        assert selection_probabilities(dpp) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("spread", [0, 3, 30, 1e6])
@pytest.mark.parametrize(("n", "d", "k"), [(64, 1, 8), (64, 4, 32), (64, 128, 63), (200, 3, 150), (5, 3, 1)])
def test_a_draw_has_k_distinct_items_whatever_the_rank_and_spread(n, d, k, spread):
    rng = np.random.default_rng(1)
    log_quality = rng.normal(size=n) * spread
    log_quality[:3] = -np.inf
    dpp = k_dpp(log_quality, cosines(unit_rows(rng, n, d)), k)
    probabilities = selection_probabilities(dpp)
    assert probabilities.sum() == pytest.approx(k)
    assert probabilities.min() >= 0 and probabilities.max() <= 1
    for _ in range(5):
        picked = sample(dpp, rng)
        assert len(set(picked)) == len(picked) == k
        assert probabilities[picked].min() > 1e-7


@pytest.mark.parametrize(("n", "k"), [(0, 0), (0, 3), (1, 1), (4, 4), (4, 9), (4, 0)])
def test_there_is_no_choice_when_k_is_zero_or_at_least_n(n, k):
    rng = np.random.default_rng(2)
    dpp = k_dpp(rng.normal(size=n), cosines(unit_rows(rng, n, 2)), k)
    assert sorted(sample(dpp, rng)) == list(range(min(n, k)))
    assert selection_probabilities(dpp) == pytest.approx(np.full(n, float(k > 0)))
