"""The search on real Lean: what it tries, and what it writes down."""

import re
import threading

import pytest

from prover3d.core.search import candidates, frontier
from prover3d.core.search.events import Checked, Drawn, NodeAdded, Proposed, Ran, Revised
from prover3d.core.search.polish import Polisher, Proof

TWINS = "theorem twins (p : Prop) (h : p) : p ∧ p := by\n  sorry\n"
LATE = "theorem late (n : Nat) : n < n + 1 := by\n  sorry\n"
FAILURES = [f"exact nothing{number}" for number in range(5)]


def of(kind, events):
    return [event for event in events if isinstance(event, kind)]


def test_the_search_returns_to_a_goal_and_the_papers_does_not(listed):
    events = []
    assert listed.attempt(LATE, [*FAILURES, "omega"], events.append, k=2).proof == "omega"
    assert [len(draw.picked) for draw in of(Drawn, events)] == [2, 2, 2]
    paper = listed.attempt(LATE, [*FAILURES, "omega"], k=2, preset="paper")
    assert (paper.status, paper.tactics_run, paper.candidates_generated) == ("failed", 2, 6)


def test_equal_goals_are_solved_once_and_the_paper_keeps_whole_states(listed):
    tactics, events = ["refine ⟨(?_ : p), (?_ : p)⟩", "exact h"], []
    assert listed.attempt(TWINS, tactics, events.append).status == "proved"
    assert [ran.status for ran in of(Ran, events)].count("solved") == 1
    events.clear()
    assert listed.attempt(TWINS, tactics, events.append, preset="paper").status == "proved"
    assert [node.goals for node in of(NodeAdded, events)] == [1, 2, 1]


def test_budgets_name_their_option(listed):
    result = listed.attempt(LATE, FAILURES, max_tactics=3)
    assert result.tactics_run == 3 and "--max-tactics" in result.reason
    for option, text, tactics, settings in [
        ("--max-depth", TWINS, ["constructor", "exact h"], {"max_depth": 1}),
        ("-k", LATE, [*FAILURES, "omega"], {"k": 2, "preset": "paper"}),
        ("-n", LATE, [*FAILURES, "omega"], {"n": 2}),
        ("--generator", LATE, FAILURES, {}),
        ("--tactic-time", LATE, ["repeat skip"], {"tactic_time": 0.1}),
    ]:
        result = listed.attempt(text, tactics, **settings)
        assert (result.status, re.findall(r"(?<= )--?[a-z-]+", result.reason)) == ("failed", [option])


def test_a_suggestion_that_does_not_paste_back_is_named(listed):
    text = """import Lean
open Lean Elab Tactic in
elab word:"guess?" : tactic => do
  evalTactic (← `(tactic| omega))
  Meta.Tactic.TryThis.addSuggestion word "exact nothing"
"""
    result = listed.attempt(text + LATE, ["guess?"])
    assert result.reason == "`guess?` suggests `exact nothing`, which does not work in its place"


def test_a_goal_first_met_at_the_depth_limit_is_expanded_once_it_is_nearer(listed):
    listed.offer(["exact h"])
    file = listed.open("theorem t (p : Prop) (h : p) : True → True → p := by\n  sorry\n")
    with listed.prover.search(file, file.holes()[0], settings=listed.settings(max_depth=2)) as search:
        search.run_tactic(0, "intro a")
        search.run_tactic(1, "intro b")
        search.draw(0)
        search.run_tactic(0, "intro a b")
        assert search.run().status == "proved"


def test_a_tactic_that_ignores_its_short_limit_leaves_time_for_the_next(listed):
    assert listed.attempt(LATE, ["sleep 4000", "omega"], time=2).proof == "omega"


def test_a_tactic_that_was_stopped_early_is_tried_again_after_a_restore(listed):
    listed.offer(["omega"])
    stopped = Ran(0, 0, 0, 0, "omega", "timeout", candidates.FIRST_SLICE, (), "", (), False)
    file = listed.open(LATE)
    with listed.prover.search(file, file.holes()[0]) as search:
        search.restore(0, stopped)
        assert search.run().proof == "omega"


