"""A record that version 0.1.0 wrote. The figures are those that it read from it."""

from pathlib import Path

import pytest

from prover3d.sessions.records import read_record
from prover3d.sessions.records.replay import Replay
from prover3d.sessions.records.transitions import expansions
from prover3d.sessions.runs.measures import measure

RECORD = Path(__file__).parents[2] / "cases" / "stored" / "record-1.jsonl.gz"


def test_it_replays_as_it_did_with_no_worker_left_busy():
    replay = Replay(RECORD)
    attempt = replay.attempt
    assert (replay.last, len(attempt.goals), attempt.proved, attempt.settings.workers) == (28, 6, True, 1)
    assert attempt.roots[0].chances[:4] == [0.959644, 0.991129, 0.61228, 0.470649]
    for position in range(replay.last + 1):
        replay.seek(position)
        assert replay.attempt.busy == {}


def test_it_gives_the_same_training_data_and_measures():
    sizes = [(len(each.transitions), len(each.untried)) for each in expansions(read_record(RECORD))]
    assert sizes == [(10, 0), (9, 1), (4, 6), (2, 8), (2, 8)]
    assert measure(read_record(RECORD)).success == pytest.approx(1.1722)
