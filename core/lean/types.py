"""The values that cross the seam between Lean and the rest of the engine."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Protocol, TypeVar

from msgspec import Struct

from prover3d.core.lean.protocol import Question, Shape
from prover3d.core.lean.terms import Term

T = TypeVar("T")

GRACE = 1.0
"""Seconds between asking Lean to stop a job and killing it."""

HoleKind = Literal["tactic", "term", "hidden", "data"]


class Hole(Struct, frozen=True):
    """A place where a proof goes. Lines count from 1, columns are code points from 0."""

    file: str
    line: int
    column: int
    end_line: int
    end_column: int
    theorem: str | None
    kind: HoleKind
    """`hidden` is an existing proof, to be found again unseen. `data` is a `sorry` that is no proof."""
    command: int | None = None
    """The number of its declaration among the file's commands. Holes that share it are of one theorem."""


class PassedOver(Struct, frozen=True):
    """A `sorry` for which no proof is looked for."""

    line: int
    column: int
    reason: str
    counts: bool
    """Whether Lean finds it, so that the file is unfinished while it stays."""


class State(Struct, frozen=True):
    """One goal, or several that must be solved together. Equal states have equal keys."""

    key: str
    text: str
    goals: int = 1

    @property
    def context(self) -> str:
        """The printed first goal, up to its `⊢`."""
        return self.text[: self._turnstile]

    @property
    def target(self) -> str:
        """All that is printed after that."""
        return self.text[self._turnstile :].removeprefix("⊢ ")

    @property
    def _turnstile(self) -> int:
        """It starts a line. A hypothesis may hold one too, as in a typing judgement."""
        return max(0, f"\n{self.text}".find("\n⊢"))


Status = Literal["solved", "progress", "unchanged", "error", "timeout", "crashed", "refused"]


class Outcome(Struct, frozen=True):
    """What one tactic did to one state."""

    tactic: str
    """As it should be written down: for `exact?`, what it found."""
    status: Status
    seconds: float
    states: tuple[State, ...] = ()
    message: str = ""
    rests_on: tuple[str, ...] = ()
    """The unproved lemmas and non-standard axioms that the step uses."""
    recursive: bool = False
    """Whether the step uses the theorem being proved."""

    @property
    def succeeded(self) -> bool:
        return self.status in ("solved", "progress")

    @property
    def closes(self) -> bool:
        """Whether it solves the state with nothing to hold against it."""
        return self.status == "solved" and not self.rests_on and not self.recursive


class Verdict(Struct, frozen=True):
    """What Lean says of a script in the real declaration."""

    status: Literal["proved", "conditional", "rejected"]
    proof: str
    """The text that takes the hole's place."""
    reason: str = ""
    rests_on: tuple[str, ...] = ()
    """What keeps a conditional proof from being one, and every allowed axiom that it uses."""
    warnings: tuple[str, ...] = ()
    line: int | None = None
    """The line of the script, from 0, at which Lean first complained, if it was within the script."""
    theorem_proved: bool | None = None
    """Whether the whole declaration now passes the audit. None where no audit was made."""
    theorem_rests_on: tuple[str, ...] = ()
    """The same as `rests_on`, for the whole declaration."""
    finished: bool = True
    """False if the check was stopped. The rejection then says nothing about the script."""


class Restart(Struct, frozen=True):
    reason: str
    seconds: float


@dataclass(frozen=True, eq=False)
class Batch:
    """Tactics to try in order on one state, each for at most `limit()` seconds, until one `closes` it."""

    state: State
    tactics: Sequence[str]
    limit: Callable[[], float]
    trusted: bool = False
    """A person's tactics are: they may run code."""
    time_slice: float = math.inf
    """Seconds after which a tactic is stopped, if that costs no restart."""


