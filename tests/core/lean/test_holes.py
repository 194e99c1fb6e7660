"""Every hole is found, entered with its true context, and written back."""

import json
import re
import shutil
from pathlib import Path

import pytest

from prover3d.core.edit.writing import write_proofs

CASES = Path(__file__).parents[2] / "cases"
HOLES = json.loads((CASES / "holes.json").read_text(encoding="utf-8"))


def as_tactics(text):
    """A known text on one line, as a tactic if it is one and as a term if not."""
    line = re.sub(r"\s*\n\s*", "; ", re.sub(r"^by\s+", "", text.strip()))
    return [line, f"exact {line}"]


def test_the_cases_hold_77_holes():
    assert sum(map(len, HOLES.values())) == 77


@pytest.mark.parametrize("name", HOLES)
def test_a_case_is_filled_and_compiles_as_its_solution_does(listed, plain_lean, tmp_path, name):
    path = Path(shutil.copyfile(CASES / "files" / f"{name}.lean", tmp_path / "Case.lean"))
    file = listed.prover.open(path)
    assert [(hole.line, hole.column) for hole in file.holes()] == [
        (known["line"], known["column"]) for known in HOLES[name]
    ]
    tactics = [tactic for known in HOLES[name] for tactic in as_tactics(known["text"])]
    write_proofs(file, listed.proofs(file, tactics))
    diagnostics = plain_lean(path)
    assert len(diagnostics) == (2 if name == "earlier_error" else 0) or diagnostics == plain_lean(
        CASES / "solutions" / f"{name}.lean"
    )


PLACES = {
    "calc": """
theorem chain (a b : Nat) (h : a < b) : a < b + 2 :=
  calc a < b := sorry
    _ < b + 1 := by sorry
    _ < b + 2 := by
      sorry
theorem chain' (a b : Nat) (h : a = b) : a + 0 = b := by
  calc a + 0 = a := sorry
    _ = b := sorry
""",
    "mutual": """
mutual
theorem left (n : Nat) : n ≤ n + 1 := by
  sorry
theorem right (n : Nat) : n < n + 2 := sorry
end
""",
    "where": """
theorem outer (n : Nat) : n < n + 2 := Nat.lt_trans (inner n) sorry
where
  inner (k : Nat) : k < k + 1 := by sorry
""",
    "let rec": """
theorem counted (n : Nat) : 0 + n = n := by
  let rec go : (k : Nat) → 0 + k = k
    | 0 => sorry
    | k + 1 => by
      have := go k
      sorry
  exact go n
""",
    "instance fields": """
class Pointed (α : Type) where
  size : Nat
  positive : 0 < size
  small : size < 9
instance : Pointed Nat where
  size := 3
  positive := sorry
  small := by sorry
instance : Pointed Bool := ⟨2, sorry, by sorry⟩
""",
    "tactic arguments": """
theorem inside (a b : Nat) (h : a < b) : a - b = 0 ∧ a ≤ b := by
  refine ⟨?_, sorry⟩
  rw [Nat.sub_eq_zero_of_le sorry]
theorem inside' (a : Nat) : (if a < a + 1 then 1 else 0) = 1 := by
  simp only [if_pos (show a < a + 1 from sorry)]
theorem inside'' (a b : Nat) (h : a < b) : a ≤ b := by
  exact Nat.le_of_lt (by sorry)
""",
    "names": """
namespace A
theorem same (n : Nat) : n ≤ n := sorry
end A
namespace B
theorem same (n : Nat) : n < n + 1 := sorry
theorem «with space.and dot» («a b» : Nat) : «a b» ≤ «a b» + 1 := by sorry
end B
""",
    "admit": "theorem given_up (n : Nat) : n ≤ n + 1 := by\n  admit",
    "variables": """
section
universe u
variable {α : Type u} (xs : List α) (h : 2 < xs.length)
include h
theorem longer : 0 < xs.length := by sorry
end
""",
    "prelude": "prelude\nimport Init.Core\ntheorem bare (p : Prop) (h : p) : p := by\n  sorry\n",
}


