"""`prover3d doctor`: what would be used for a file, and whether it works."""

import json
import platform
from contextlib import closing
from pathlib import Path
from typing import Annotated, Any

import typer

from prover3d.app.console import notice
from prover3d.app.text import visible
from prover3d.core.errors import LoadError, Prover3DError
from prover3d.core.paths import cache_dir, config_dir, data_dir
from prover3d.core.settings import Settings, resolve_settings


def doctor(
    file: Annotated[Path, typer.Argument(help="A Lean file or a folder.", metavar="[FILE]")] = Path(),
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    lean: Annotated[str | None, typer.Option(metavar="PATH", help="The lean executable to use.")] = None,
) -> None:
    """Show which Lean, project, folders and devices are used. Installs Lean if there is none."""
    from importlib.metadata import version

    if not file.exists():
        raise LoadError(f"{file} does not exist. Name a Lean file or a folder, or leave it out.")
    facts: dict[str, Any] = {"prover3d": version("prover3d"), "python": platform.python_version()}
    facts |= {"lean": None, "lean_version": None, "project": None}
    problem = None
    try:
        _examine_lean(file, resolve_settings({"lean": lean}, file), facts)
    except Prover3DError as error:
        problem = error
    facts |= {"cache": str(cache_dir()), "data": str(data_dir()), "config": str(config_dir())}
    facts |= _devices()

    if as_json:
        print(json.dumps(facts | {"problem": problem and str(problem)}))
    else:
        for name, value in facts.items():
            print(visible(f"{name.replace('_', ' '):14}{_shown(value)}"))
    if problem:
        raise problem


def _examine_lean(file: Path, settings: Settings, facts: dict[str, Any]) -> None:
    """Adds to `facts` as it goes, so that what was learnt before an error is still shown."""
    from prover3d.core.lean.document import Lean, LeanFile
    from prover3d.core.toolchain.find import FileSetup, file_setup, find_toolchain

    toolchain = find_toolchain(file, settings.lean, notice)
    facts |= {"lean": str(toolchain.lean), "lean_version": toolchain.version}
    facts["project"] = toolchain.root and str(toolchain.root)
    with closing(Lean(settings, notice)) as lean:
        # Only an answer shows that Lean and the worker can run.
        LeanFile(lean, Path("a test of Lean"), "example : True := sorry", toolchain, FileSetup()).holes()
    if file.is_file():
        try:
            text = file.read_text(encoding="utf-8-sig")
        except (OSError, ValueError) as error:
            raise LoadError(f"Cannot read {file}: {error}") from None
        setup = file_setup(toolchain, file, text)
        facts |= {"module": setup.module, "options": dict(setup.options)}


def _devices() -> dict[str, Any]:
    from prover3d.core.gpu import gpu_status, no_gpu_reason

    try:
        import torch
    except ModuleNotFoundError:
        version, usable = None, {"cpu": True}
    else:
        version = str(torch.__version__)
        usable = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    return {
        "torch": version,
        "devices": [name for name, present in usable.items() if present],
        "nvidia_gpus": "; ".join(map(str, gpu_status())) or f"none: {no_gpu_reason()}",
    }


def _shown(value: Any) -> str:
    if isinstance(value, dict):
        value = [f"{name} = {json.dumps(setting)}" for name, setting in value.items()]
    return (", ".join(value) if isinstance(value, list) else value) or "none"
