"""Generators by their `--generator` spec. Each is imported only when asked for."""

import inspect
import pkgutil
from collections.abc import Callable
from pathlib import Path
from typing import cast

from prover3d.core.errors import Prover3DError
from prover3d.core.generate.types import Critic, Generator
from prover3d.core.settings import Settings


def make_generator(
    spec: str, settings: Settings, notify: Callable[[str], None], patience: float | None = None
) -> Generator:
    match spec.split(":", 1):
        case ["builtin"]:
            from prover3d.core.generate.builtin.generator import BuiltinGenerator

            return BuiltinGenerator(notify, patience)
        case ["list", file]:
            from prover3d.core.generate.listed import ListGenerator

            return ListGenerator(Path(file))
        case ["hf", name]:
            from prover3d.core.generate.hf import HfGenerator

            return HfGenerator(name, settings, notify)
        case ["server", url]:
            from prover3d.core.generate.server import ServerGenerator

            return ServerGenerator(url, settings, notify)
        case ["py", _]:
            return own_generator(spec)[0]()
    raise Prover3DError("A --generator is builtin, hf:MODEL, server:URL, list:FILE or py:MODULE:CLASS.")


def own_generator(spec: str) -> tuple[Callable[[], Generator], str]:
    """The class that `py:MODULE:CLASS` names, and the file that it is written in."""
    try:
        found = pkgutil.resolve_name(spec.removeprefix("py:"))
        file = inspect.getfile(found)
    except (ImportError, AttributeError, ValueError, TypeError, SyntaxError) as error:
        raise Prover3DError(f"Cannot import {spec}: {error}. Is the module's folder in PYTHONPATH?") from None
    if not (inspect.isclass(found) and hasattr(found, "prepare") and hasattr(found, "propose")):
        raise Prover3DError(f"{spec} is no generator. Name a class with `slow`, `prepare` and `propose`.")
    return cast("Callable[[], Generator]", found), file


def make_critic(settings: Settings) -> Critic | None:
    if settings.order != "critic":
        return None
    if settings.critic is None:
        raise Prover3DError("--order critic needs --critic MODEL.")
    from prover3d.core.generate.critic import HfCritic

    return HfCritic(settings.critic, settings)
