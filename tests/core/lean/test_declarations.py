"""A proof is judged with its whole declaration: what that rests on, its type and its value."""

import subprocess
from pathlib import Path

import pytest

from prover3d.core.edit.writing import write_proofs, write_those_that_fit
from prover3d.core.errors import LoadError, Prover3DError
from prover3d.core.filling import prove_in_order

FAULTS = Path(__file__).parents[2] / "cases" / "faults"


def results(listed, text, tactics):
    listed.offer(tactics)
    file = listed.open(text)
    holes = [hole for hole in file.holes() if hole.kind != "data"]
    return [result for _, result, _ in prove_in_order(listed.prover, file, holes)]


def test_a_theorem_is_proved_only_at_its_last_open_hole(listed):
    found = results(listed, (FAULTS / "sketch.lean").read_text(), ["omega"])
    assert [(result.status, result.theorem_proved) for result in found] == [
        ("proved", False), ("proved", False), ("proved", True), ("failed", False), ("proved", False),
    ]  # fmt: skip


@pytest.mark.parametrize("keyword", ["theorem t", "example", "def t", "private theorem t"])
@pytest.mark.parametrize(
    ("statement", "culprit"),
    [
        ("(a : Nat) (h : a = answer) : a ≤ a := by sorry", "answer"),
        ("(a : Nat) (h : a = sorry) : a ≤ a := by sorry", "sorry"),
        ("(a : Nat) : a ≤ a ∧ False := ⟨by sorry, unproved⟩", "unproved"),
        ("(a : Nat) : a ≤ a ∧ False := by\n  constructor\n  · sorry\n  · exact oracle", "oracle"),
    ],
)
def test_all_of_a_declaration_is_audited(listed, keyword, statement, culprit):
    before = "abbrev answer : Nat := sorry\ntheorem unproved : False := by stop skip\naxiom oracle : False\n"
    (result,) = results(listed, f"{before}{keyword} {statement}\n", ["exact Nat.le_refl a"])
    assert (result.status, result.theorem_proved, result.theorem_rests_on) == ("proved", False, (culprit,))


def test_allowing_an_unproved_lemma_allows_nothing(listed_with):
    text = "theorem lem : 1 = 2 := sorry\ntheorem bad : 2 = 1 := by sorry\n"
    result = listed_with(allow_axiom=("lem",)).attempt(text, ["exact lem.symm"])
    assert (result.status, result.rests_on) == ("conditional", ("lem",))


def test_a_section_variable_that_the_declaration_does_not_take_is_not_used(listed, lean_file):
    text = (FAULTS / "section_variable.lean").read_text()
    for result in results(listed, text, ["omega"]):
        assert result.status == "failed" and "does not take tiny" in result.reason
    file = listed.prover.open(lean_file(text))
    with file.enter(file.holes()[0]) as runner:
        assert runner.check(["omega"], 10).reason.startswith("The script would change the type of bounded,")
    with pytest.raises(Prover3DError, match="would change the type of bounded"):
        write_proofs(file, {file.holes()[0]: "by omega"})


@pytest.mark.parametrize(
    ("text", "tactic"),
    [
        # In its place, `assumption` would take the section's hypothesis, as it is the later one.
        (
            "variable (n : Nat) (own other : n < 3)\ndef f : Fin 3 × Fin 3 := (⟨n, own⟩, ⟨n, sorry⟩)",
            "assumption",
        ),
        ("variable (n : Nat) (h : n < 3)\ninclude h\nexample : n < 10 := by sorry", "omega"),
        ("variable [Subsingleton α]\nexample (a b : α) : a = b := by sorry", "apply Subsingleton.elim"),
        (
            "def f (n : Nat) (o : Option Nat) : Fin 9 × Nat :=\n"
            "  (⟨n % 9, sorry⟩, match o with | some k => k | none => sorry)",
            "exact match n with | 0 => by decide | _ + 1 => by omega",
        ),
        (
            "def f (a b : Nat) : Nat := if h : b = 0 then a else f (a + 1) (b - 1)\n"
            "termination_by b\ndecreasing_by sorry",
            "omega",
        ),
        ("def f : List Nat → Fin 2\n  | [] => ⟨0, sorry⟩\n  | _ :: xs => f xs", "decide"),
        ("partial def f (n : Nat) : Fin 2 := if n > 9 then ⟨0, sorry⟩ else f (n + 1)", "decide"),
        (
            "def f (xs : Array Nat) : Nat := go 0\n"
            "where go (i : Nat) := if h : i + 1 < xs.size then xs[i]'sorry else 0",
            "omega",
        ),
        ("theorem t (n : Nat) (h : n > 3) : n > 1 := aux\nwhere aux : n > 1 := by sorry", "omega"),
        ("instance : Inhabited (Fin 3) := ⟨⟨2, sorry⟩⟩", "decide"),
        ("structure S where\n  x : Fin 3 := ⟨2, sorry⟩", "decide"),
    ],
)  # fmt: skip
def test_a_proof_that_changes_nothing_else_is_accepted(listed, lean_file, text, tactic):
    listed.offer([tactic])
    file = listed.prover.open(lean_file(text + "\n"))
    result = listed.prover.attempt(file, file.holes()[0])
    assert result.status == "proved", result.reason
    write_proofs(file, {file.holes()[0]: result.proof})


