"""What passes between the coordinator of a run and its runners."""

from pathlib import Path
from typing import Protocol

from msgspec import Struct

from prover3d.core.lean.types import Hole
from prover3d.core.settings import Settings
from prover3d.sessions.runs.folder import Row
from prover3d.sessions.runs.manifest import Problem


class Source(Struct, frozen=True):
    """A target file as it was when the run began."""

    file: str
    sha256: str
    project: str | None = None
    lean: str | None = None
    """The version and commit of the Lean that it had."""

    @property
    def stand_in(self) -> Path:
        """The Lean file that a benchmark's rows pretend to be. Its folder picks the Lake project."""
        file = Path(self.file)
        return Path(self.project or file.parent, f"{file.stem}.lean")


class ListJob(Struct, frozen=True):
    """List the problems of a Lean file."""

    source: Source
    reprove: bool


class ProbeJob(Struct, frozen=True):
    """Load a problem that has loaded before. If that fails, the fault is not the problem's."""

    source: Source
    problem: Problem


class AttemptJob(Struct, frozen=True):
    """One attempt at one theorem."""

    source: Source
    problems: dict[int, Problem]
    """By index: those of the theorem's problems that have no stored result."""
    cell: int
    attempt: int
    settings: Settings
    """With this attempt's seed."""
    placed: tuple[tuple[Hole, str], ...] = ()
    """The stored proofs of its other holes."""

    @property
    def problem(self) -> Problem:
        return next(iter(self.problems.values()))

    def failure(self, index: int, reason: str) -> Row:
        problem = self.problems[index]
        return Row(
            file=problem.file,
            line=problem.line,
            column=problem.hole.column if problem.hole else 0,
            theorem=problem.theorem,
            status="error",
            reason=reason,
            theorem_proved=False,
            attempt=self.attempt,
            problem=index,
            seed=self.settings.seed,
        )


Job = ListJob | ProbeJob | AttemptJob


class Done(Struct, frozen=True):
    problems: tuple[Problem, ...] = ()
    rows: tuple[tuple[Row, bytes | None], ...] = ()
    """Each with its record."""


class Unloadable(Struct, frozen=True):
    """The job never reached a goal. Others still may."""

    reason: str


class Fatal(Struct, frozen=True):
    """No job can succeed until the user mends something."""

    reason: str


class Lost(Struct, frozen=True):
    """The runner died, and another takes its place."""

    reason: str


class Notice(Struct, frozen=True):
    """A word for the user. The job goes on."""

    text: str


Reply = Done | Unloadable | Fatal | Lost | Notice


class JobPool(Protocol):
    """Runners, each with its own Lean and at most one job."""

    def idle(self) -> list[int]: ...

    def submit(self, runner: int, job: Job) -> None: ...

    def wait(self, timeout: float) -> list[tuple[int, Reply]]:
        """What runners have said, waiting up to `timeout` seconds for the first word."""

    def close(self) -> None: ...
