"""Every setting of a search, and how presets, files and flags combine into one set."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from prover3d.core.errors import Prover3DError
from prover3d.core.paths import config_dir

FilterName = Literal["dpp", "quality", "topk", "random", "none"]
Count = Annotated[int, Meta(ge=1)]
Seconds = Annotated[float, Meta(gt=0, le=1e6)]
Weight = Annotated[float, Meta(ge=0, le=1e6)]


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    """The names are those of the command-line options and of the keys in `prover3d.toml`."""

    generator: Annotated[tuple[str, ...], Meta(min_length=1)] = ("builtin",)
    filter: FilterName = "dpp"
    preset: Literal["default", "paper"] = "default"
    """`paper`: one draw at each node, whole proof states, and the quality and priority of the paper."""
    k: Count = 4
    n: Annotated[int, Meta(ge=1, le=4096)] = 320
    theta: Annotated[float, Meta(gt=0, le=1e6)] = 1.0
    lambda_success: Weight = 0.0
    lambda_time: Weight = 0.0
    order: Literal["best", "breadth", "critic"] = "best"
    critic: str | None = None
    routine: bool | None = None
    """Whether routine tactics run early, whatever the filter picks. None is yes, except under `paper`."""

    time: Seconds = 30.0
    max_tactics: Count | None = None
    """A budget counted in tactics. With it, single tactics are limited by heartbeats, so that runs repeat."""
    tactic_time: Seconds = 5.0
    max_depth: Count = 24
    seed: Annotated[int, Meta(ge=0)] = 0
    explore: bool = False
    """Go on after a proof until the budget is spent, so that the record teaches a model more."""

    model: str | None = None
    device: str = "auto"
    prompt: str | None = None
    temperature: Annotated[float, Meta(ge=0, le=100)] | None = None
    retriever: str | None = None
    trust_remote_code: bool = False

    backend: Literal["worker", "leandojo"] = "worker"
    lean: str | None = None
    memory: Count = 8192
    """The cap on Lean's private memory, in MiB."""
    allow_axiom: tuple[str, ...] = ()

    @property
    def paper(self) -> bool:
        return self.preset == "paper"

    @property
    def runs_routine(self) -> bool:
        return not self.paper if self.routine is None else self.routine


PAPER_DEFAULTS = {"k": 8, "n": 64, "time": 600.0, "tactic_time": 2.0}

# A cloned project must not be able to run code, or to receive the user's key, through its settings.
_NOT_FROM_PROJECTS = ("trust_remote_code", "lean")

_MAY_BE_PATHS = ("model", "critic", "retriever", "lean")


def resolve_settings(flags: Mapping[str, Any], near: Path | None = None) -> Settings:
    """Flags override the nearest `prover3d.toml` at or above `near`, which overrides the user's file."""
    given = _read(config_dir() / "config.toml") | _project_settings(near)
    given |= {name: value for name, value in flags.items() if value is not None}
    return _convert((PAPER_DEFAULTS if given.get("preset") == "paper" else {}) | given, "Bad option")


def checked(settings: Settings) -> Settings:
    """A `Settings` that a program made has not been through the checks of one that was read."""
    return _convert(msgspec.structs.asdict(settings), "Bad setting")


def _project_settings(near: Path | None) -> dict[str, Any]:
    folders = (near.resolve(), *near.resolve().parents) if near else ()
    file = next((file for folder in folders if (file := folder / "prover3d.toml").is_file()), None)
    if file is None:
        return {}
    values = _read(file)
    refused = [name for name in _NOT_FROM_PROJECTS if name in values]
    refused += [spec for spec in values.get("generator", ()) if spec.startswith(("server:", "py:"))]
    if refused:
        raise Prover3DError(
            f"{file} may not set {refused[0]}. Give it as an option, or in {config_dir() / 'config.toml'}."
        )
    return values


def _read(file: Path) -> dict[str, Any]:
    if not file.is_file():
        return {}
    try:
        table = tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise Prover3DError(f"Cannot read {file}: {error}") from None
    values = {name.replace("-", "_"): value for name, value in table.items()}
    _convert(values, f"Bad setting in {file}")

    def beside(name: str) -> str:
        """Other names are those of the Hub, of the shipped model or of a program on PATH."""
        return str(path) if (path := file.parent / name).exists() else name

    values |= {key: beside(values[key]) for key in _MAY_BE_PATHS if key in values}
    for at, spec in enumerate(values.get("generator", ())):
        kind, _, name = spec.partition(":")
        if kind in ("list", "hf"):
            values["generator"][at] = f"{kind}:{beside(name)}"
    return values


def _convert(values: Mapping[str, Any], complaint: str) -> Settings:
    try:
        return msgspec.convert(values, Settings)
    except msgspec.ValidationError as error:
        raise Prover3DError(f"{complaint}: {str(error).replace('$.', '')}") from None
