"""The engine. These names are its public interface, and each is imported when it is first used."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from prover3d.core.edit.writing import write_proofs
    from prover3d.core.errors import Prover3DError
    from prover3d.core.filling import prove_in_order
    from prover3d.core.generate.types import Candidate, Generator, Query
    from prover3d.core.prover import Prover
    from prover3d.core.select.types import Draw, Filter, Pool
    from prover3d.core.settings import Settings, resolve_settings

__all__ = [
    "Candidate", "Draw", "Filter", "Generator", "Pool", "Prover", "Prover3DError", "Query", "Settings",
    "prove_in_order", "resolve_settings", "write_proofs",
]  # fmt: skip
_MODULES = ("errors", "settings", "generate.types", "select.types", "prover", "filling", "edit.writing")


def __getattr__(name: str) -> object:
    for module in _MODULES if name in __all__ else ():
        if found := getattr(import_module(f"{__name__}.{module}"), name, None):
            return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
