import itertools

import pytest
from scipy.stats import binomtest

from prover3d.sessions.runs.statistics import pass_at, sign_test


@pytest.mark.parametrize("k", [1, 2, 3, 4])
def test_pass_at_k_is_the_mean_over_every_choice_of_k_attempts(k):
    proved = [0, 1, 1, 2, 4]
    choices = list(itertools.combinations(range(4), k))
    hits = sum(min(choice) < count for count in proved for choice in choices)
    assert pass_at(k, proved, 4).value == pytest.approx(hits / len(choices) / len(proved))


@pytest.mark.parametrize("solved", [0, 1, 17, 40])
def test_the_interval_is_the_exact_binomial_one(solved):
    rate = pass_at(1, [1] * solved + [0] * (40 - solved), 1)
    assert (rate.low, rate.high) == pytest.approx(tuple(binomtest(solved, 40).proportion_ci()))


@pytest.mark.parametrize(("wins", "losses"), [(6, 0), (0, 1), (3, 3), (4, 11)])
def test_the_sign_test_is_the_exact_binomial_test(wins, losses):
    assert sign_test(wins, losses) == pytest.approx(binomtest(wins, wins + losses).pvalue)


def test_runs_that_never_differ_give_no_evidence():
    assert sign_test(0, 0) == 1
