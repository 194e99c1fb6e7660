import itertools
import math
from types import SimpleNamespace

import pytest
import torch
import transformers

from prover3d.core.errors import Prover3DError
from prover3d.core.generate.llm.critic import HfCritic
from prover3d.core.generate.llm.decoding import Limits, beam_search, sample
from prover3d.core.generate.llm.hf import HfGenerator
from prover3d.core.generate.llm.retriever import Retriever
from prover3d.core.generate.types import Query
from prover3d.core.lean.types import State
from prover3d.core.settings import Settings

T5 = {"d_model": 32, "d_kv": 8, "num_heads": 4, "d_ff": 64, "num_layers": 1, "decoder_start_token_id": 0}
LLAMA = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
STEPS = {
    "p q : Prop\n⊢ p ∧ q → q ∧ p": "intro h",
    "p q : Prop\nh : p ∧ q\n⊢ q ∧ p": "exact <a>And.symm</a> h",
}
FIRST = State("", next(iter(STEPS)))


def saved(model, folder):
    model.save_pretrained(folder)
    transformers.ByT5Tokenizer().save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="module")
def tiny_reprover(tmp_path_factory):
    """ByT5's architecture, taught the two steps of one proof."""
    torch.manual_seed(0)
    config = transformers.T5Config(**T5, vocab_size=384, dropout_rate=0.0, feed_forward_proj="gated-gelu")
    model = transformers.T5ForConditionalGeneration(config)
    batch = transformers.ByT5Tokenizer()(
        list(STEPS), text_target=list(STEPS.values()), padding=True, return_tensors="pt"
    )
    batch["labels"][batch["labels"] == 0] = -100
    optimizer = torch.optim.Adam(model.parameters(), 0.01)
    for _ in range(150):
        optimizer.zero_grad()
        model(**batch).loss.backward()
        optimizer.step()
    return saved(model, tmp_path_factory.mktemp("byt5"))


def test_a_byt5_trained_here_proves_a_theorem_through_lean(tiny_reprover, lean_file):
    from prover3d.core.prover import Prover

    file = lean_file("theorem swap (p q : Prop) : p ∧ q → q ∧ p := by\n  sorry\n")
    with Prover(Settings(generator=(f"hf:{tiny_reprover}",), filter="topk", n=2, k=1)) as prover:
        document = prover.open(file)
        result = prover.attempt(document, document.holes()[0])
    assert result.status == "proved" and "exact And.symm h" in result.proof


def test_smollm_proposes_tactics_through_the_decoder_only_path():
    generator = HfGenerator("HuggingFaceTB/SmolLM2-135M-Instruct", Settings(temperature=0, time=300))
    found = generator.propose(Query(State("", "n : Nat\n⊢ n + 0 = n"), 3))
    assert any(candidate.tactic.startswith(("simp", "intro")) for candidate in found)
    assert all("\n" not in c.tactic for c in found) and sum(math.exp(c.logp) for c in found) < 1


@pytest.fixture(params=["t5", "llama"])
def three_tokens(request):
    """A random model over three tokens, of which 1 ends, and the true score of each short answer."""
    torch.manual_seed(1)
    prompt = [2, 0, 2]
    if request.param == "t5":
        model = transformers.T5ForConditionalGeneration(transformers.T5Config(**T5, vocab_size=3)).eval()
    else:
        config = transformers.LlamaConfig(**LLAMA, vocab_size=3, initializer_range=0.3)
        model = transformers.LlamaForCausalLM(config).eval()

    def logp(answer):
        if request.param == "t5":
            loss = model(torch.tensor([prompt]), labels=torch.tensor([answer])).loss
        else:
            loss = model(
                torch.tensor([[*prompt, *answer]]), labels=torch.tensor([[-100] * 3 + [*answer]])
            ).loss
        return -loss.item() * len(answer)

    answers = [(*start, 1) for length in range(4) for start in itertools.product((0, 2), repeat=length)]
    return (
        model,
        prompt,
        Limits(torch.tensor([False, True, False]), 4, math.inf),
        {a: logp(a) for a in answers},
    )


def test_wide_beams_find_the_likeliest_answers_with_their_true_scores(three_tokens):
    model, prompt, limits, truth = three_tokens
    found = {tuple(tokens): logp for tokens, logp in beam_search(model, prompt, 24, limits)}
    assert found == pytest.approx(truth, abs=1e-4)
    assert beam_search(model, prompt, 3, limits)[0].logp == pytest.approx(max(truth.values()), abs=1e-4)


