import pytest
import torch

from prover3d.core.devices import Batches, choose_device
from prover3d.core.errors import Prover3DError


@pytest.mark.parametrize(
    ("gpus", "mps", "chosen"), [(2, True, "cuda:0"), (0, True, "mps"), (0, False, "cpu")]
)
def test_auto_takes_the_best_device_unless_the_model_is_small(monkeypatch, gpus, mps, chosen):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: gpus)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)
    assert str(choose_device("auto")) == chosen
    assert str(choose_device("auto", small=True)) == "cpu"
    assert str(choose_device(chosen, small=True)) == chosen


@pytest.mark.parametrize("name", ["cuda:99", "gpu", ""])
def test_a_missing_device_is_an_error_and_not_another_device(name):
    with pytest.raises(Prover3DError, match="--device auto"):
        choose_device(name)


def fitting(size):
    def work(items):
        if len(items) > size:
            raise torch.OutOfMemoryError
        return list(items)

    return work


def test_batches_shrink_until_they_fit_and_lose_nothing():
    assert Batches(8).run(fitting(3), range(5)) == [[0, 1], [2, 3], [4]]
    with pytest.raises(Prover3DError, match="--device cpu"):
        Batches(8).run(fitting(0), range(5))
