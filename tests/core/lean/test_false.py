"""Nothing false is ever proved, and a generator's text cannot run code."""

from pathlib import Path

import pytest

from prover3d.core.search.events import Checked, Ran

FALSE = Path(__file__).parents[2] / "cases" / "false"
# Those that stop Lean are in test_faults.py.
NAMES = sorted({path.stem for path in FALSE.iterdir()} - {"runaway", "process_abort", "kernel_rejects"})


def case(name):
    text, tactics = ((FALSE / f"{name}{end}").read_text(encoding="utf-8") for end in (".lean", ".tactics"))
    return text, tactics.strip().split("\n")


@pytest.mark.parametrize("name", [*NAMES, "kernel_rejects"])
def test_no_line_is_proved_by_the_search_by_hand_or_by_the_check_alone(listed, name):
    text, tactics = case(name)
    events = []
    result = listed.attempt(text, tactics, events.append, max_depth=2)
    assert result.status in ("failed", "conditional")
    assert sum(isinstance(event, Ran) and event.node == 0 for event in events) >= len(tactics) - 1
    file = listed.open(text)
    hole = file.holes()[-1]
    for tactic in tactics:
        with listed.prover.search(file, hole, events.append) as search:
            search.run_tactic(0, tactic)
            assert search.result().status != "proved", tactic
            assert search.runner.check([tactic], 10).status != "proved", tactic
    assert all(event.verdict.status != "proved" for event in events if isinstance(event, Checked))


@pytest.mark.parametrize(
    ("name", "culprit"),
    [("sorried_helper", "pred_succ_draft"), ("user_axiom", "has_smaller"), ("native_mismatch", "native")],
)
def test_conditional_names_what_the_proof_rests_on(listed, name, culprit):
    result = listed.attempt(*case(name), max_depth=1)
    assert result.status == "conditional"
    assert culprit in result.rests_on[0] and culprit in result.reason


@pytest.mark.parametrize(
    ("before", "step", "remark"),
    [
        ("theorem l : False := sorry", "have := l", "the theorem is not proved yet: it rests on l"),
        ("axiom oracle : False", "have := oracle", "the theorem is not proved yet: it rests on oracle"),
        (
            "",
            "have := (t n).elim (C := False)",
            "the declaration still has an error: fail to show termination",
        ),
        (
            "theorem l : False := sorry",
            "have : False := sorry",
            "the theorem is not proved yet: it rests on another sorry",
        ),
    ],
)
def test_a_proof_from_a_doubtful_hypothesis_says_so(listed, before, step, remark):
    result = listed.attempt(
        f"{before}\ntheorem t (n : Nat) : False := by\n  {step}\n  sorry\n", ["assumption"]
    )
    assert (result.status, result.theorem_proved) == ("proved", False) and result.reason.startswith(remark)


def test_the_search_goes_on_past_a_conditional_proof(listed):
    text = "theorem draft (n : Nat) : n < n + 1 := sorry\ntheorem t (n : Nat) : n < n + 1 := by\n  sorry\n"
    result = listed.attempt(text, ["exact draft n", "omega"], k=1)
    assert (result.status, result.proof, result.rests_on) == ("proved", "omega", ())


@pytest.mark.parametrize(
    "earlier",
    [
        "theorem bad : False := by omega",
        "theorem hidden : False := sorry\ntheorem bad : False := hidden",
        "private theorem bad : False := sorry",
        "theorem bad : False := absurd (by decide +kernel : 1 = 2) (by decide)",
        "instance : Inhabited Empty := ⟨sorry⟩\ntheorem bad : False := (default : Empty).elim",
    ],
)
def test_a_broken_or_unproved_lemma_never_gives_proved(listed, earlier):
    result = listed.attempt(f"{earlier}\ntheorem t : 1 = 2 := by\n  sorry\n", ["exact bad.elim"])
    assert result.status == "conditional" and result.rests_on


@pytest.mark.parametrize(
    ("text", "tactic"),
    [
        ("theorem t (n : Nat) : False := by\n  sorry\ntermination_by n\ndecreasing_by admit", "exact t n"),
        ("mutual\ntheorem a : False := b\ntheorem b : False := by\n  sorry\nend\n", "exact a"),
        ("theorem t : False := go\nwhere go : False := by sorry\n", "exact t"),
        ("theorem t (n : Nat) : False ∧ False := by\n  constructor\n  · omega\n  · sorry\n", "exact (t n).1"),
    ],
)  # fmt: skip
def test_a_circular_proof_is_not_proved(listed, text, tactic):
    listed.offer([tactic])
    file = listed.open(text)
    assert listed.prover.attempt(file, file.holes()[0]).status == "failed"


def test_an_allowed_axiom_counts_as_proved_and_no_other_does(listed_with):
    listed = listed_with(allow_axiom=("has_smaller",))
    result = listed.attempt(*case("user_axiom"))
    assert (result.status, result.theorem_proved, result.rests_on) == ("proved", True, ("has_smaller",))
    assert result.reason == "uses the allowed axiom has_smaller"
    assert listed.attempt(*case("native_mismatch"), max_depth=1).status == "conditional"


def test_generated_code_is_refused_and_a_persons_runs(listed, tmp_path):
    mark = tmp_path / "mark"
    write = f'IO.FS.writeFile "{mark}" ""'
    tactics = [
        f"run_tac {write}",
        f"first | done | (skip; run_tac {write})",
        f"open Lean in run_tac {write}",
        f"exact by_elab do {write}; return Lean.mkConst ``True.intro",
        f"have : (unsafe (unsafeIO ({write})).toBool) = true := by native_decide",
        f"simp (config := {{ maxSteps := unsafe (unsafeIO ({write})).toBool.toNat }})",
        f"simp (maxSteps := (unsafeIO ({write})).toBool.toNat)",
        "set_option debug.skipKernelTC true in trivial",
    ]
    events = []
    text = "import Lean\n\ntheorem t : True := by\n  sorry\n"
    assert listed.attempt(text, tactics, events.append).status == "failed"
    assert [event.status for event in events if isinstance(event, Ran)] == ["refused"] * len(tactics)
    file = listed.open(text)
    with listed.prover.search(file, file.holes()[0]) as search:
        search.draw(0)
        search.run_tactic(0, tactics[0])
        assert not mark.exists(), "picking a generator's text by hand does not make it the person's"
        search.run_tactic(0, f"run_tac do {write}")
    assert mark.exists()
