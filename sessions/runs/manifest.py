"""What a run is made of: enough to repeat it, and to tell whether a command continues it."""

from collections.abc import Sequence
from typing import Any, Literal

from msgspec import Struct, to_builtins

from prover3d.core.lean.types import Hole

VERSION = 1
LATER_SETTINGS = {"workers": 1}
"""The settings that older runs lack, each with the value that those runs had in effect."""


class Selection(Struct, frozen=True):
    """Which problems a run attempts. Paths are absolute."""

    targets: tuple[str, ...]
    reprove: bool = False
    sample: int | None = None
    sample_salt: str = ""
    split: str | None = None
    project: str | None = None


class Problem(Struct, frozen=True, omit_defaults=True):
    """One thing to prove. It has exactly one of `hole`, `text`, `repository` and `error`."""

    file: str
    line: int
    theorem: str | None
    statement_sha256: str
    """Of the text up to the hole, which is the statement with all that it may use."""
    hole: Hole | None = None
    text: str | None = None
    """A row of a benchmark, made into a Lean file."""
    repository: tuple[str, str] | None = None
    """The address and commit at which LeanDojo finds it."""
    error: str | None = None
    """Why it cannot be attempted. It counts all the same."""
    header_bytes: int = 0
    """How much of `text` is the row's header."""

    @property
    def label(self) -> str:
        return self.theorem or f"{self.file.rpartition('/')[2]}:{self.line}"


def theorems(problems: Sequence[Problem]) -> list[range]:
    """The indices of each theorem's problems. A declaration in a Lean file has one for each hole."""
    found: list[range] = []
    previous = None
    for index, problem in enumerate(problems):
        command = problem.hole.command if problem.hole else None
        same = command is not None and (problem.file, command) == previous
        found.append(range(found.pop().start if same else index, index + 1))
        previous = problem.file, command
    return found


class Manifest(Struct, frozen=True, kw_only=True):
    format: Literal["prover3d-run"] = "prover3d-run"
    version: int = VERSION
    created: str
    settings: dict[str, Any]
    """Not a `Settings`, so that a run still opens once a setting is gone."""
    seeds: tuple[int, ...]
    """One for each attempt at a problem."""
    selection: Selection
    versions: dict[str, str]
    toolchains: tuple[str, ...]
    models: dict[str, str]
    sources: dict[str, str]
    """The SHA-256 of each file that the problems come from."""
    problems: tuple[Problem, ...] = ()
    audited: bool = False
    """Whether a theorem counts only once its whole declaration has passed the axiom audit."""

    def __post_init__(self) -> None:
        for name, value in LATER_SETTINGS.items():
            self.settings.setdefault(name, value)

    def conflict(self, wanted: "Manifest") -> str | None:
        """Why `wanted` is not this run continued, if it is not. More attempts may be added."""
        before = self.settings | to_builtins(self.selection)
        after = wanted.settings | to_builtins(wanted.selection)
        for name in after:
            if name in before and before[name] != after[name]:
                return f"it was made with {name.replace('_', '-')} = {before[name]}, not {after[name]}"
        if wanted.seeds[: len(self.seeds)] != self.seeds:
            return f"it was made with the seeds {list(self.seeds)}, not {list(wanted.seeds)}"
        if self.versions["prover3d"] != wanted.versions["prover3d"]:
            return f"it was made by prover3d {self.versions['prover3d']}"
        if self.toolchains != wanted.toolchains:
            return f"it was made with Lean {', '.join(self.toolchains)}, not {', '.join(wanted.toolchains)}"
        # A model that the run itself downloads has no hash until then.
        changed = [name for name, digest in self.models.items() if wanted.models.get(name, digest) != digest]
        changed += [
            file
            for file in self.sources | wanted.sources
            if self.sources.get(file) != wanted.sources.get(file)
        ]
        return f"{changed[0]} has changed since it began" if changed else None
