"""Terms: what Lean sends, what it prints, and the tools that work on them."""

import json
import re
import runpy
import subprocess
from collections import Counter
from pathlib import Path
from typing import get_args

import pytest
from msgspec import Struct

from prover3d.core.lean import protocol, terms
from prover3d.core.lean.term_tools import (
    conclusion,
    free_variables,
    match_term,
    numeral,
    op,
    sides,
    substitute,
    subterms,
)
from prover3d.core.lean.terms import BLANK, App, Call, Forall, Fun, Num, Var
from prover3d.core.toolchain.build import worker_library

ROUND_TRIP = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks" / "round_trip.py"))
NAT, INT = App("Nat"), App("Int")
x, y, z = map(Var, "xyz")


@pytest.mark.parametrize("module", ["Init/Data/List/Zip", "Init/Data/Int/Pow", "Init/Data/Vector/Erase"])
def test_the_terms_of_a_library_are_read_back_from_their_text(listed, lean_file, module):
    source = (listed.open("").toolchain.sources / f"{module}.lean").read_text(encoding="utf-8")
    results = list(ROUND_TRIP["sample"](listed.prover, lean_file(source), theorems=6, seed=0))
    counts = Counter(result for result, _ in results)
    assert counts["identical"] > max(10, 0.9 * len(results))
    assert counts.keys() <= {"identical", "equal for Lean"}, results


@pytest.mark.parametrize(
    "statement",
    [
        "∀ (n : Nat) (n : Int) [inst : Inhabited α] ⦃a : α⦄, a = default → (n : Rat) < 2",
        "([] : List Int).length = (-3 : Int).toNat + 1000000000000000000000000",
        'let k : Fin 3 := 2; have s := "a\\n"; s.length = k',
        "∀ (xs : Array Nat) (i : Nat) (h : i + 1 < xs.size), xs[i] ≤ xs[i + 1]",
        "∀ o : Option Nat, (match o with | none => 0 | some n => n) = o.getD 0",
        "∃ (β : Type u) (f : β → Prop), ∀ b, f b",
    ],
)
def test_hard_terms_are_read_back(listed, statement):
    file = listed.open(f"universe u\nexample {{α : Type}} : {statement} := by\n  sorry\n")
    with file.enter(file.holes()[0]) as runner:
        for state in (runner.roots[0], ROUND_TRIP["after"](runner, runner.roots[0], "intros")):
            assert {result for result, _ in ROUND_TRIP["round_trips"](runner, state)} == {"identical"}


def test_lean_fills_in_what_a_built_term_leaves_out(listed):
    file = listed.open(
        "example (x : Int) (y : List Nat) (h : 0 < y.length) : ∀ z : Nat, z = z := by\n  sorry\n"
    )
    with file.enter(file.holes()[0]) as runner:
        state = ROUND_TRIP["after"](runner, runner.roots[0], "intro")
        for term, text in [
            (op(op(op(x, "+", 1), "*", -2), "≤", op(x, "^", z)), "(x + 1) * -2 ≤ x ^ z"),
            (numeral(2, INT), "(2 : Int)"),
            (op(App("List.nil"), "=", y), "[] = y"),
            (Forall("x", NAT, App("Membership.mem", (y, x))), "∀ (x : Nat), x ∈ y"),
            (App("Nat.le_of_lt", (Var("h"),)), "Nat.le_of_lt h"),
            (App("GetElem.getElem", (y, Num(0, NAT), terms.ProofArg())), "y[0]"),
            (op(x, "+", y), None),
            (App("no.such.constant"), None),
            (Var("nobody"), None),
            (BLANK, None),
        ]:
            assert runner.environment.print_term(state, term) == text
        assert runner.environment.print_term(state, numeral(2, INT), typed=True) == "2"


def test_a_vast_term_is_cut_short(listed):
    file = listed.open(f"example (n : Nat) : {'n + ' * 120} 1 ≠ 0 := by\n  sorry\n")
    with file.enter(file.holes()[0]) as runner:
        target = runner.environment.shape(runner.roots[0]).target
        assert target.head == "Ne" and BLANK in subterms(target)
        assert runner.environment.print_term(runner.roots[0], target) is None


def test_a_definition_comes_with_its_equations_and_a_type_with_its_constructors(listed):
    text = "def f : Nat → Nat\n  | 0 => 7\n  | n + 1 => f n\ndef g (a : Nat) := f a\n"
    file = listed.open(f"{text}example : True := by\n  sorry\n")
    with file.enter(file.holes()[0]) as runner:
        f, g, option, none = map(
            runner.environment.ask, map(protocol.ReadDefinition, ["f", "g", "Option", "h"])
        )
    base, step = (sides(conclusion(each)[0]) for each in f.equations)
    assert base == (App("f", (Num(0, NAT),)), Num(7, NAT)) and step[1] == App("f", (Var("n"),))
    assert f.body is None and g.body == Fun("a", NAT, App("f", (Var("a"),)))
    assert [name for name, _ in option.constructors] == ["Option.none", "Option.some"] and none is None


def test_substitution_neither_captures_nor_touches_a_bound_variable():
    below = Forall("y", NAT, op(x, "<", y))
    assert substitute(below, {x: y}) == Forall("y'", NAT, op(y, "<", Var("y'")))
    assert substitute(below, {op(x, "<", y): z}).body.head == "LT.lt"
    assert substitute(Call(z, (op(x, "+", 1), x)), {op(x, "+", 1): y}) == Call(z, (y, x))
    assert free_variables(below) == {"x"}


def test_a_pattern_matches_with_one_value_for_each_variable():
    assert match_term(op(x, "≤", y), App("GE.ge", (Num(1), z)), {"x", "y"}) == {"x": z, "y": Num(1)}
    assert match_term(op(x, "+", x), op(y, "+", z), {"x"}) is None
    assert match_term(op(x, "+", 1), op(y, "+", 1), ()) is None
    assert match_term(Fun("x", NAT, x), Fun("y", NAT, y), ()) == {}


FIELDS = """import Prover3D.Protocol
open Lean
run_meta do
  let env ← getEnv
  for (name, info) in env.constants.map₁ do
    let fields ←
      if [`Prover3D.Request, `Prover3D.Reply].contains name.getPrefix && isStructure env name then
        pure (getStructureFieldsFlattened env name false)
      else if name.getPrefix == `Prover3D.Reply.Term && info matches .ctorInfo _ then
        Meta.forallTelescope info.type fun xs _ => xs.mapM (·.fvarId!.getUserName)
      else continue
    IO.println (toJson (name.getString!, fields.map (·.getString!))).compress
"""


def test_both_sides_of_the_pipe_have_the_same_fields_in_the_same_order(listed, lean_file):
    toolchain = listed.open("").toolchain
    env = {**toolchain.env, "LEAN_PATH": str(worker_library(toolchain, print))}
    done = subprocess.run([toolchain.lean, lean_file(FIELDS)], env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    in_lean = {
        name.lower(): tuple(
            re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", each) for each in fields
        )
        for name, fields in map(json.loads, done.stdout.splitlines())
    }
    structs = [
        each for each in vars(protocol).values() if isinstance(each, type) and issubclass(each, Struct)
    ]
    sent = [each for each in structs if each.__struct_fields__ and each is not protocol.Line]
    assert in_lean == {
        each.__name__.lower(): each.__struct_fields__ for each in (*sent, *get_args(terms.Term))
    }