class Environment(Protocol):
    """What a generator may ask about the place of a hole."""

    @property
    def namespace(self) -> str: ...

    @property
    def text(self) -> str:
        """Of the file that the hole is in, with line ends as Lean sees them."""

    @property
    def source_folders(self) -> tuple[str, ...]:
        """Where the source of the imports may be."""

    @property
    def commands_before(self) -> int:
        """How many of the file's commands come before the hole's own."""

    @property
    def process(self) -> object:
        """It stays the same object for as long as the same Lean, with the same imports, answers."""

    def ask(self, question: Question[T]) -> T: ...

    def shape(self, state: State) -> Shape:
        """The structure of the state's first goal; none if Lean cannot get back to the state."""

    def print_term(self, state: State, term: Term, *, typed: bool = False) -> str | None:
        """The plainest text that Lean reads as the term at that goal, or None if there is none.

        Hypotheses have the names that `shape` gives. With `typed`, the text may rely on its expected type.
        """

    def settled(self, state: State) -> str | None:
        """For a root with metavariables, its goal once later lines have assigned them."""

    def statements(self) -> Sequence[tuple[str, str]]:
        """The name and printed statement of each lemma in scope, the imported ones first."""

    def module_keys(self) -> list[str]:
        """One for each imported module, in Lean's order. It changes when the module is built again."""

    def imports_alone(self) -> Callable[[], AbstractContextManager["Environment"]]:
        """A way to start a second Lean with the same imports. Another thread may call it."""


class TacticRunner(Protocol):
    """Lean, standing at one hole."""

    @property
    def environment(self) -> Environment | None:
        """None for a backend that gives only printed goals."""

    @property
    def workers(self) -> int:
        """How many batches can run at once."""

    @property
    def hole(self) -> Hole: ...

    @property
    def roots(self) -> Sequence[State]:
        """The goals that the hole must close. One `sorry` can serve several."""

    @property
    def untaken(self) -> Sequence[str]:
        """Section hypotheses left out of the goals: to use one would change the declaration's type."""

    @property
    def restarts(self) -> Sequence[Restart]:
        """Each time that Lean had to be started again at this hole."""

    def configure(self, *, whole: bool, repeatable: bool) -> None:
        """`whole` keeps a tactic's goals as one state. `repeatable` counts heartbeats for seconds."""

    def start(self, batch: Batch) -> None:
        """Give it to a free worker."""

    def wait(self, timeout: float = math.inf) -> tuple[Batch, Outcome | None] | None:
        """The next outcome of any batch, or None after `timeout`. A batch with no outcome has ended."""

    def drop(self, batch: Batch) -> None:
        """Call off whatever is left of a batch. The tactic that is running may take a while to stop."""

    def drain(self) -> None:
        """Wait for the dropped batches to stop. After `GRACE`, that takes killing Lean."""

    def run(
        self,
        state: State,
        tactics: Sequence[str],
        limit: Callable[[], float],
        *,
        trusted: bool = False,
        time_slice: float = math.inf,
    ) -> Iterator[Outcome]:
        """The outcomes of one `Batch`. Others may be running, and keep their outcomes for `wait`."""

    def check(self, scripts: Sequence[str], limit: float) -> Verdict:
        """Judge one script for each root, put in the hole's place.

        `limit` is for the scripts. The time that the rest of the declaration takes comes on top.
        """

    def cancel(self) -> None:
        """Stop the tactics and the check that are running. Any thread may call this."""

    def memory(self) -> int:
        """Lean's private memory in bytes. Any thread may call this."""


class Document(Protocol):
    """One Lean file, loaded."""

    @property
    def path(self) -> Path: ...

    @property
    def text(self) -> str:
        """With line ends as Lean sees them."""

    @property
    def lean_version(self) -> str: ...

    def holes(self, line: int | None = None) -> list[Hole]:
        """Every `sorry` and `admit`, or with `line` only those in the declaration around it."""

    def theorems(self) -> list[Hole]:
        """Every theorem that is proved with `by`, as a hidden hole."""

    def enter(self, hole: Hole) -> AbstractContextManager[TacticRunner]:
        """Stand at a hole. One runner is open at a time."""
