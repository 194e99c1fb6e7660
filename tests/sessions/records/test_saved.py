import os

import pytest
from msgspec.structs import replace

from prover3d.core.errors import LoadError
from prover3d.core.lean.types import Hole
from prover3d.core.machine import default_workers
from prover3d.core.search.events import NodeAdded, Ran, Started
from prover3d.core.settings import Settings
from prover3d.sessions.engine.autosave import Autosave
from prover3d.sessions.engine.resume import opening_to_go_on
from prover3d.sessions.records import RecordWriter, saved
from prover3d.sessions.records.replay import Replay

HOLE = Hole("T.lean", 2, 2, 2, 7, "«../odd name»", "tactic")
STARTED = Started(0, HOLE, Settings(), "4.33.0", "")
ROOT = NodeAdded(0, 0, 0, "⊢ True", 1)


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    for name in ("PROVER3D_DATA", "PROVER3D_CONFIG"):
        monkeypatch.setenv(name, str(tmp_path))


def save(*events, age=0):
    path = saved.new_record(HOLE)
    with RecordWriter(path) as write:
        for event in events:
            write(event)
    os.utime(path, (1e9 - age, 1e9 - age))
    return path


def test_pruning_takes_the_oldest_and_spares_the_kept_and_the_latest():
    records = [save(STARTED, ROOT, age=age) for age in range(5)]
    saved.toggle_kept(records[4])
    saved.prune(sum(record.stat().st_size for record in records[:2]))
    assert [entry.path for entry in saved.list_saved()] == [*records[:2], records[4]]
    saved.prune(0)
    assert [(entry.path, entry.kept) for entry in saved.list_saved()] == [
        (records[0], False),
        (records[4], True),
    ]


def test_listing_passes_over_a_damaged_record():
    good = save(STARTED, ROOT)
    save().write_bytes(b"not a record")
    assert [entry.path for entry in saved.list_saved()] == [good]


@pytest.mark.parametrize(
    "events", [(), (STARTED,), (STARTED, ROOT, Ran(0, 0, 7, None, "rfl", "solved", 0, (), "", (), False))]
)
def test_a_record_that_makes_no_sense_is_refused(events):
    with pytest.raises(LoadError):
        Replay(save(*events))


def test_a_folder_that_cannot_be_written_stops_only_the_saving(tmp_path):
    (tmp_path / "attempts").write_text("a file in the way")
    complaints = []
    autosave = Autosave(complaints.append)
    autosave.begin(HOLE)
    autosave.write(STARTED)
    (complaint,) = complaints
    assert "not being saved" in complaint


def test_a_record_gives_its_filter_but_not_its_workers_nor_anything_to_run(lean_file):
    recorded = Settings(
        filter="topk", k=3, lean="/other/lean", generator=("hf:other",), trust_remote_code=True, workers=64
    )
    hole = replace(HOLE, file=str(lean_file("")))
    opening = opening_to_go_on(Replay(save(Started(0, hole, recorded, "4.33.0", ""), ROOT)), {"k": 5})
    assert opening.settings == Settings(filter="topk", k=5, workers=default_workers())
