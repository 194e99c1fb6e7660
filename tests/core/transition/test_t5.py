import numpy as np
import pytest
import torch
import transformers
from msgspec.structs import replace

from prover3d.core.errors import Prover3DError
from prover3d.core.generate.types import Candidate
from prover3d.core.hub import Checkpoint
from prover3d.core.transition.batch import LABEL, Batch
from prover3d.core.transition.load import Predictor, load_model
from prover3d.core.transition.training.loop import Plan, train
from prover3d.core.transition.training.t5 import T5Learner, fresh_t5, starting_t5
from prover3d.core.transition.vocabulary import Vocabulary

TINY = {"d_model": 32, "d_kv": 8, "num_heads": 4, "d_ff": 64, "num_layers": 1, "dropout_rate": 0.0}
CANDIDATES = [Candidate("simp", -1), Candidate("rw [mul_comm]", -2)]


def saved(network, folder):
    folder.mkdir(exist_ok=True)
    network.save(folder)


@pytest.mark.parametrize(
    ("variant", "sees_goal", "sees_tactic"),
    [
        ("combined", True, True),
        ("small-goal", True, True),
        ("all-tokens", True, True),
        ("separate", False, True),
        ("no-tactic", True, False),
        ("autoencoder", False, True),
    ],
)
def test_each_variant_embeds_what_it_should_and_its_decoder_trains_the_encoder(
    variant, sees_goal, sees_tactic
):
    torch.manual_seed(0)
    network = fresh_t5(variant, TINY)
    learner, model = T5Learner(network, torch.device("cpu")), Predictor(network, variant)
    here, there = (model.predict(goal, "t", CANDIDATES).embeddings for goal in ("⊢ a = b", "p : Prop\n⊢ p"))
    assert np.allclose(here, there, atol=1e-5) != sees_goal
    assert np.allclose(here[0], here[1], atol=1e-5) != sees_tactic
    # Padding beside a longer tactic changes nothing.
    assert model.predict("⊢ a = b", "t", CANDIDATES[:1]).embeddings[0] == pytest.approx(here[0], abs=1e-5)

    network.predictor[0].weight.data.zero_()  # Now only the decoder can reach the embedding.
    batch = Batch.at_one_goal(*network.encode("⊢ a = b", "t", [Candidate("#", -1)], ["error"]))
    learner.loss(batch, np.ones(1, LABEL), np.random.default_rng(0)).backward()
    assert bool(network.t5.shared.weight.grad[batch.tactics[0].values[0]].any()) == sees_tactic


def test_a_small_t5_learns_status_and_outputs(world, tmp_path):
    torch.manual_seed(0)
    saved(fresh_t5("small-goal", TINY), tmp_path / "start")
    plan = Plan(start=str(tmp_path / "start"), epochs=2.5, rate=0.02, decoded=16)
    metrics = train(world, tmp_path / "end", plan, "cpu").metrics
    assert metrics["success_auc"] > 0.75 and metrics["rouge_l"] > 0.5 and metrics["top_4"] > 0.5
    found = load_model(str(tmp_path / "end"), "cpu").predict(
        world[0].goal, "t", [Candidate("simp", -1), Candidate("grind", -1)]
    )
    assert found.success[0] > 0.8 > 0.2 > found.success[1] and found.seconds[1] > 10 * found.seconds[0]


def test_an_autoencoder_is_refused_as_a_predictor(tmp_path):
    saved(fresh_t5("autoencoder", TINY), tmp_path)
    with pytest.raises(Prover3DError, match="autoencoder"):
        load_model(str(tmp_path), "cpu")


@pytest.mark.parametrize("file", ["config.json", "model.safetensors", "tokenizer"])
def test_a_damaged_t5_model_is_named(tmp_path, file):
    network = fresh_t5("combined", TINY)
    if file == "config.json":
        network.config.t5["d_model"] = "wide"
    elif file == "model.safetensors":
        network.predictor[0].weight.data[0, 0] = torch.nan
    else:
        network.config = replace(network.config, only_bytes=False)
    saved(network, tmp_path)
    with pytest.raises(Prover3DError, match=f"{tmp_path / file}: .*'prover3d train' wrote"):
        load_model(str(tmp_path), "cpu")


@pytest.mark.parametrize("tied", [True, False])
def test_a_checkpoint_computes_the_same_after_being_adopted_saved_and_loaded(tmp_path, tied):
    config = transformers.T5Config(**TINY, vocab_size=384, decoder_start_token_id=0, tie_word_embeddings=tied)
    original = transformers.T5ForConditionalGeneration(config).eval()
    if not tied:
        original.lm_head.weight = torch.nn.Parameter(torch.randn(384, 32))
    original.save_pretrained(tmp_path / "t5")
    transformers.ByT5Tokenizer().save_pretrained(tmp_path / "t5")
    saved(starting_t5("combined", str(tmp_path / "t5")), tmp_path / "model")
    tokens = transformers.ByT5Tokenizer()("⊢ p", return_tensors="pt").input_ids
    assert Vocabulary().encode("⊢ p") == tokens[0, :-1].tolist()
    loaded = load_model(str(tmp_path / "model"), "cpu").network.t5
    assert torch.allclose(
        loaded(tokens, labels=tokens).logits, original(tokens, labels=tokens).logits, atol=1e-5
    )


def test_symbols_that_t5_small_lacks_are_spelt_in_bytes():
    vocabulary = Vocabulary(Checkpoint("google-t5/t5-small").tokenizer())
    text = "h₁ : ∀ n : ℕ, n < 2\n⊢ {n} ⊆ s"
    assert vocabulary.decode(vocabulary.encode(text)).replace(" ", "") == text.replace(" ", "")
    assert len(vocabulary.encode("the length of the list")) == 5
