"""Generators by their `--generator` spec. Each is imported only when asked for."""

from collections.abc import Callable
from pathlib import Path

from prover3d.core.errors import Prover3DError
from prover3d.core.extras import needs_extra
from prover3d.core.generate.types import Critic, Generator
from prover3d.core.settings import Settings


def make_generator(
    spec: str, settings: Settings, notify: Callable[[str], None], patience: float | None = None
) -> Generator:
    match spec.split(":", 1):
        case ["builtin"]:
            from prover3d.core.generate.rules.generator import BuiltinGenerator

            return BuiltinGenerator(notify, patience)
        case ["list", file]:
            from prover3d.core.generate.listed import ListGenerator

            return ListGenerator(Path(file))
        case ["hf", name]:
            with needs_extra("torch", "An hf: generator"):
                from prover3d.core.generate.llm.hf import HfGenerator

            return HfGenerator(name, settings, notify)
        case ["server", url]:
            from prover3d.core.generate.llm.server import ServerGenerator

            return ServerGenerator(url, settings, notify)
        case ["py", _]:
            from prover3d.core.generate.own import OwnGenerator

            return OwnGenerator(spec)
    raise Prover3DError("A --generator is builtin, hf:MODEL, server:URL, list:FILE or py:MODULE:CLASS.")


def make_critic(settings: Settings) -> Critic | None:
    if settings.order != "critic":
        return None
    if settings.critic is None:
        raise Prover3DError("--order critic needs --critic MODEL.")
    with needs_extra("torch", "--critic"):
        from prover3d.core.generate.llm.critic import HfCritic

    return HfCritic(settings.critic, settings)
