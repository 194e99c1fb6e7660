"""The explorer on the real engine and real Lean."""

import sys
from collections import Counter
from pathlib import Path

import psutil
import pytest

from prover3d.core.search.events import Drawn
from prover3d.sessions.engine import protocol
from prover3d.sessions.records import read_record
from prover3d.sessions.records.replay import Replay
from prover3d.sessions.records.saved import list_saved

SWAP = """\
theorem swap (p q : Prop) : p ∧ q → q ∧ p := by
  sorry

theorem both (p : Prop) (h : p) : p ∧ p := by
  sorry
"""
# The listed tactics grow the tree without end, and only a person finds the witness.
WITNESS = "theorem witness (n : Nat) : ∃ k, k * k = 1369 := by\n  sorry\n"
PADDING = [f"have : n + {i} = n + {i} := rfl" for i in range(12)] + ["omega", "exact ⟨1, rfl⟩"]


def lean_processes(user):
    return [child for child in psutil.Process(user.app.live.engine.pid).children() if "lean" in child.name()]


async def test_proving_by_hand_and_writing(explore, opening, plain_lean):
    target = opening(SWAP, ["assumption", "rfl", "constructor"], k=1)
    async with explore(target) as user:
        assert "⊢ p ∧ q → q ∧ p" in user.screen
        assert "3 proposed, 1 picked" in user.screen

        await user.type_tactics("exact nonsense", "never run, as the one before fails")
        assert (user.goal.id, user.attempt.tactics) == (0, 1)
        assert "nonsense" in user.screen
        await user.press("t", *"a / b? \\le", "tab")
        assert "tactic>  a / b? ≤" in user.screen
        await user.press("up", "up")
        assert "tactic>  exact nonsense" in user.screen
        await user.press("escape")
        await user.type_tactics("intro h", "exact \\<h.2, h.1\\>")
        await user.see("PROVED")
        assert "checked by Lean" in user.screen

        await user.press("y")
        assert "exact ⟨h.2, h.1⟩" in user.app.clipboard
        await user.press("w")
        await user.see("+   exact ⟨h.2, h.1⟩")
        await user.press("escape")
        assert Path(target.path).read_text() == SWAP
        await user.press("w")
        await user.see("Write Test.lean?")
        await user.press("enter")
        await user.see("hole 1/1")
        await user.until(lambda: "⊢ p ∧ p" in user.screen and "3 proposed, 1 picked" in user.screen)
        await user.settle()

        # At the next hole: a candidate that the filter dropped, going back, and a partial proof.
        await user.press("3", "/", *"constructor", "enter")
        await user.press("enter")
        await user.settle()
        assert user.goal.depth == 1
        await user.press("u")
        assert (user.goal.id, len(user.goal.steps)) == (0, 1)
        await user.press("/", *"constructor", "enter")
        await user.press("e", "ctrl+u", *"refine \\<h, ?_\\>", "enter")
        await user.settle()
        await user.press("escape")
        await user.press("w")
        await user.see("not yet a proof")
        await user.press("enter")
        await user.see("Wrote both")
        await user.settle()
        assert "refine ⟨h, ?_⟩\n  sorry" in Path(target.path).read_text()

        await user.press("r")
        await user.see("PROVED")
        await user.press("w")
        await user.see("Write Test.lean?")
        await user.press("enter")
        await user.press("q")  # Quitting waits for the write.
        await user.until(lambda: user.app.return_code is not None)
    assert plain_lean(target.path) == []


async def test_searching_pausing_steering_and_finishing(explore, opening):
    async with explore(opening(WITNESS, PADDING, k=4, time=600)) as user:
        attempt = user.attempt
        await user.press("n")
        await user.settle()
        assert attempt.tactics == 4

        await user.press("s")
        await user.until(lambda: attempt.tactics > 60)
        await user.see("SEARCHING")
        await user.press("s")
        await user.see("PAUSED")
        await user.settle()

        await user.press("/", *"#2", "enter")
        await user.settle()
        before = {goal.id: len(goal.steps) + len(goal.failures) for goal in attempt.goals.values()}
        tactics = attempt.tactics
        await user.press("S")
        await user.see("UNDER #2")
        await user.until(lambda: attempt.tactics > tactics + 20)
        await user.press("x")
        await user.settle()
        for goal in attempt.goals.values():
            if len(goal.steps) + len(goal.failures) != before.get(goal.id, 0):
                assert goal.id == 2 or 2 in [step.node for step in attempt.path(goal)]

        await user.press("m", "s", "g")
        await user.see("of 20:00")
        assert "follow off" in user.screen
        await user.press("t", *"exact \\<37, rfl\\>", "enter")
        await user.see("PROVED")
        await user.settle()
        assert attempt.result.proof == "exact ⟨37, rfl⟩"


