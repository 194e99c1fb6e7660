import pytest

from prover3d.core.search.events import Predicted, Proposed, Ran
from prover3d.sessions.runs.measures import Bin, Measures, measure


def ran(node, status, children=(), message="", candidate=None, seconds=0.01):
    return Ran(0.0, 0, node, candidate, "tactic", status, seconds, children, message, (), False)


def test_shares_are_summed_over_goals():
    first = [ran(0, "progress", (1,)), ran(0, "progress", (1,)), ran(0, "progress", (1, 2))]
    first += [ran(0, "error", message="no"), ran(0, "error", message="no")]
    second = [ran(1, "unchanged"), ran(1, "solved")]
    third = [ran(2, "timeout")]
    measures = measure(first + second + third)
    assert (measures.nodes, measures.fertile_nodes) == (3, 2)
    assert measures.success == pytest.approx(3 / 5 + 1 / 2 + 0)
    assert measures.unique_subgoals == pytest.approx(2 / 3 + 0, abs=1e-4)
    assert measures.unique_responses == pytest.approx(3 / 5 + 1 + 1)


def test_predictions_are_binned_beside_what_happened():
    predicted = Predicted(error=[0.05, 0.92, 1.0], seconds=[0.001, 0.1, 0.1], promise=[0] * 3, embeddings=b"")
    measures = measure(
        [
            Proposed(0.0, 0, (), predicted, 0.0, 0.0),
            ran(0, "progress", (1,), candidate=0, seconds=0.01),
            ran(0, "error", candidate=1, seconds=1.0),
            ran(0, "progress", (2,), candidate=2, seconds=0.0),
            ran(0, "error"),
            ran(1, "error", candidate=0),
        ]
    )
    assert measures.error_bins == (Bin(0, 1, 0.05, 0), Bin(9, 2, 1.92, 1))
    assert measures.time_bins == (Bin(-6, 1, -3, -2), Bin(-2, 2, -2, -5))


def test_candidates_that_come_later_without_predictions_are_in_no_bin():
    first = Proposed(0.0, 0, (), Predicted([0.5], [0.1], [0], b""), 0.0, 0.0)
    measures = measure([first, Proposed(0.0, 0, (), None, 0.0, 0.0), ran(0, "error", candidate=1)])
    assert (measures.nodes, measures.error_bins) == (1, ())


def test_an_attempt_that_ran_nothing_has_empty_measures():
    assert measure([]) == Measures()