def test_samples_carry_true_scores_whatever_the_temperature(three_tokens):
    model, prompt, limits, truth = three_tokens
    found = sample(model, prompt, 5000, limits, 3.0, torch.Generator().manual_seed(0))
    assert len(found) == len(truth)
    assert {tuple(tokens): logp for tokens, logp in found} == pytest.approx(truth, abs=1e-4)


def test_answers_are_sampled_as_often_as_the_model_says(three_tokens):
    model, prompt, limits, truth = three_tokens
    rng = torch.Generator().manual_seed(0)
    ended = sum(len(sample(model, prompt, 1, limits._replace(tokens=2), 1.0, rng)) for _ in range(200))
    assert ended / 200 == pytest.approx(sum(math.exp(p) for a, p in truth.items() if len(a) <= 2), abs=0.1)


def test_a_seed_repeats_its_samples(tiny_reprover):
    generator = HfGenerator(tiny_reprover, Settings(temperature=2))
    first, again, other = (generator.propose(Query(FIRST, 8, seed)) for seed in (0, 0, 1))
    assert first == again != other


@pytest.mark.parametrize("temperature", [0, 1])
def test_running_out_of_memory_is_a_clear_error(tiny_reprover, monkeypatch, temperature):
    def full(*_, **__):
        raise torch.OutOfMemoryError

    generator = HfGenerator(tiny_reprover, Settings(temperature=temperature))
    monkeypatch.setattr(transformers.T5ForConditionalGeneration, "forward", full)
    with pytest.raises(Prover3DError, match="out of memory"):
        generator.propose(Query(FIRST, 8))


def test_a_model_that_cannot_load_is_named(tmp_path):
    with pytest.raises(Prover3DError, match=f"Cannot load {tmp_path}"):
        HfGenerator(str(tmp_path), Settings())


def test_retrieval_stays_in_scope_and_encodes_each_premise_once(tiny_reprover, tmp_path, monkeypatch):
    monkeypatch.setenv("PROVER3D_CACHE", str(tmp_path))
    known = [(f"number_{i}", f"{i} = {i}") for i in range(70)] + [("swap", "p ∧ q → q ∧ p")]
    swap, notices = "theorem <a>swap</a> : p ∧ q → q ∧ p", []
    for _ in range(2):
        retriever = Retriever(tiny_reprover, Settings(), notices.append)
        retriever.prepare(SimpleNamespace(environment=SimpleNamespace(statements=lambda: known)))
        assert retriever.premises(swap)[0] == swap
    assert len(notices) == 1
    retriever.prepare(SimpleNamespace(environment=SimpleNamespace(statements=lambda: known[:-1])))
    assert len(found := retriever.premises(swap)) == 70 and swap not in found


def test_a_classifier_scores_states_alike_in_any_batch(tmp_path):
    config = transformers.LlamaConfig(**LLAMA, vocab_size=384, num_labels=1, pad_token_id=0)
    critic = HfCritic(saved(transformers.LlamaForSequenceClassification(config), tmp_path), Settings())
    states = [State("", text) for text in STEPS]
    scores = critic.score(states)
    assert scores == pytest.approx([critic.score([state])[0] for state in states], abs=1e-6)
    assert scores[0] != scores[1]


def test_a_model_with_no_scoring_head_is_refused_as_a_critic(tiny_reprover):
    with pytest.raises(Prover3DError, match="no weights for"):
        HfCritic(tiny_reprover, Settings())


OWN_CODE = """
import transformers

class Config(transformers.LlamaConfig):
    model_type = "own_critic"

class Critic(transformers.LlamaModel):
    config_class = Config

    def get_score(self, tokenizer, chat):
        assert chat[0] == {"role": "user", "content": "Which state is closer to 'no goals'?"}
        return -len(chat[1]["content"])
"""


def test_a_critics_own_code_runs_only_behind_the_flag(tmp_path, monkeypatch):
    monkeypatch.setattr("transformers.dynamic_module_utils.HF_MODULES_CACHE", str(tmp_path / "modules"))
    folder = tmp_path / "critic"
    config = transformers.LlamaConfig(**LLAMA, vocab_size=384)
    config.auto_map = {"AutoConfig": "own.Config", "AutoModel": "own.Critic"}
    saved(transformers.LlamaModel(config), folder)
    (folder / "config.json").write_text(
        (folder / "config.json").read_text().replace('"llama"', '"own_critic"')
    )
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()" + OWN_CODE)
    with pytest.raises(Prover3DError, match="--trust-remote-code"):
        HfCritic(str(folder), Settings())
    assert not (tmp_path / "ran").exists()
    assert HfCritic(str(folder), Settings(trust_remote_code=True)).score([State("", "⊢ p")]) == [-3]