@pytest.mark.parametrize(
    "text",
    [
        "variable (n : Nat) (tiny : n < 3)\ndef _bounded : Fin 3 := ⟨n, by sorry⟩",
        "variable (n : Nat) (tiny : n < 3)\ndef proof_1 : n < 5 := by sorry",
        "def f (n : Nat) (tiny : n < 3) : Fin 3 := go\nwhere go : Fin 3 := ⟨n, by sorry⟩",
    ],
)
def test_no_type_changes_whatever_the_declaration_is_called(listed, text):
    assert listed.attempt(text, ["omega"]).status == "failed"


def test_a_command_that_declares_nothing_is_no_theorem(listed):
    assert listed.attempt("#check (by sorry : 1 = 1)", ["omega"]).theorem_proved is False


def test_no_value_changes(listed, prover, lean_file):
    text = (FAULTS / "data_changes.lean").read_text()
    tactics = (FAULTS / "data_changes.tactics").read_text().splitlines()
    found = results(listed, text, tactics)
    assert {result.status for result in found} == {"failed"}
    assert "would change the value of pick" in found[2].reason

    file = prover.open(lean_file(text))
    write_proofs(file, {hole: result.proof for hole, result, _ in prove_in_order(prover, file, file.holes())})
    toolchain = file.toolchain
    done = subprocess.run([toolchain.lean, file.path], env=toolchain.env, capture_output=True, text=True)
    assert done.stdout.split() == ["3", "5", "17", "3"]


def test_a_proof_that_uses_one_left_out_is_left_out_too(listed, lean_file):
    text = (FAULTS / "guard_msgs.lean").read_text() + "theorem g4 (b : Nat) : b < b + 1 := by sorry\n"
    file = listed.prover.open(lean_file(text))
    proofs = dict(zip(file.holes(), ["omega", "omega", "omega", "exact g1 b"], strict=True))
    assert [hole.theorem for hole in write_those_that_fit(file, proofs)] == ["g1", "g4"]
    assert file.path.read_text().count("by sorry") == 2


def test_changed_imports_are_noticed_at_every_door(listed_with, lean_file):
    listed = listed_with()
    lean_file('name = "P"\n[[lean_lib]]\nname = "P"\n', "p/lakefile.toml")
    text = "import P.A\ntheorem t : c = 1 := by sorry\n"
    path, toolchain = lean_file(text, "p/P/B.lean"), listed.open("").toolchain

    def define(value):
        lean_file(f"def c : Nat := {value}\n", "p/P/A.lean")

    def build():
        lake = [toolchain.lean.with_name("lake"), "build", "P.A"]
        subprocess.run(lake, cwd=path.parents[1], env=toolchain.env, check=True, capture_output=True)

    define(1), build()
    file = listed.prover.open(path)
    proofs = listed.proofs(file, ["rfl"])
    define(2)
    for door in (lambda: write_proofs(file, proofs), lambda: listed.prover.open(path)):
        with pytest.raises(LoadError, match="out of date"):
            door()
    build()
    with pytest.raises(Prover3DError, match="line 2 would get an error"):
        write_proofs(file, proofs)
    assert path.read_text() == text
    define(1), build()
    assert listed.prover.attempt(file, file.holes()[0]).status == "proved"
    define(2), build()
    again = listed.prover.open(path)
    assert listed.prover.attempt(again, again.holes()[0]).status == "failed"
