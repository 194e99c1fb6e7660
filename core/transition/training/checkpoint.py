"""An unfinished training run, in one file, and writing so that a kill leaves no file half written."""

import shutil
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from prover3d.core.errors import Prover3DError
from prover3d.core.transition.stored import CONFIG
from prover3d.core.transition.training.learner import Learner

CHECKPOINT = "checkpoint.safetensors"


@contextmanager
def staged(out: Path) -> Iterator[Path]:
    """A folder to write in, whose files then move to `out`. What a killed run left in it is dropped."""
    stage = out / ".partial"
    shutil.rmtree(stage, ignore_errors=True)
    stage.mkdir()
    try:
        yield stage
        # The configuration comes last, since it marks a finished model.
        for entry in sorted(stage.iterdir(), key=lambda entry: entry.name == CONFIG):
            if entry.is_dir():
                shutil.rmtree(out / entry.name, ignore_errors=True)
            entry.replace(out / entry.name)
    finally:
        shutil.rmtree(stage, ignore_errors=True)


def save_checkpoint(
    path: Path, learner: Learner, optimizer: torch.optim.Optimizer, step: int, run: str
) -> None:
    """`run` identifies the data and the plan."""
    tensors = {f"weight/{name}": weight.data for name, weight in learner.parameters().items()}
    for index, state in optimizer.state_dict()["state"].items():
        tensors |= {f"{index}/{name}": value for name, value in state.items()}
    with staged(path.parent) as stage:
        save_file(tensors, stage / path.name, metadata={"step": str(step), "run": run})


def restore_checkpoint(path: Path, learner: Learner, optimizer: torch.optim.Optimizer, run: str) -> int:
    """The step to go on from."""
    if not path.exists():
        return 0
    remedy = "Give another --out, or --overwrite to start again."
    tensors: dict[str, dict[str, torch.Tensor]] = defaultdict(dict)
    try:
        with safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
            if metadata.get("run") != run:
                raise Prover3DError(f"{path} is from a run with other records or options. {remedy}")
            for key in file.keys():  # noqa: SIM118 (it is no dict)
                owner, name = key.split("/")
                tensors[owner][name] = file.get_tensor(key)
        for name, weight in learner.parameters().items():
            weight.data.copy_(tensors["weight"][name])
        state = {int(owner): each for owner, each in tensors.items() if owner != "weight"}
        optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
        step = int(metadata["step"])
    except (OSError, SafetensorError, KeyError, ValueError, RuntimeError) as error:
        raise Prover3DError(f"Cannot read {path}: {error}. {remedy}") from None
    if not all(tensor.isfinite().all() for each in tensors.values() for tensor in each.values()):
        raise Prover3DError(f"{path} is damaged, since it holds values that are not numbers. {remedy}")
    return step
