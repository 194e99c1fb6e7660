import math

import pytest

from prover3d.core.errors import Prover3DError
from prover3d.core.generate.types import Candidate
from prover3d.core.lean.types import Hole
from prover3d.core.search.events import NodeAdded, NodeChanged, Proposed, Ran, Started
from prover3d.core.settings import Settings
from prover3d.sessions.records import RecordWriter
from prover3d.sessions.records.transitions import RecordedExpansions

CANDIDATES = tuple(Candidate(t, -1.0, "", ("stock",)) for t in ("omega", "constructor", "left", "grind"))


def ran(node, candidate, tactic, status, children=(), message="", rests_on=()):
    return Ran(0, 0, node, candidate, tactic, status, 0.5, children, message, rests_on, candidate is None)


EVENTS = [
    Started(0, Hole("A.lean", 1, 0, 1, 5, "t", "tactic"), Settings(), "4", ""),
    *(NodeAdded(0, node, 0, text, 1) for node, text in enumerate(["⊢ root", "⊢ p", "⊢ q"])),
    Proposed(0, 0, CANDIDATES, None, 0, 0),
    ran(0, 0, "omega", "error", message="no"),
    ran(0, 1, "constructor", "progress", (1, 2)),
    ran(0, 2, "left", "progress", (1,)),
    ran(1, None, "exact unproved", "solved", rests_on=("unproved",)),
    ran(1, None, "trivial", "solved"),
    NodeChanged(0, 1, "proved", 4),
    NodeChanged(0, 0, "proved", 2),
]


@pytest.fixture
def run(tmp_path):
    with RecordWriter(tmp_path / "deep" / "a.jsonl.gz") as write:
        for event in EVENTS:
            write(event)
    return tmp_path


def test_a_step_is_useful_only_if_all_that_it_left_was_proved(run):
    root, child = RecordedExpansions([run])
    assert (root.module, root.theorem, root.goal, root.proved) == ("A.lean", "t", "⊢ root", True)
    assert [(t.candidate, t.output, t.useful) for t in root.transitions] == [
        (CANDIDATES[0], "no", False),
        (CANDIDATES[1], "⊢ p\n\n⊢ q", False),
        (CANDIDATES[2], "⊢ p", True),
    ]
    assert root.untried == CANDIDATES[3:]
    assert [t.useful for t in child.transitions] == [False, True]
    assert math.isnan(child.transitions[1].candidate.logp)


def test_it_can_be_read_again_and_reads_no_record_twice(run):
    source = RecordedExpansions([run, run / "deep"])
    assert len(list(source)) == len(list(source)) == 2


def test_a_damaged_record_is_named_and_left_out(run):
    (run / "bad.jsonl.gz").write_text("not gzip")
    notices = []
    assert len(list(RecordedExpansions([run], notices.append))) == 2
    assert len(notices) == 1 and "bad.jsonl.gz" in notices[0]


@pytest.mark.parametrize(("name", "message"), [("missing", "does not exist"), (".", "holds no records")])
def test_a_folder_without_records_gets_a_remedy(tmp_path, name, message):
    with pytest.raises(Prover3DError, match=message):
        RecordedExpansions([tmp_path / name])
