"""The built-in generator on real goals."""

import math
import re
import threading
import time
from functools import partial

import pytest
from msgspec.structs import replace

from prover3d.core import Prover, Settings
from prover3d.core.generate.rules.generator import BuiltinGenerator
from prover3d.core.library import index, store
from prover3d.core.search.events import Proposed

SECRET = "def secret (n : Nat) : Nat := n * n % 7\n"


def proposed(prover, lean_file, text, hidden=None):
    """The candidates at the last hole, or at the theorem named `hidden`."""
    file, events = prover.open(lean_file(text)), []
    hole = next(each for each in file.theorems() if each.theorem == hidden) if hidden else file.holes()[-1]
    with prover.search(file, hole, events.append) as search:
        search.draw(0)
    (event,) = (event for event in events if isinstance(event, Proposed))
    return {candidate.tactic: candidate for candidate in event.candidates}


def test_log_probabilities_add_up_and_missing_tactics_are_left_out(prover, lean_file):
    found = proposed(prover, lean_file, "example (a b : Nat) (h : a < b) : a * a ≤ b * b := by\n  sorry\n")
    assert sum(math.exp(candidate.logp) for candidate in found.values()) == pytest.approx(1)
    assert "omega" in found and not any("linarith" in tactic or "aesop" in tactic for tactic in found)


def test_a_tactic_that_the_file_defines_under_a_stock_name_is_offered(prover, lean_file):
    text = 'macro "linarith" : tactic => `(tactic| omega)\nexample (a : Nat) : a ≤ a + 1 := by\n  sorry\n'
    assert "linarith" in proposed(prover, lean_file, text)


def test_lemmas_come_from_the_imports_and_are_spelt_for_the_namespace(prover, lean_file):
    goal = "example (a b : Nat) : Nat.lcm a b = Nat.lcm b a := by\n  sorry\n"
    assert "rw [Nat.lcm_comm]" in proposed(prover, lean_file, goal)
    assert "rw [lcm_comm]" in proposed(prover, lean_file, f"namespace Nat\n{goal}")


def test_a_lemma_whose_short_name_is_a_keyword_keeps_its_namespace(prover, lean_file):
    text = (
        f"{SECRET}namespace A\ntheorem «forall» : secret 3 = 2 := rfl\nexample : secret 3 + 1 = 3 := sorry\n"
    )
    found = proposed(prover, lean_file, text)
    assert "rw [A.forall]" in found and "rw [forall]" not in found


def test_an_earlier_step_is_adapted_to_this_goals_names(prover, lean_file):
    text = (
        "theorem one (a b : Nat) (h : a < b) : a ≤ b := by\n  exact id (Nat.le_of_lt h)\n"
        "theorem two (x y : Nat) (less : x < y) : x ≤ y := by\n  sorry\n"
    )
    assert "line 2" in proposed(prover, lean_file, text)["exact id (Nat.le_of_lt less)"].origin


def test_reproving_learns_nothing_from_the_hidden_proof_or_what_follows(prover, lean_file):
    text = SECRET + (
        "theorem before (n : Nat) : secret n < 8 := by\n  unfold secret; have seen := 0; omega\n"
        "theorem target (n : Nat) : secret n < 7 := by\n  unfold secret; have hidden := 0; omega\n"
        "@[simp] theorem planted (n : Nat) : secret n < 7 := by\n  unfold secret; have later := 0; omega\n"
        "theorem last (n : Nat) : secret n < 7 := by\n  exact planted n\n"
    )
    # Going backwards makes the generator forget what it has already read.
    at_last = " ".join(proposed(prover, lean_file, text, "last"))
    at_target = " ".join(proposed(prover, lean_file, text, "target"))
    assert all(word in at_last for word in ("seen", "hidden", "later", "planted", "target"))
    assert "seen" in at_target
    assert not any(word in at_target for word in ("hidden", "later", "planted", "target"))

    file = prover.open(lean_file(text))
    with prover.search(file, file.theorems()[1]) as search:
        for tactic in ("exact planted n", "simp", "exact target n"):
            search.run_tactic(0, tactic)
            assert search.result().status == "failed"


def test_a_step_is_carried_over_by_the_analogy_between_two_names(prover, lean_file):
    text = (
        "theorem left_le (a b : Nat) : a ≤ max a b := by\n  exact id (Nat.le_max_left a b)\n"
        "theorem right_le (a b : Nat) : b ≤ max a b := by\n  sorry\n"
    )
    assert "analogy" in proposed(prover, lean_file, text)["exact id (Nat.le_max_right a b)"].origin