@pytest.mark.parametrize("place", PLACES)
def test_holes_in_other_places(listed, plain_lean, lean_file, place):
    text = PLACES[place]
    file = listed.prover.open(lean_file(text))
    proofs = listed.proofs(file, ["exact h", "omega"])
    assert len(proofs) == len(re.findall("sorry|admit", text))
    write_proofs(file, proofs)
    assert plain_lean(file.path) == []


def test_holes_carry_their_full_names(listed):
    names = [hole.theorem for hole in listed.open(PLACES["names"]).holes()]
    assert names == ["A.same", "B.same", "B.«with space.and dot»"]


def test_a_data_hole_is_reported_and_left_alone(listed):
    file = listed.open(
        "def a : Nat := sorry\ndef b : Nat := by sorry\ndef c : Prop := sorry\ndef d : Fin 2 := ⟨1, sorry⟩\n"
    )
    assert [hole.kind for hole in file.holes()] == ["data", "data", "data", "term"]
    listed.offer(["exact 0"])
    result = listed.prover.attempt(file, file.holes()[0])
    assert result.status == "error" and "data" in result.reason


def test_nothing_declared_later_is_in_scope(listed):
    text = "theorem first : 1 < 2 := by\n  sorry\ntheorem later : 1 < 2 := by decide\n"
    assert len(listed.open(text).errors()) == 3
    assert listed.attempt(text, ["exact later"]).status == "failed"


BROKEN = """\
namespace N
theorem stopped (x : Nat) : x * 1 = x := by
  rw [no_such_lemma]
  sorry -- sorry
theorem unparsed (x : Nat) : (x * 1 = x := by /- sorry -/ admit
theorem untyped (α : Type) (x : α) : x + 1 = x := by sorry
theorem unknown (x : Nat) : foo x := sorry
theorem unneeded (x : Nat) : x = x := by first | rfl | sorry
theorem half (x : Nat) : x = x := by
  have : x = x := by sorry
  have : "sorry" = ] := by sorry
"""


def test_a_hole_behind_an_error_is_listed_and_names_that_error(listed):
    file = listed.open(BROKEN)
    listed.offer(["rfl"])
    results = [listed.prover.attempt(file, hole) for hole in file.holes()]
    assert [(each.theorem, each.status, re.findall(r"Line (\d+)", each.reason)) for each in results] == [
        ("N.stopped", "error", ["3"]),
        ("N.unparsed", "error", ["5"]),
        ("N.untyped", "error", ["6"]),
        ("N.unknown", "error", ["7"]),
        ("N.half", "proved", []),
        ("N.half", "error", ["11"]),
    ]
    assert [hole.theorem for hole in file.holes(5)] == ["N.unparsed"]
    late = "example : True ∧ True := by\n  constructor\n  · exact nope\n  rw [Nat.add_comm]\n  sorry\n"
    assert "Line 4" in listed.attempt(late, ["trivial"]).reason
    tabbed = listed.attempt("example : True := by\n\tsorry\t\n", ["trivial"])
    assert tabbed.status == "error" and "tabs" in tabbed.reason


FOCUS_LINTER = """\
import Lean
open Lean Elab
#eval addLinter { run := fun _ => do
  for tree in ← getInfoTrees do
    for info in tree.foldInfo (init := #[]) fun _ info all => all.push info do
      let .ofTacticInfo step := info | continue
      let bare := step.stx.getHeadInfo matches .original ..
        && ![``cdot, ``cdotTk].contains step.stx.getKind
      if bare && step.goalsBefore.length == 2 && step.goalsAfter.length == 1 then
        logWarningAt step.stx "Focus on one goal." }
example (n : Nat) : n = n ∧ 0 ≤ n := by
  constructor
"""


def test_a_step_beside_other_goals_gets_a_bullet_and_only_its_own_warnings(listed_with):
    listed = listed_with()
    bulleted = listed.attempt(FOCUS_LINTER + "  sorry\n  omega\n", ["rfl"])
    assert (bulleted.proof, bulleted.reason) == ("· rfl", "")
    inline = listed_with().attempt(FOCUS_LINTER + "  sorry; omega\n", ["rfl"])
    assert (inline.status, inline.proof, inline.reason) == ("proved", "rfl", "Lean warns: Focus on one goal.")
