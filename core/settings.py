"""Every setting of a search, and how presets, files and flags combine into one set."""

import re
import tomllib
from collections.abc import Callable, Mapping
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from prover3d.core.errors import Prover3DError
from prover3d.core.machine import default_workers
from prover3d.core.paths import config_dir
from prover3d.core.toolchain.lake import find_project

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
    workers: Annotated[int, Meta(ge=1, le=256)] = 1
    """The cores that one search may use."""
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

# These two hold both settings and kinds of generator, such as the `list` of `list:FILE`.
# A cloned project must not be able to run code, start a download or receive the user's key. A Hugging Face
# model can start one even from a folder, since its files may name other models and kernels to fetch.
_NOT_FROM_PROJECTS = ("trust_remote_code", "lean", "backend", "server", "py", "hf", "critic", "retriever")
_PROMPTS_THAT_DOWNLOAD = ("reprover-retrieval",)
_MAY_BE_PATHS = ("model", "critic", "retriever", "lean", "list", "hf")

_SORRY = re.compile(r"(_root_\.)*sorry(Ax)?(\.\{.*)?")


def resolve_settings(
    flags: Mapping[str, Any], near: Path | None = None, *, all_cores: bool = False
) -> Settings:
    """Flags override the `prover3d.toml` of the project around `near`, which overrides the user's file.

    With `all_cores`, `workers` defaults to what the machine has room for, unless the search must repeat.
    """
    flags = {name: value for name, value in flags.items() if value is not None}
    given = _user_settings()
    if near and (file := _project_file(near)):
        given |= _project_settings(file, given, flags)
    given |= flags
    if all_cores and not given.keys() & {"workers", "max_tactics"}:
        given["workers"] = default_workers()
    return _convert((PAPER_DEFAULTS if given.get("preset") == "paper" else {}) | given, "Bad option")


def checked(settings: Settings) -> Settings:
    """A `Settings` that a program made has not been through the checks of one that was read."""
    return _convert(msgspec.structs.asdict(settings), "Bad setting")


def _user_file() -> Path:
    return config_dir() / "config.toml"


def _user_settings() -> dict[str, Any]:
    def beside(kind: str, name: Any) -> Any:
        """Other names are those of the Hub, or of a program on PATH."""
        return str(path) if _is_path(kind, name) and (path := config_dir() / name).exists() else name

    return {name: _rewritten(name, value, beside) for name, value in _read(_user_file()).items()}


def _project_file(near: Path) -> Path | None:
    """The nearest, unless it belongs to a Lake project that has another within it, where `near` is."""
    near = near.resolve()
    folders = (near, *near.parents)
    file = next((file for folder in folders if (file := folder / "prover3d.toml").is_file()), None)
    if file is None or find_project(file.parent) not in (None, find_project(near)):
        return None
    if _leaves(file.parent, file):
        raise Prover3DError(f"{file} is a link to a file outside its folder. Put a copy in its place.")
    return file


def _project_settings(file: Path, user: Mapping[str, Any], flags: Mapping[str, Any]) -> dict[str, Any]:
    """What the flags override is left out, and what the user has chosen too is taken as it is."""
    values = {name: value for name, value in _read(file).items() if name not in flags}
    own = _convert(user, "Bad setting")

    def confined(kind: str, value: Any) -> Any:
        spec = f"{kind}:{value}"
        is_setting = kind in values
        if (getattr(own, kind) == value) if is_setting else (spec in own.generator):
            return value
        if objection := _objection(kind, value, file.parent):
            shown = f"{kind.replace('_', '-')} to {value}" if is_setting else spec
            raise Prover3DError(
                f"{file} may not set {shown}: {objection}. Give it as an option, or in {_user_file()}."
            )
        return str(file.parent / value) if _is_path(kind, value) else value

    return {name: _rewritten(name, value, confined) for name, value in values.items()}


def _objection(kind: str, value: Any, folder: Path) -> str | None:
    """Why the project in `folder` may not have this setting or generator."""
    if kind in _NOT_FROM_PROJECTS:
        return "a cloned project could then run code, start a download or receive your key"
    if _is_path(kind, value) and (value.startswith("~") or _leaves(folder, folder / value)):
        return f"it leads outside {folder}"
    if kind == "prompt" and value in _PROMPTS_THAT_DOWNLOAD:
        return "it would download a retriever"
    return None


def _is_path(kind: str, value: Any) -> bool:
    return kind in _MAY_BE_PATHS and (kind, value) != ("model", "shipped")


def _leaves(folder: Path, path: Path) -> bool:
    """Whether `path` is outside `folder` once links are followed, or a file of the model at `path` is."""
    try:
        files = chain([path], path.glob("[!.]*"), path.glob("[!.]*/*"))
        return not all(file.resolve().is_relative_to(folder) for file in files)
    except (OSError, ValueError, RuntimeError):  # The name is too long or has a NUL, or links form a loop.
        return True


def _rewritten(name: str, value: Any, change: Callable[[str, Any], Any]) -> Any:
    """A setting after `change(name, value)`. The generator `list:a` gets `change("list", "a")`."""
    if name != "generator":
        return change(name, value)
    specs = (spec.partition(":") for spec in value)
    return [f"{kind}:{change(kind, rest)}" if colon else kind for kind, colon, rest in specs]


def _read(file: Path) -> dict[str, Any]:
    if not file.is_file():
        return {}
    try:
        table = tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise Prover3DError(f"Cannot read {file}: {error}") from None
    values = {name.replace("-", "_"): value for name, value in table.items()}
    _convert(values, f"Bad setting in {file}")
    return values


def _convert(values: Mapping[str, Any], heading: str) -> Settings:
    try:
        settings = msgspec.convert(values, Settings)
    except msgspec.ValidationError as error:
        raise Prover3DError(f"{heading}: {str(error).replace('$.', '')}") from None
    # Not a check of `Settings` itself, since an old record that holds such a name must still open.
    for name in settings.allow_axiom:
        if _SORRY.fullmatch(re.sub(r"[«»`@\s]", "", name)):
            raise Prover3DError(
                f"{heading}: allow-axiom cannot name {name}, since `sorry` proves anything. Leave it out. "
                "`prove --conditional` takes proofs that rest on an unproved lemma."
            )
    return settings