def test_a_step_loses_the_variables_that_it_generalised_and_is_dropped_if_it_needs_others(prover, lean_file):
    text = (
        "theorem one (xs : List Nat) (f : Nat → Nat) (b : Bool) : xs.map f = xs.map f ∧ b = b := by\n"
        "  have unusable := f 0\n  clear unusable\n  induction xs generalizing f b <;> simp\n"
        "theorem two (xs : List Nat) (c : Bool) : xs = xs ∧ c = c := by\n  sorry\n"
    )
    found = proposed(prover, lean_file, text)
    assert "line 4" in found["induction xs generalizing c <;> simp"].origin
    assert "have unusable := f 0" not in found


def test_the_proof_of_an_imported_lemma_with_a_like_name_is_borrowed(prover, lean_file):
    statement = "(m n : Nat) : Nat.lcm m n = Nat.lcm n m := by\n  sorry\n"

    def borrowed(name):
        found = proposed(prover, lean_file, f"namespace Nat\ntheorem {name} {statement}")
        return [each.tactic for each in found.values() if each.origin == "from the proof of Nat.lcm_comm"]

    whole, *_ = borrowed("lcm_swap")
    assert closes(prover, lean_file, f"namespace Nat\nexample {statement}", whole)
    assert borrowed("unrelated") == []


def test_a_tactic_that_closed_one_goal_is_offered_at_the_next(prover, lean_file):
    file, events = prover.open(lean_file("example (a : Nat) : a ≤ a ∧ a < a + 1 := by\n  sorry\n")), []
    with prover.search(file, file.holes()[0], events.append) as search:
        search.run_tactic(0, "constructor")
        search.run_tactic(1, "exact id (by omega)")
        search.draw(2)
    (event,) = (event for event in events if isinstance(event, Proposed))
    assert "exact id (by omega)" in [each.tactic for each in event.candidates]


def test_a_lemma_is_not_spelt_as_the_theorem_itself(prover, lean_file):
    text = "theorem Nat.Mine.lcm_comm (a b : Nat) : lcm a b = lcm b a := by\n  sorry\n"
    found = proposed(prover, lean_file, text)
    assert "rw [Nat.lcm_comm]" in found and "rw [lcm_comm]" not in found


def test_an_imported_definition_with_few_lemmas_is_unfolded_with_its_helper(prover, lean_file):
    text = "example (p : Nat → Bool) : List.span p [] = ([], []) := by\n  sorry\n"
    assert "simp [List.span, List.span.loop]" in proposed(prover, lean_file, text)


def test_lemmas_that_fit_every_goal_are_left_out(prover, lean_file):
    found = proposed(prover, lean_file, "example (f g : Nat → α) : f 0 = g 0 := by\n  sorry\n")
    assert not any("have_unused" in tactic or "Eq.comm" in tactic for tactic in found)


@pytest.mark.parametrize(
    "statement",
    [
        "(a b : Nat) (h : a < 12 ∧ b < 12) (k : a * a * b + b = 111) : a = 6",
        "(n : Nat) (h : 40 ≤ n) : n * (n + 3) ≠ 700",
        "(n : Nat) : n ^ 2 % 7 ≠ 3",
        "(n : Nat) (h : n % 2 = 1) : ∃ k, n * n = 4 * k * (k + 1) + 1 ∧ n = 2 * k + 1",
        "(a b : Int) : (a ^ 2 + b ^ 2) % 4 ≠ 3",
        "(n : Nat) (h : 5 ∣ 3 ^ n - 1) : 4 ∣ n",
        "(a b : Nat) (h : a * b = 221) (k : b + 4 = a) : b = 13",
        "(n : Int) (h : n * (n + 1) = 182) : n = 13 ∨ n = -14",
        "(a : Nat) (h : (a : Rat) / 4 + 1 = 3) : a = 8",
    ],
)
def test_nonlinear_goals_get_one_tactic_that_closes_them(prover, lean_file, statement):
    file = prover.open(lean_file(f"example {statement} := by\n  sorry\n"))
    settings = replace(prover.settings, filter="none", max_depth=1, time=120)
    assert prover.attempt(file, file.holes()[0], settings=settings).status == "proved"


