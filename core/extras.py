"""What to say when an optional part of prover3d is not installed."""

import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Literal

from prover3d.core.errors import Prover3DError

Extra = Literal["torch", "ray", "leandojo"]
_SMALL_TORCH = "With no GPU, first install PyTorch's CPU build, or this brings gigabytes of CUDA."


@contextmanager
def needs_extra(extra: Extra, purpose: str) -> Iterator[None]:
    """Around the imports that only `extra` supplies. `purpose` is what the user asked for."""
    try:
        yield
    except ModuleNotFoundError as error:
        package = (error.name or extra).partition(".")[0]
        if package == "prover3d":
            raise
        lines = [f"{purpose} needs {package}, which the '{extra}' extra installs:", f"    {_command(extra)}"]
        if package == "torch" and sys.platform == "linux":
            lines.append(_SMALL_TORCH)
        raise Prover3DError("\n".join(lines)) from None


def _command(extra: Extra) -> str:
    """It names this interpreter, since the `pip` on the PATH may belong to another. uv's have no pip."""
    python = sys.executable
    pip = [python, "-m", "pip", "install"] if find_spec("pip") else ["uv", "pip", "install", "-p", python]
    return shlex.join([*pip, f"prover3d[{extra}]"])
