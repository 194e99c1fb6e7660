from types import SimpleNamespace

import pynvml
import pytest

from prover3d.core import gpu


def test_this_machine_has_either_gpus_or_a_reason():
    assert bool(gpu.gpu_status()) != bool(gpu.no_gpu_reason())
    assert all(
        found.name and (found.memory_used or 0) <= (found.memory_total or 0) for found in gpu.gpu_status()
    )


@pytest.fixture
def driver(monkeypatch):
    """Two GPUs, of which the second does not report its load."""

    def rates(device):
        if device == 1:
            raise pynvml.NVMLError(pynvml.NVML_ERROR_NOT_SUPPORTED)
        return SimpleNamespace(gpu=0)

    monkeypatch.setattr(gpu, "_start", lambda: None)
    monkeypatch.setattr(pynvml, "nvmlDeviceGetCount", lambda: 2)
    monkeypatch.setattr(pynvml, "nvmlDeviceGetHandleByIndex", lambda index: index)
    monkeypatch.setattr(pynvml, "nvmlDeviceGetName", lambda device: f"Card {device}")
    monkeypatch.setattr(pynvml, "nvmlDeviceGetUtilizationRates", rates)
    monkeypatch.setattr(pynvml, "nvmlDeviceGetMemoryInfo", lambda _: SimpleNamespace(used=2**29, total=2**33))


def test_a_figure_that_a_gpu_does_not_report_is_left_out(driver):
    assert list(map(str, gpu.gpu_status())) == ["Card 0, 0% load, 0.5 of 8.0 GiB", "Card 1, 0.5 of 8.0 GiB"]


def test_a_lost_gpu_gives_a_reason_and_no_exception(driver, monkeypatch):
    def lost(index):
        raise pynvml.NVMLError(pynvml.NVML_ERROR_GPU_IS_LOST)

    monkeypatch.setattr(pynvml, "nvmlDeviceGetHandleByIndex", lost)
    assert gpu.gpu_status() == []
    assert "lost" in gpu.no_gpu_reason()
