"""The estimates and tests that reports use."""

import math
from collections import Counter
from collections.abc import Sequence

from msgspec import Struct
from scipy.special import bdtr, betaincinv


class Rate(Struct, frozen=True):
    """A share of all problems, with its 95% interval."""

    value: float
    low: float
    high: float


def pass_at(k: int, proved: Sequence[int], attempts: int) -> Rate:
    """The chance that any of k attempts proves a problem, given how many of `attempts` proved each.

    The estimate for one problem is the unbiased 1 − C(n − c, k) / C(n, k). The interval is Clopper and
    Pearson's over problems. It is exact for k = n, and errs on the wide side for a smaller k.
    """
    solved = sum(
        problems * (1 - math.comb(attempts - count, k) / math.comb(attempts, k))
        for count, problems in Counter(proved).items()
    )
    unsolved = len(proved) - solved
    low = betaincinv(solved, unsolved + 1, 0.025) if solved > 0 else 0.0
    high = betaincinv(solved + 1, unsolved, 0.975) if unsolved > 0 else 1.0
    return Rate(solved / len(proved), float(low), float(high))


def sign_test(wins: int, losses: int) -> float:
    """The exact two-sided p-value. With one attempt at each problem, this is McNemar's exact test."""
    return min(2 * float(bdtr(min(wins, losses), wins + losses, 0.5)), 1.0) if wins + losses else 1.0