async def test_a_spent_search_goes_on_when_started_again(explore, opening):
    async with explore(opening(WITNESS, PADDING, max_tactics=10)) as user:
        for budget in (10, 20):
            await user.press("s")
            await user.settle()
            assert "NO PROOF YET" in user.screen
            assert user.attempt.tactics == budget

        await user.press("t", *"sleep 60000", "enter")
        await user.see("RUNNING")
        await user.press("escape")
        await user.press("x")
        await user.until(lambda: user.app.live.idle, patience=10)
        await user.type_tactics("exact ⟨37, rfl⟩")
        await user.see("PROVED")


async def test_neither_the_death_of_lean_nor_of_the_engine_loses_a_step(explore, opening):
    async with explore(opening(WITNESS, PADDING, time=600)) as user:
        await user.press("s")
        await user.until(lambda: user.attempt.tactics > 20)
        (lean,) = lean_processes(user)
        lean.kill()
        await user.see("1 restart")
        tactics = user.attempt.tactics
        await user.until(lambda: user.attempt.tactics > tactics + 10)
        await user.press("s")
        await user.settle()
        goals = {goal.text for goal in user.attempt.goals.values()}

        psutil.Process(user.app.live.engine.pid).kill()
        await user.see("The engine stopped")
        await user.press("ctrl+r")
        await user.settle()
        assert {goal.text for goal in user.attempt.goals.values()} == goals
        await user.press("/", *"#9", "enter")
        await user.type_tactics("exact ⟨37, rfl⟩")
        await user.see("PROVED")


async def test_saving_reopening_replaying_and_going_on(explore, opening, monkeypatch):
    target = opening(SWAP, ["rfl", "constructor"])
    async with explore(target) as user:
        await user.type_tactics("intro h")
        await user.press("r")
        await user.settle()
        script = user.app.screen.panes.selection.scripts
    (saved,) = list_saved()

    with monkeypatch.context() as without_lean:
        without_lean.setenv("PATH", "")
        async with explore(None) as user:
            await user.see("unfinished")
            await user.press("enter")
            await user.see("REPLAY")
            assert user.app.screen.panes.selection.scripts == script
            await user.press("B")
            seen = [user.attempt.tactics]
            for _ in range(user.app.screen.replay.last):
                await user.press("n")
                seen.append(user.attempt.tactics)
            assert seen == sorted(seen)
            assert set(seen) == {0, 1, 3}
            assert user.app.live is None

    Path(target.path).write_text("-- moved down\n\n" + SWAP)
    async with explore(Replay(saved.path), generator=target.settings.generator) as user:
        await user.press("L")
        await user.settle()
        assert (user.attempt.hole.line, len(user.attempt.goals), user.attempt.tactics) == (4, 4, 3)
        await user.press("/", *"#2", "enter")
        await user.type_tactics("exact h.2", "exact h.1")
        await user.see("PROVED")
    assert [entry.result and entry.result.status for entry in list_saved()] == ["proved", None]


async def test_holes_and_edits_keep_their_attempts(explore, opening, monkeypatch, tmp_path):
    target = opening(SWAP, line=4)
    editor = tmp_path / "editor.py"
    editor.write_text(
        "import sys, pathlib\nfile = pathlib.Path(sys.argv[1])\nfile.write_text('\\n' + file.read_text())"
    )
    monkeypatch.setenv("VISUAL", f"{sys.executable} {editor}")
    async with explore(target, size=(80, 24)) as user:
        assert user.attempt.hole.theorem == "both"
        await user.type_tactics("constructor")
        await user.press("o", "k", "enter")
        await user.settle()
        assert (user.attempt.hole.theorem, user.attempt.tactics) == ("swap", 0)
        await user.press("o")
        await user.see("1 tactic run")
        await user.press("j", "enter")
        await user.settle()
        assert (user.attempt.hole.theorem, user.attempt.tactics) == ("both", 1)

        await user.press("E")
        await user.settle()
        assert (user.attempt.hole.line, user.attempt.tactics) == (6, 1)

        # A change behind the explorer's back is never overwritten, and costs no step.
        changed = Path(target.path).read_text() + "-- new\n"
        Path(target.path).write_text(changed)
        await user.press("w")
        await user.see("Write Test.lean?")
        await user.press("enter")
        await user.see("changed on disk")
        await user.settle()
        assert Path(target.path).read_text() == changed
        await user.press("/", *"#1", "enter")
        await user.type_tactics("exact h", "exact h")
        await user.see("PROVED")

        Path(target.path).write_text(SWAP.replace("p ∧ p", "p ∨ p"))
        await user.press("ctrl+r")
        await user.see("no longer has")
        await user.settle()
        assert "⊢ p ∨ p" in user.screen
        assert user.attempt.tactics == 0


