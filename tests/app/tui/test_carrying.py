"""What the explorer carries into a file: a script that is not finished, and the settings of a record."""

from pathlib import Path

import pytest

from prover3d.core.lean.types import Hole
from prover3d.core.search.events import NodeAdded, Started
from prover3d.core.settings import Settings
from prover3d.sessions.records import SUFFIX, RecordWriter
from prover3d.sessions.records.replay import Replay

THEOREM = "theorem t (p : Prop) (n : Nat) (hp : p) : p ∧ n ≤ n + 2 := by\n  sorry\n"


@pytest.mark.parametrize(
    ("tactics", "preset", "goals"),
    [
        (["have h : p := ?_"], "default", 2),
        (["refine ⟨hp, ?_⟩", "apply Nat.le_trans"], "default", 3),
        (["cases n with | zero => ?_ | succ m => ?_"], "paper", 2),
    ],
)
async def test_each_goal_that_is_left_gets_a_sorry(explore, opening, plain_lean, tactics, preset, goals):
    target = opening(THEOREM, preset=preset)
    async with explore(target) as user:
        await user.type_tactics(*tactics)
        await user.see(f"{goals} goals left")
        await user.press("w")
        await user.see("not yet a proof", 20)
        await user.press("enter")
        await user.see("Wrote t", 20)
    assert Path(target.path).read_text().count("sorry") == goals
    assert [severity for severity, _ in plain_lean(target.path)] == ["warning"]


async def test_a_record_goes_live_with_the_settings_of_its_own_files_project(explore, lean_file, monkeypatch):
    monkeypatch.chdir(lean_file('allow-axiom = ["theirs"]\nmax-depth = 3', "other/prover3d.toml").parent)
    lean_file('generator = ["list:tactics"]\nallow-axiom = ["ours"]', "own/prover3d.toml")
    lean_file("rfl", "own/tactics")
    file = lean_file(THEOREM, "own/A.lean")
    recorded = Settings(filter="topk", allow_axiom=("sorryAx",))
    with RecordWriter(record := file.with_suffix(SUFFIX)) as write:
        write(Started(0, Hole(str(file), 2, 2, 2, 7, "t", "tactic"), recorded, "4.33.0", ""))
        write(NodeAdded(0, 0, 0, "⊢ p", 1))
    async with explore(Replay(record)) as user:
        await user.press("L")
        await user.settle()
        assert (user.attempt.settings.allow_axiom, user.attempt.settings.max_depth) == (("ours",), 24)
