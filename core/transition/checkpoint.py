"""An unfinished training run, in one file."""

from collections import defaultdict
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from prover3d.core.errors import Prover3DError
from prover3d.core.transition.network import Network

CHECKPOINT = "checkpoint.safetensors"


def save_checkpoint(
    path: Path, network: Network, optimizer: torch.optim.Optimizer, step: int, run: str
) -> None:
    """`run` identifies the data and the plan."""
    tensors = {f"weight/{name}": weight.data for name, weight in network.named_parameters()}
    for index, state in optimizer.state_dict()["state"].items():
        tensors |= {f"{index}/{name}": value for name, value in state.items()}
    partial = path.with_suffix(".partial")
    save_file(tensors, partial, metadata={"step": str(step), "run": run})
    partial.replace(path)


def restore_checkpoint(path: Path, network: Network, optimizer: torch.optim.Optimizer, run: str) -> int:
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
    except (OSError, SafetensorError) as error:
        raise Prover3DError(f"Cannot read {path}: {error}. {remedy}") from None
    network.load_state_dict(tensors.pop("weight"), strict=False)
    optimizer.load_state_dict(optimizer.state_dict() | {"state": {int(i): s for i, s in tensors.items()}})
    return int(metadata["step"])
