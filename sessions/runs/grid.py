"""A grid of settings, as in `--grid filter=topk,dpp --grid k=8,16 --grid seed=0,1`."""

import itertools
from collections.abc import Sequence
from typing import Any

import msgspec

from prover3d.core.errors import Prover3DError
from prover3d.core.settings import Settings

# None of these changes what a runner has loaded, so one runner serves every cell.
AXES = (
    "filter",
    "k",
    "n",
    "theta",
    "lambda_success",
    "lambda_time",
    "time",
    "max_tactics",
    "workers",
    "seed",
)
_OF_THE_QUALITY = ("theta", "lambda_success", "lambda_time")


def ignored(settings: Settings) -> tuple[str, ...]:
    """The settings that make no difference to what this filter picks."""
    match settings.filter:
        case "none":
            return ("k", *_OF_THE_QUALITY)
        case "topk" | "random":
            return _OF_THE_QUALITY
        case "quality" if not (settings.paper and (settings.lambda_success or settings.lambda_time)):
            return ("theta",)  # It changes every quality alike, so their order stays.
    return ()


def expand(base: Settings, axes: Sequence[str], attempts: int) -> tuple[dict[str, Settings], tuple[int, ...]]:
    """The cells by name, and the seeds of the attempts in each. With no axes, one cell with no name."""
    values = dict(map(_axis, axes))
    if len(values) < len(axes):
        raise Prover3DError("--grid names one setting twice. Give all its values at once, as in k=8,16.")
    if "seed" in values and attempts > 1:
        raise Prover3DError("--grid seed=... makes one attempt for each seed. Leave out --attempts.")
    seeds = tuple(values.pop("seed", range(base.seed, base.seed + attempts)))
    names = [name for name in AXES if name in values]
    cells = {}
    for combination in itertools.product(*(values[name] for name in names)):
        cell = dict(zip(names, combination, strict=True))
        idle = ignored(msgspec.structs.replace(base, **cell))
        cell = {name: value for name, value in cell.items() if name not in idle}
        label = "-".join(value if name == "filter" else f"{name}{value}" for name, value in cell.items())
        cells[label] = msgspec.structs.replace(base, **cell, seed=seeds[0])
    return cells, seeds


def _axis(axis: str) -> tuple[str, list[Any]]:
    name, _, listed = axis.partition("=")
    name = name.strip().replace("-", "_")
    if name not in AXES or not listed:
        known = ", ".join(AXES).replace("_", "-")
        raise Prover3DError(f"Bad --grid {axis}. Write it as k=8,16,32. A grid can vary {known}.")
    try:
        cells = [msgspec.convert({name: text.strip()}, Settings, strict=False) for text in listed.split(",")]
    except msgspec.ValidationError as error:
        raise Prover3DError(f"Bad --grid {axis}: {str(error).replace('$.', '')}") from None
    return name, list(dict.fromkeys(getattr(cell, name) for cell in cells))
