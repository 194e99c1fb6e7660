import shutil
import subprocess
from types import SimpleNamespace

import pynvml
import pytest

from prover3d.core import gpu


@pytest.mark.skipif(not shutil.which("nvidia-smi"), reason="needs an NVIDIA driver")
def test_real_gpus_are_read_as_nvidia_smi_lists_them():
    query = ["nvidia-smi", "--query-gpu=index,name,memory.total", "--format=csv,noheader,nounits"]
    listed = subprocess.run(query, capture_output=True, text=True)
    if listed.returncode:
        pytest.skip("needs a working NVIDIA GPU")
    found = [f"{each.index}, {each.name}, {each.memory_total // 2**20}" for each in gpu.gpu_status()]
    assert found == listed.stdout.splitlines() and gpu.no_gpu_reason() is None


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        (pynvml.NVML_ERROR_LIBRARY_NOT_FOUND, "no NVIDIA driver is running"),
        (pynvml.NVML_ERROR_DRIVER_NOT_LOADED, "no NVIDIA driver is running"),
        (pynvml.NVML_ERROR_NO_PERMISSION, "the NVIDIA driver does not start (Insufficient Permissions)"),
    ],
)
def test_a_driver_that_does_not_start_gives_its_reason(monkeypatch, code, reason):
    def start():
        raise pynvml.NVMLError(code)

    monkeypatch.setattr(pynvml, "nvmlInit", start)
    monkeypatch.setattr(gpu, "_start", gpu._start.__wrapped__)  # Not the answer kept for this machine.
    assert (gpu.gpu_status(), gpu.no_gpu_reason()) == ([], reason)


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


def test_only_a_driver_with_no_gpu_has_a_reason(driver, monkeypatch):
    assert gpu.no_gpu_reason() is None
    monkeypatch.setattr(pynvml, "nvmlDeviceGetCount", lambda: 0)
    assert gpu.no_gpu_reason() == "the NVIDIA driver finds no GPU"


def test_a_lost_gpu_gives_a_reason_and_no_exception(driver, monkeypatch):
    def lost(index):
        raise pynvml.NVMLError(pynvml.NVML_ERROR_GPU_IS_LOST)

    monkeypatch.setattr(pynvml, "nvmlDeviceGetHandleByIndex", lost)
    assert gpu.gpu_status() == []
    assert "lost" in gpu.no_gpu_reason()
