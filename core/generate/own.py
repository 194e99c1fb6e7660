"""`py:MODULE:CLASS`: a generator of the user's own."""

import inspect
import pkgutil
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast

from prover3d.core.errors import Prover3DError
from prover3d.core.generate.pool import gather
from prover3d.core.generate.types import Candidate, Generator, Query
from prover3d.core.lean.types import TacticRunner


def own_class(spec: str) -> type[Generator]:
    with _blaming(spec):
        try:
            found = pkgutil.resolve_name(spec.removeprefix("py:"))
        except (ImportError, AttributeError, ValueError) as error:
            raise Prover3DError(f"Cannot import {spec}: {error}. Is its folder in PYTHONPATH?") from None
    if not (inspect.isclass(found) and hasattr(found, "prepare") and hasattr(found, "propose")):
        raise Prover3DError(f"{spec} is no generator. Name a class with `slow`, `prepare` and `propose`.")
    return cast(type[Generator], found)


class OwnGenerator:
    def __init__(self, spec: str) -> None:
        self._spec = spec
        with _blaming(spec):
            self._generator = own_class(spec)()
            self.slow = self._generator.slow

    def prepare(self, runner: TacticRunner) -> None:
        with _blaming(self._spec):
            self._generator.prepare(runner)

    def propose(self, query: Query) -> list[Candidate]:
        with _blaming(self._spec):
            return gather(self._generator, query)


@contextmanager
def _blaming(spec: str) -> Iterator[None]:
    """A bug in it stops the command with the traceback. A run must not count that as failed attempts."""
    try:
        yield
    except Prover3DError:
        raise
    except Exception:
        raise Prover3DError(f"{spec} raised an exception.\n{traceback.format_exc().strip()}") from None