async def test_a_file_that_cannot_load_says_why_until_it_is_mended(explore, opening):
    target = opening("import Nowhere\n" + SWAP)
    async with explore(target) as user:
        assert "the import Nowhere was not found" in " ".join(user.screen.split())
        await user.press(*"snrRewyu", "enter", "escape")
        Path(target.path).write_text("theorem done : True := trivial\n")
        await user.press("ctrl+r")
        await user.see("no hole")
        blocked = "theorem blocked : True := by\n  rw [nope]\n  sorry\n"
        Path(target.path).write_text(blocked)
        await user.press("ctrl+r")
        await user.see("does not reach")
        Path(target.path).write_text(blocked + SWAP)
        await user.press("ctrl+r")
        await user.see("⊢ p ∧ q → q ∧ p")
    assert list_saved() == []


async def test_two_workers_are_seen_at_once_and_their_attempt_is_taken_up_again(explore, opening):
    slow = [f"sleep {600 + i}; {PADDING[i]}" for i in range(4)]
    async with explore(opening(WITNESS, slow, k=1, workers=2, routine=False)) as user:
        await user.press("s")
        await user.until(lambda: "worker 1 ● #" in user.screen and "worker 2 ● #" in user.screen)
        await user.until(lambda: len(user.attempt.goals) >= 3)
        await user.press("s")
        await user.settle()
        assert "worker 1 idle" in user.screen and "worker 2 idle" in user.screen
        before = user.attempt
        await user.press("ctrl+r")
        await user.until(lambda: user.attempt not in (None, before))
        await user.settle()
        assert {goal.text for goal in user.attempt.goals.values()} == {
            goal.text for goal in before.goals.values()
        }


async def test_the_chances_shown_are_those_of_the_draws_and_follow_the_settings(explore, opening):
    tactics = ["omega", "simp", "rfl", "grind", "simp_all", "cases n", "induction n", "decide", "constructor"]
    target = opening("example (n : Nat) : n + 1 ≠ 0 := by\n  sorry\n", tactics, filter="dpp", k=3, theta=4.0)
    async with explore(target) as user:
        goal, live, draws = user.goal, user.app.live, 1500
        for _ in range(draws - goal.draws):
            live.engine.send(protocol.DrawCandidates(0))
        await user.settle()
        picks = Counter(
            i for event in read_record(live.record) if isinstance(event, Drawn) for i in event.picked
        )
        assert any(0.1 < chance < 0.9 for chance in goal.chances)
        for index, chance in enumerate(goal.chances):
            assert picks[index] / draws == pytest.approx(chance, abs=0.05)
            row = next(
                row
                for row in user.screen.split("\n")
                if f" {goal.candidates[index].tactic}   " in row and "%" in row
            )
            assert f"{chance:.2f}" in row
            assert f"{goal.predicted.error[index]:.0%}" in row

        await user.press("c", "right", "up")
        await user.settle()
        assert sum(goal.chances) == pytest.approx(4, abs=0.01)
        before = goal.chances
        await user.press("right", "down", "down", "down")
        await user.settle()
        assert goal.chances != pytest.approx(before, abs=0.01)
        await user.press("left", "left", "down", "down", "down")
        await user.settle()
        assert "by random" in user.screen
        assert goal.chances == pytest.approx([4 / 9] * 9, abs=0.01)


async def test_a_search_asked_for_while_lean_loads_starts_when_it_is_ready(explore, opening):
    async with explore(opening(SWAP, ["exact And.symm"])) as user:
        user.app.live.action_reload()
        user.app.live.action_search()
        assert not user.app.live.ready
        await user.see("PROVED", patience=30)


async def test_a_proved_hole_is_not_shown_as_a_proved_theorem(explore, opening):
    text = "theorem half (n : Nat) : n ≤ n ∧ False := ⟨by sorry, by sorry⟩\n"
    async with explore(opening(text, ["omega"])) as user:
        await user.press("s")
        await user.see("HOLE PROVED")
        await user.press("w")
        await user.see("accepts this proof of the hole: the theorem is not proved yet")
