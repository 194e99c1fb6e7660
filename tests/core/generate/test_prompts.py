import math

import pytest

from prover3d.core.errors import Prover3DError
from prover3d.core.generate.llm.prompts import FORMATS, Completion, candidates, choose_format, render
from prover3d.core.generate.types import Query
from prover3d.core.lean.types import State
from prover3d.core.settings import Settings


def query(text="⊢ {name} = s"):
    return Query(State("", text), 4, theorem="T", steps=("intro x", "simp"))


@pytest.mark.parametrize(
    ("model", "prompt"),
    [
        ("kaiyuy/leandojo-lean4-tacgen-byt5-small", "⊢ {name} = s"),
        ("ByteDance-Seed/BFS-Prover-V2-7B", "⊢ {name} = s:::"),
        ("wellecks/llmstep-mathlib4-pythia2.8b", "[GOAL]⊢ {name} = s[PROOFSTEP]"),
        (
            "internlm/internlm2_5-step-prover",
            "---\nNAME: T\n\n---\nPROOF_BEFORE: intro x\nsimp\n\n"
            "---\nSTATE_BEFORE: ⊢ {name} = s\n\n---\nTACTIC: ",
        ),
    ],
)
def test_a_models_name_picks_its_prompt(model, prompt):
    assert render(choose_format(model, Settings()), query()) == prompt


def test_the_prompt_option_takes_a_format_or_a_template():
    assert choose_format("mine", Settings(prompt="llmstep")) == FORMATS["llmstep"]
    assert (
        render(choose_format("mine", Settings(prompt=r"{name}\n{x} {state}")), query("⊢ p")) == "T\n{x} ⊢ p"
    )
    with pytest.raises(Prover3DError, match="llmstep"):
        choose_format("mine", Settings(prompt="lmstep"))


def test_premises_fill_the_room_that_the_goal_leaves_with_the_best_last():
    form = choose_format("kaiyuy/leandojo-lean4-retriever-tacgen-byt5-small", Settings())
    assert form.retriever == "kaiyuy/leandojo-lean4-retriever-byt5-small"
    assert render(form, query("⊢ p"), ["best", "∀" * 800, "third"]) == "third\n\nbest\n\n⊢ p"


def test_a_long_goal_keeps_its_target():
    prompt = render(FORMATS["reprover"], query("".join(f"h{i} : ∀ x, x\n" for i in range(500)) + "⊢ p"))
    assert prompt.endswith("h499 : ∀ x, x\n⊢ p") and 2280 < len(prompt.encode()) <= 2300


@pytest.mark.parametrize(("preset", "score"), [("default", -2), ("paper", -6)])
def test_internlm_is_scored_by_its_mean_except_in_the_paper(preset, score):
    form = choose_format("internlm/internlm2_5-step-prover", Settings(preset=preset))
    assert [c.logp for c in candidates(form, [Completion("simp", -6, 3)], "")] == [score]


def test_answers_are_cleaned_and_merged():
    answers = [Completion("rw [<a>foo</a>]", -3, 1), Completion(" ", -1, 1), Completion(" rw [foo]\n", -2, 1)]
    assert [(c.tactic, c.logp) for c in candidates(FORMATS["reprover"], answers, "")] == [("rw [foo]", -2)]


def test_frequency_stands_in_for_missing_log_probabilities():
    answers = [Completion(text, None, 0) for text in ("rfl", "simp", "simp", "simp")]
    found = candidates(FORMATS["default"], answers, "")
    assert [(c.tactic, c.logp) for c in found] == [("simp", math.log(0.75)), ("rfl", math.log(0.25))]