def closes(prover, lean_file, text, tactic):
    file = prover.open(lean_file(text))
    with file.enter(file.holes()[-1]) as runner:
        return runner.check([tactic], 60).status == "proved"


def test_a_variable_is_bounded_by_how_its_product_grows(prover, lean_file):
    text = "example (x y : Nat) (h : 2 ^ x * 3 ^ y = 72) : x < 7 := by\n  sorry\n"
    (bound,) = (each for each in proposed(prover, lean_file, text) if each.startswith("have hx : x ≤ 6 :="))
    assert closes(prover, lean_file, text, f"{bound}\nomega")


def test_a_call_with_few_possible_results_is_split(prover, lean_file):
    text = (
        "example (f : Nat → Option Nat) (n : Nat) : (f (n + 1)).getD 0 ≤ (f (n + 1)).getD 1 := by\n  sorry\n"
    )
    assert "cases h : f (n + 1) <;> simp_all" in " ".join(proposed(prover, lean_file, text))
    assert closes(prover, lean_file, text, "cases h : f (n + 1) <;> simp_all")


def test_induction_generalises_functions_too(prover, lean_file):
    text = "example (f : Nat → Nat) (xs : List Nat) : (xs.map f).length = xs.length := by\n  sorry\n"
    assert "induction xs generalizing f <;> grind" in " ".join(proposed(prover, lean_file, text))


def test_a_lemma_that_bounds_a_subterm_is_given_to_grind(prover, lean_file):
    text = "example (p : Nat → Bool) (xs : List Nat) : (xs.eraseP p).length < xs.length + 3 := by\n  sorry\n"
    assert "grind [List.length_eraseP_le]" in proposed(prover, lean_file, text)


def test_a_step_that_starts_with_a_lemma_that_does_not_match_comes_later(prover, lean_file):
    text = (
        "theorem one (a b : Nat) : a.gcd b = b.gcd a := by\n  rw [Nat.gcd_comm a b]\n"
        "theorem two (a b : Nat) : a.lcm b = b.lcm a := by\n  rw [Nat.lcm_comm a b]\n"
        "example (a b : Nat) : a.gcd b + 0 = b.gcd a := by\n  sorry\n"
    )
    found = proposed(prover, lean_file, text)
    fitting, other = found["rw [Nat.gcd_comm a b]"], found["rw [Nat.lcm_comm a b]"]
    assert "lead:left:fits" in fitting.traits and "lead:left:misfit" in other.traits
    assert fitting.logp > other.logp + 1


def test_a_search_starts_before_the_index_is_built_and_takes_it_up_later(lean_file, tmp_path, monkeypatch):
    go = threading.Event()
    monkeypatch.setattr(store, "cache_dir", lambda: tmp_path)
    monkeypatch.setattr(index.Index, "of", partial(held_back, go, index.Index.of))
    generator = BuiltinGenerator(print, patience=0)
    text = "prelude\nimport Init.Core\nexample (p q : Prop) : p ∧ q ↔ q ∧ p := by\n  sorry\n"
    with Prover(Settings(filter="topk"), generator=generator) as prover:
        early = proposed(prover, lean_file, text)
        go.set()
        deadline = time.monotonic() + 60
        while "rw [And.comm]" not in proposed(prover, lean_file, text):
            assert time.monotonic() < deadline
    assert "constructor" in early and "rw [And.comm]" not in early


def held_back(go, build, lemmas):
    if threading.current_thread() is not threading.main_thread():
        go.wait()
    return build(lemmas)


def test_no_candidate_names_what_does_not_exist(prover, lean_file):
    text = """def insert (xs : List Nat) := 0 :: xs
section
open Nat
theorem left_one (p q : Prop) (h : p ∧ q) (n : Nat) : p ∧ n ≤ n + 1 := by exact ⟨h.left, le_succ n⟩
end
theorem left_two (p q : Prop) (h : p ∧ q) : p := by exact h.left
theorem left_same (p : Prop) : p ↔ p := by exact .rfl
theorem left_more (p q : Prop) (h : p → q) : p → q := by intro a; exact h a
theorem left_three (p q : Prop) (h : p ∨ q) (n : Nat) : insert [n] = [n] := by sorry
"""
    found = proposed(prover, lean_file, text)
    assert not [tactic for tactic in found if re.search(r"h\.left|le_succ n|exact \.rfl|\[insert", tactic)]
    assert {"exact h a", "intro a"} & found.keys() == {"intro a"} and "grind [_root_.insert]" in found
