"""A grid has no two cells that run the same search."""

import pytest

from prover3d.core.settings import Settings
from prover3d.sessions.runs.grid import expand


@pytest.mark.parametrize(
    ("base", "axes", "names"),
    [
        (Settings(), ["filter=topk,dpp", "theta=1,2"], ["topk", "dpp-theta1.0", "dpp-theta2.0"]),
        (Settings(filter="random"), ["k=1,2", "lambda-time=0,1"], ["k1", "k2"]),
        (Settings(), ["workers=1,2"], ["workers1", "workers2"]),
        (Settings(filter="none"), ["k=1,2", "n=8,9"], ["n8", "n9"]),
        (Settings(filter="quality"), ["theta=1,2", "lambda-time=1"], ["lambda_time1.0"]),
        (Settings(filter="quality", preset="paper", lambda_time=1), ["theta=1,2"], ["theta1.0", "theta2.0"]),
    ],
)
def test_a_setting_that_the_filter_ignores_makes_no_cell(base, axes, names):
    assert list(expand(base, axes, 1)[0]) == names
