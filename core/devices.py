"""Choosing where a torch model runs."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

import torch

from prover3d.core.errors import Prover3DError

Item = TypeVar("Item")
Answer = TypeVar("Answer")
Model = TypeVar("Model", bound=torch.nn.Module)


def choose_device(name: str, *, small: bool = False) -> torch.device:
    """`auto` is CUDA, then MPS, then the CPU. A `small` model would lose more to transfers than it gains."""
    present = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    present += ["mps", "cpu"] if torch.backends.mps.is_available() else ["cpu"]
    if name == "auto":
        return torch.device("cpu" if small else present[0])
    wanted = "cuda:0" if name == "cuda" else name
    if wanted not in present:
        raise Prover3DError(f"There is no device '{name}' here. Give --device auto, {', '.join(present)}.")
    return torch.device(wanted)


def inference_dtype(device: torch.device) -> torch.dtype:
    """Never float16, in which T5's activations overflow."""
    fast = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.bfloat16 if fast else torch.float32


def mixed_precision(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=inference_dtype(device) == torch.bfloat16)


def out_of_memory(error: BaseException) -> bool:
    """CUDA has an exception for it; MPS has only a message."""
    return isinstance(error, torch.OutOfMemoryError) or "out of memory" in str(error)


@contextmanager
def memory_errors(remedy: str) -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        if not out_of_memory(error):
            raise
        raise Prover3DError(f"The device is out of memory. {remedy}") from None


def moved(model: Model, device: torch.device) -> Model:
    """On the device, and ready for inference."""
    with memory_errors(f"The model does not fit on {device}. Give a smaller one, or --device cpu."):
        return model.to(device).eval()


class Batches:
    """Does work in batches, and halves their size for good each time that the device runs out of memory."""

    def __init__(self, size: int) -> None:
        self.size = size

    def run(self, work: Callable[[Sequence[Item]], Answer], items: Sequence[Item]) -> list[Answer]:
        answers: list[Answer] = []
        done = 0
        with memory_errors("Even a batch of one does not fit. Give a smaller model, or --device cpu."):
            while batch := items[done : done + self.size]:
                try:
                    answers.append(work(batch))
                    done += len(batch)
                except RuntimeError as error:
                    if len(batch) == 1 or not out_of_memory(error):
                        raise
                    self.size = len(batch) // 2
        return answers


@contextmanager
def one_thread() -> Iterator[None]:
    """For small operations, where a thread pool only competes with Lean for cores."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)