def test_a_proof_in_a_slow_declaration_is_checked_past_the_deadline(listed):
    result = listed.attempt(LATE.replace("sorry", "sleep 2500\n  sorry"), ["omega"], time=0.3)
    assert result.status == "proved"


def test_a_proof_that_comes_well_past_the_deadline_is_still_checked(listed):
    assert listed.attempt(LATE, ["sleep 1500; omega"], time=0.3, max_tactics=9).status == "proved"


def test_the_papers_one_draw_is_not_lost_to_a_change_of_settings(listed):
    listed.offer([*FAILURES[:2], "omega"])
    file, events = listed.open(LATE), []
    with listed.prover.search(
        file, file.holes()[0], events.append, listed.settings(preset="paper")
    ) as search:
        search.run(stop=lambda: bool(of(Ran, events)))
        search.configure(listed.settings(preset="paper", time=30))
        assert search.run().proof == "omega"


def test_a_check_that_is_stopped_bans_no_step(listed):
    listed.offer(["omega"])
    file, events = listed.open(LATE.replace("sorry", "sleep 1500\n  sorry")), []

    def cancel_soon(event):
        events.append(event)
        if isinstance(event, Ran):
            threading.Timer(0.2, search.cancel).start()

    with listed.prover.search(file, file.holes()[0], cancel_soon) as search:
        search.step()
        assert "its check did not finish" in search.result().reason
        assert search.run().proof == "omega"
    assert [event.verdict.finished for event in of(Checked, events)] == [False, True]


def test_a_step_back_to_an_earlier_goal_is_no_progress(listed):
    events = []
    listed.attempt("theorem t (a b : Nat) : a = b := by\n  sorry\n", ["symm"], events.append)
    assert [ran.status for ran in of(Ran, events)] == ["progress", "unchanged"]


def by_hand(listed, text, steps):
    file = listed.open(text)
    with listed.prover.search(file, file.holes()[-1]) as search:
        for node, tactic in steps:
            search.run_tactic(node, tactic)
        return search.result().proof


def test_dead_steps_and_idle_arguments_are_dropped(listed):
    text = "def twice (n : Nat) := n + n\ntheorem t (n : Nat) : twice n = n + n := by\n  sorry\n"
    steps = [(0, "have idle : 1 = 1 := rfl"), (1, "simp [Nat.gcd_comm, twice, List.append_assoc]")]
    assert by_hand(listed, text, steps) == "simp [twice]"
    text = "theorem t (xs ys : List Nat) : xs.drop xs.length ++ ys = ys := by\n  sorry\n"
    assert by_hand(listed, text, [(0, "induction xs generalizing ys <;> simp")]) == "induction xs <;> simp"


def test_several_goals_get_named_cases(listed):
    text = "def z : Nat → Nat\n  | 0 => 0\n  | n + 1 => z n\ntheorem t (n : Nat) : z n = 0 := by\n  sorry\n"
    steps = [(0, "induction n with | zero => ?_ | succ n ih => ?_"), (1, "rfl"), (2, "exact ih")]
    assert by_hand(listed, text, steps) == "induction n with\n  | zero => rfl\n  | succ n ih => exact ih"


def test_a_search_tactic_is_written_as_what_it_found(listed):
    text = "theorem t (a b : Nat) : Nat.gcd a b = Nat.gcd b a := by\n  sorry\n"
    assert by_hand(listed, text, [(0, "exact?")]) == "exact Nat.gcd_comm a b"


@pytest.mark.parametrize(
    ("found", "tidied"),
    [("symm <;> symm <;> omega", "symm; symm; omega"), ("cases a <;> omega", "cases a <;> omega")],
)
def test_a_combinator_is_dropped_only_where_there_is_one_goal(listed, found, tidied):
    file = listed.open("example (a b : Nat) (h : a = b) : b = a := by sorry")
    with file.enter(file.holes()[0]) as runner:
        (outcome,) = runner.run(runner.roots[0], [found], lambda: 10)
        assert Polisher(runner, 10).squeeze(Proof(found, (), runner.roots[0], outcome)).tactic == tidied


