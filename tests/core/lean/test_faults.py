"""One bad tactic costs one tactic."""

import os
import signal
from pathlib import Path

import pytest

from prover3d.core.errors import Prover3DError
from prover3d.core.search.events import Ran, Restarted
from prover3d.core.toolchain import build

FALSE = Path(__file__).parents[2] / "cases" / "false"
ABORTS = "have : 2 ^ 2 ^ 40 % 7 = 2 := by omega"
BOTH = "theorem both (a b : Nat) : a + b = b + a ∧ a ≤ a + b := by\n  sorry\n"


def statuses(events):
    return {event.tactic: event.status for event in events if isinstance(event, Ran)}


def test_a_limit_that_has_run_out_does_not_stop_the_next_request(listed):
    file = listed.open(BOTH)
    with file.enter(file.holes()[0]) as runner:
        for _ in range(20):
            list(runner.run(runner.roots[0], ["skip"], lambda: 0))
            assert [outcome.status for outcome in runner.run(runner.roots[0], ["omega"], lambda: 30)] == [
                "solved"
            ]


@pytest.mark.parametrize("name", ["runaway", "process_abort"])
def test_no_line_that_stops_lean_is_proved_and_each_is_answered(listed, name):
    text, tactics = ((FALSE / f"{name}{end}").read_text(encoding="utf-8") for end in (".lean", ".tactics"))
    tactics, events = tactics.strip().split("\n"), []
    result = listed.attempt(text, tactics, events.append, tactic_time=0.3, max_depth=1, time=60)
    assert result.status == "failed" and "no candidate is left" in result.reason
    assert set(statuses(events)) == set(tactics)


@pytest.mark.parametrize(
    ("bad", "status", "restarts"),
    [
        ("repeat skip", "timeout", 0),
        ("sleep 600000", "timeout", 1),
        ("have : ∀ x y z : Fin 400, x.val + y.val + z.val < 1199 := by decide +kernel", "timeout", None),
        (ABORTS, "crashed", 1),
    ],
)
def test_every_state_is_usable_after_a_bad_tactic(listed, bad, status, restarts):
    listed.offer([bad])
    file, events = listed.open(BOTH), []
    with listed.prover.search(
        file, file.holes()[0], events.append, listed.settings(tactic_time=0.3)
    ) as search:
        search.run_tactic(0, "constructor")
        search.run_picked(1)
        search.run_tactic(2, "exact Nat.le_add_right a b")
        search.run_tactic(1, "exact Nat.add_comm a b")
        result = search.result()
    assert statuses(events)[bad] == status
    assert result.status == "proved"
    assert result.proof == "constructor\n  · exact Nat.add_comm a b\n  · exact Nat.le_add_right a b"
    assert restarts in (None, result.restarts)
    assert result.restarts == sum(isinstance(event, Restarted) for event in events)


def test_memory_over_the_cap_costs_one_tactic_and_names_the_option(listed_with):
    listed, events = listed_with(memory=400), []
    hog = "have : (List.replicate 400000000 1).length = 0 := by native_decide"
    result = listed.attempt(BOTH, [hog, "omega"], events.append, tactic_time=20, time=60)
    first = next(event for event in events if isinstance(event, Ran))
    assert (first.status, result.status, result.restarts) == ("crashed", "proved", 1)
    assert "--memory" in first.message


def test_imports_are_mapped_and_do_not_count_towards_the_cap(listed_with):
    result = listed_with(memory=400).attempt(f"import Lean\n{BOTH}", ["omega"])
    assert (result.status, result.restarts) == ("proved", 0)


def test_the_budget_stops_a_tactic_that_ignores_it(listed):
    events = []
    result = listed.attempt(BOTH, ["sleep 600000", "omega"], events.append, time=0.3, tactic_time=600)
    assert statuses(events) == {"sleep 600000": "timeout"}
    assert result.status == "failed" and "--time" in result.reason


def test_a_kill_from_outside_is_not_held_against_the_tactic(listed):
    listed.offer(["omega"])
    file = listed.open(BOTH)
    with listed.prover.search(file, file.holes()[0]) as search:
        os.kill(file.lean.worker.pid, signal.SIGKILL)
        result = search.run()
    assert (result.status, result.restarts) == ("proved", 1)


def test_a_restart_at_the_end_of_a_long_file_keeps_its_context_and_is_off_the_clock(listed):
    earlier = "".join(f"theorem step{i} (n : Nat) : n < n + {i + 1} := by\n  omega\n" for i in range(1000))
    text = f"{earlier}theorem last : 5 < 5 + 1000 := by\n  sorry\n"
    events = []
    result = listed.attempt(text, [ABORTS, "exact step999 5"], events.append)
    (restart,) = (event for event in events if isinstance(event, Restarted))
    assert (result.status, result.proof, result.line) == ("proved", "exact step999 5", 2002)
    assert result.restart_seconds == pytest.approx(restart.seconds, abs=1e-3)


def test_a_worker_that_does_not_compile_is_named_with_its_toolchain(listed, tmp_path, monkeypatch):
    toolchain = listed.open("").toolchain
    (tmp_path / "Prover3D").mkdir()
    (tmp_path / "Prover3D" / "Terms.lean").write_text("def gone := Lean.noSuchInterface\n")
    monkeypatch.setattr(build, "SOURCE", tmp_path)
    monkeypatch.setenv("PROVER3D_CACHE", str(tmp_path / "cache"))
    with pytest.raises(Prover3DError, match=f"does not compile on Lean {toolchain.version}.*noSuchInterface"):
        build.worker_library(toolchain, print)
    (tmp_path / "Prover3D" / "Terms.lean").write_text("def fine := 1\n")
    assert (build.worker_library(toolchain, print) / "Prover3D" / "Terms.olean").is_file()
