import json

import pytest

from prover3d.core.generate.types import Candidate
from prover3d.core.lean.types import Hole
from prover3d.core.search.events import NodeAdded, Proposed, Ran, Started
from prover3d.core.settings import Settings
from prover3d.core.transition.load import load_model
from prover3d.sessions.records import RecordWriter

CANDIDATES = (Candidate("omega", -1.0), Candidate("rfl", -2.0))


def test_train_turns_records_into_a_model(cli, tmp_path):
    for index in range(20):
        with RecordWriter(tmp_path / "run" / f"{index}.jsonl.gz") as write:
            write(Started(0, Hole("A.lean", 1, 0, 1, 5, f"t{index}", "tactic"), Settings(), "4", ""))
            write(NodeAdded(0, 0, 0, f"⊢ {index} < 99", 1))
            write(Proposed(0, 0, CANDIDATES, None, 0, 0))
            write(Ran(0, 0, 0, 0, "omega", "error", 0.01, (), "no", (), False))
            write(Ran(0, 1, 0, 1, "rfl", "solved", 0.01, (), "", (), False))
    done = cli("train", str(tmp_path / "run"), "--out", str(tmp_path / "model"), "--epochs", "80")
    assert done.returncode == 0 and " theorems" in done.stdout and "calibration_error" in done.stdout
    omega, rfl = load_model(str(tmp_path / "model"), "cpu").predict("⊢ 1 < 2", None, CANDIDATES).success
    assert omega < 0.2 and rfl > 0.8 and "before" not in done.stdout

    done = cli("train", tmp_path / "run", "--out", tmp_path / "more", "--from", tmp_path / "model")
    first, second = (json.loads((tmp_path / name / "metrics.json").read_text()) for name in ("model", "more"))
    assert second["before"]["brier"] == pytest.approx(first["metrics"]["brier"], abs=1e-3)
    assert second["before"] != second["metrics"] and "before: " in done.stdout


def test_train_without_records_says_how_to_make_some(cli, tmp_path):
    done = cli("train", str(tmp_path), "--out", str(tmp_path / "model"))
    assert done.returncode == 2 and "prover3d batch" in done.stderr
