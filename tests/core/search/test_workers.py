"""Several workers in one Lean."""

import os
import signal
import threading

import pytest

from prover3d.core.search.events import Ran, Running

ABORTS = "have : 2 ^ 2 ^ 40 % 7 = 2 := by omega"
LATE = "theorem late (n : Nat) : n < n + 1 := by\n  sorry\n"


@pytest.fixture(scope="module")
def two(tmp_path_factory, listed):
    two = type(listed)(tmp_path_factory.mktemp("two"), workers=2, k=1)
    with two.prover:
        yield two


def statuses(events):
    return {event.tactic: event.status for event in events if isinstance(event, Ran)}


def test_two_tactics_run_at_once(two, tmp_path):
    """Each waits for the other, so one at a time could never succeed."""
    text = f"""import Lean
elab "meet " own:str other:str : tactic => do
  IO.FS.writeFile s!"{tmp_path}/{{own.getString}}" ""
  while !(← System.FilePath.pathExists s!"{tmp_path}/{{other.getString}}") do IO.sleep 5
"""
    events = []
    two.attempt(text + LATE, ['meet "a" "b"; omega', 'meet "b" "a"; fail'], events.append)
    assert statuses(events)['meet "a" "b"; omega'] == "solved"
    assert {event.worker for event in events if isinstance(event, Running)} == {0, 1}


def test_a_state_passes_between_workers_with_its_names_apart(two):
    text = "theorem t : ∀ a b c d : Nat, a < b → b < c → c < d → a + 2 < d := by\n  sorry\n"
    events = []
    result = two.attempt(text, ["exact nothing", "intro", "revert x", "show _ < _; omega"], events.append)
    assert result.status == "proved"
    assert len({ran.worker for ran in events if isinstance(ran, Ran)}) == 2


def test_a_crash_costs_only_the_tactic_that_caused_it(two):
    events, innocent = [], "sleep 1500; omega"
    result = two.attempt(LATE, [innocent, f"sleep 100; {ABORTS}"], events.append, max_tactics=9, explore=True)
    assert statuses(events) == {innocent: "solved", f"sleep 100; {ABORTS}": "crashed"}
    assert (result.status, result.restarts) == ("proved", 1)


def test_a_tactic_that_will_not_stop_costs_the_other_worker_nothing(two):
    events, others = [], [f"sleep 40; exact nothing{number}" for number in range(60)]
    result = two.attempt(LATE, ["sleep 600000", *others], events.append, tactic_time=0.125, time=120)
    assert statuses(events) == {"sleep 600000": "timeout"} | dict.fromkeys(others, "error")
    assert result.restarts == 1


def test_a_kill_from_outside_costs_no_tactic(two):
    tactics, events = ["sleep 1000; exact nothing", "sleep 1000; omega"], []
    two.offer(tactics)
    file = two.open(LATE)
    with two.prover.search(file, file.holes()[0], events.append, two.settings(explore=True)) as search:
        threading.Timer(0.05, os.kill, [file.lean.worker.pid, signal.SIGKILL]).start()
        result = search.run()
    assert statuses(events) == dict(zip(tactics, ["error", "solved"], strict=True))
    assert (result.status, result.restarts) == ("proved", 1)


def test_a_proof_does_not_wait_for_the_other_worker(two):
    result = two.attempt(LATE, ["sleep 600000", "omega"], tactic_time=600, time=600)
    assert (result.proof, result.tactics_run) == ("omega", 1)
    assert two.attempt(LATE, ["omega"]).proof == "omega"


def test_a_loop_over_outcomes_may_run_tactics_itself(listed):
    file = listed.open("example (p : Prop) (h : p) : p ∧ p := by sorry")
    with file.enter(file.holes()[0]) as runner:
        found = [
            inner.status
            for outer in runner.run(runner.roots[0], ["constructor", "refine ⟨h, ?_⟩"], lambda: 10)
            for inner in runner.run(outer.states[0], ["exact h"], lambda: 10)
        ]
    assert found == ["solved", "solved"]


def test_a_check_that_another_workers_tactic_cuts_short_is_made_again(two):
    slow = LATE.replace("sorry", "sleep 2500\n  sorry")
    assert two.attempt(slow, ["sleep 600000", "omega"], tactic_time=1, time=60).proof == "omega"