@pytest.mark.parametrize("option", ["", "set_option warningAsError true\n"])
def test_a_proof_that_draws_a_warning_gives_way_to_a_clean_one(listed, option):
    old = '@[deprecated Nat.lt_succ_self (since := "")]\ntheorem old (n : Nat) : n < n + 1 := by omega\n'
    assert listed.attempt(old + option + LATE, ["exact old n", "omega"], k=1).proof == "omega"


def test_a_slow_tactic_is_stopped_early_and_gets_longer_each_time(listed):
    events = []
    listed.attempt(LATE, ["repeat skip", "exact nothing"], events.append, tactic_time=0.5)
    said = [(ran.tactic, ran.message[:18]) for ran in of(Ran, events)]
    assert [tactic for tactic, _ in said] == ["repeat skip", "exact nothing", "repeat skip"]
    assert (said[0][1], said[2][1]) == ("Stopped after 0.12", "It ran out of time")


def test_a_stopped_tactic_returns_though_better_candidates_are_left(listed, monkeypatch):
    monkeypatch.setattr(candidates, "_SETBACK", 100.0)
    events, cheap = [], [f"exact nothing{number}" for number in range(400)]
    listed.attempt(LATE, ["repeat skip", *cheap], events.append, tactic_time=0.5, n=401)
    first, second = (at for at, ran in enumerate(of(Ran, events)) if ran.tactic == "repeat skip")
    assert first == 0 and 100 < second < 200


def test_exploring_goes_on_after_the_proof_and_keeps_it(listed):
    result = listed.attempt(LATE, ["omega", *FAILURES, "simp"], explore=True)
    assert (result.status, result.proof, result.tactics_run) == ("proved", "omega", 7)


def test_the_model_is_told_how_a_candidate_fared_at_the_parent(listed):
    events = []
    listed.attempt(TWINS, ["exact nothing", "constructor"], events.append)
    root, child = of(Proposed, events)[:2]
    assert root.candidates[0].traits == () and "parent:error" in child.candidates[0].traits


def test_the_model_is_told_of_a_lemma_that_has_only_made_simp_loop(listed):
    text = "theorem t (f : Nat → Nat) (h : ∀ n, f n = f (n + 1)) : f 0 = 7 ∧ f 1 = 7 := by\n  sorry\n"
    events = []
    listed.attempt(
        text, ["simp only [h]", "constructor", "rw [h]"], events.append, max_depth=2, tactic_time=0.1
    )
    stalled = [any("stalls" in trait for trait in each.traits) for each in of(Proposed, events)[1].candidates]
    assert stalled == [True, False, False]


def test_predictions_are_revised_after_a_draw_except_for_what_has_run(listed):
    events = []
    listed.attempt(LATE, [f"exact nothing{number}" for number in range(6)], events.append, filter="dpp", k=2)
    first, revised = of(Proposed, events)[0].predicted, of(Revised, events)[0]
    changed = {index for index in range(6) if revised.error[index] != first.error[index]}
    assert changed == set(range(6)) - set(of(Drawn, events)[0].picked)


def test_a_goal_that_became_false_waits_behind_the_others(listed):
    text, events = "theorem t (a b : Nat) (h : a < b) : a + 0 = b := by\n  sorry\n", []
    listed.attempt(text, ["exfalso", "rw [Nat.add_zero]"], events.append, max_depth=2)
    goals = {event.node: event.text for event in of(NodeAdded, events)}
    assert [goals[each.node].rpartition("⊢ ")[2] for each in of(Proposed, events)[1:]] == ["a = b", "False"]


@pytest.mark.parametrize(("after", "status"), [(10, "proved"), (10**6, "failed")])
def test_a_sweep_reaches_the_last_candidate_though_new_goals_keep_coming(listed, monkeypatch, after, status):
    monkeypatch.setattr(frontier, "SWEEP_AFTER", after)
    text = "theorem t (n : Nat) : n < n + 1 := by\n  sorry\n"
    steps = [f"have : {number} = {number} := rfl" for number in range(40)]
    assert listed.attempt(text, [*steps, "omega"], k=2, max_tactics=120).status == status
