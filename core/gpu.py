"""The load and memory of NVIDIA GPUs, from NVML. Cheap enough to poll, and it does not import torch."""

import functools
from collections.abc import Callable
from typing import Any

import pynvml
from msgspec import Struct


class Gpu(Struct, frozen=True):
    """A figure that the device does not report, such as the load of a partitioned GPU, is None."""

    index: int
    """NVML's numbering, which `CUDA_VISIBLE_DEVICES` does not change."""
    name: str
    load: int | None
    """Per cent."""
    memory_used: int | None
    memory_total: int | None
    """Bytes."""

    def __str__(self) -> str:
        parts = [self.name]
        if self.load is not None:
            parts.append(f"{self.load}% load")
        if self.memory_used is not None and self.memory_total is not None:
            parts.append(f"{self.memory_used / 2**30:.1f} of {self.memory_total / 2**30:.1f} GiB")
        return ", ".join(parts)


def gpu_status() -> list[Gpu]:
    """Every GPU as it is now. If there is none, `no_gpu_reason` says why."""
    return _survey()[0]


def no_gpu_reason() -> str | None:
    return _survey()[1]


def _survey() -> tuple[list[Gpu], str | None]:
    if reason := _start():
        return [], reason
    try:
        gpus = [_read(index) for index in range(pynvml.nvmlDeviceGetCount())]
    except pynvml.NVMLError as error:
        return [], f"the NVIDIA driver does not answer ({error})"
    return gpus, None if gpus else "the NVIDIA driver finds no GPU"


@functools.cache
def _start() -> str | None:
    """Start NVML for the life of the process, or say why it does not start."""
    try:
        pynvml.nvmlInit()
    except pynvml.NVMLError as error:
        absent = error.value in (pynvml.NVML_ERROR_LIBRARY_NOT_FOUND, pynvml.NVML_ERROR_DRIVER_NOT_LOADED)
        return "no NVIDIA driver is running" if absent else f"the NVIDIA driver does not start ({error})"
    return None


def _read(index: int) -> Gpu:
    device = pynvml.nvmlDeviceGetHandleByIndex(index)

    def ask(question: Callable[[Any], Any]) -> Any:
        try:
            return question(device)
        except pynvml.NVMLError:
            return None

    rates, memory = ask(pynvml.nvmlDeviceGetUtilizationRates), ask(pynvml.nvmlDeviceGetMemoryInfo)
    used, total = (None, None) if memory is None else (memory.used, memory.total)
    return Gpu(index, pynvml.nvmlDeviceGetName(device), None if rates is None else rates.gpu, used, total)
