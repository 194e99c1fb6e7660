import pytest
import torch

from prover3d.core.generate.types import Candidate
from prover3d.core.transition.load import load_model
from prover3d.core.transition.training.loop import Plan, train

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")


@pytest.mark.parametrize(("variant", "usual"), [("light", "cpu"), ("small-goal", "cuda:0")])
def test_a_model_trained_on_cuda_predicts_alike_on_the_cpu(world, tmp_path, variant, usual):
    report = train(world, tmp_path, Plan(variant, epochs=6, decoded=16), "cuda")
    assert report.device == "cuda:0" and report.metrics["success_auc"] > 0.75
    assert load_model(str(tmp_path), "auto").device == usual
    candidates = [Candidate("simp", -1), Candidate("grind", -2)]
    gpu, cpu = (load_model(str(tmp_path), d).predict(world[0].goal, "t", candidates) for d in ("cuda", "cpu"))
    assert gpu.success == pytest.approx(cpu.success, abs=0.05)
    assert gpu.embeddings == pytest.approx(cpu.embeddings, abs=0.05)
