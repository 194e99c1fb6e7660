"""The one stream that a search emits. The explorer, progress, records and replay all consume it."""

from typing import Literal

from msgspec import Struct

from prover3d.core.generate.types import Candidate
from prover3d.core.lean.types import Hole, Status, Verdict
from prover3d.core.settings import Settings

NodeStatus = Literal["open", "proved", "conditional", "failed"]


class Result(Struct, frozen=True, kw_only=True):
    """How an attempt ended: a line of `prove --json` and of `results.jsonl`."""

    file: str
    line: int
    column: int
    theorem: str | None
    status: Literal["proved", "conditional", "failed", "error"]
    proof: str | None = None
    reason: str = ""
    rests_on: tuple[str, ...] = ()
    theorem_proved: bool | None = None
    """Whether the whole declaration passes the audit, with this proof in place. None if it had no audit."""
    theorem_rests_on: tuple[str, ...] = ()
    seconds: float = 0.0
    """Search time once the goal was ready. Restarts of Lean are not in it."""
    tactics_run: int = 0
    candidates_generated: int = 0
    steps: int = 0
    generate_seconds: float = 0.0
    filter_seconds: float = 0.0
    tactic_seconds: float = 0.0
    check_seconds: float = 0.0
    restarts: int = 0
    restart_seconds: float = 0.0

    @classmethod
    def error(cls, hole: Hole, reason: str) -> "Result":
        return cls(
            file=hole.file,
            line=hole.line,
            column=hole.column,
            theorem=hole.theorem,
            status="error",
            reason=reason,
            theorem_proved=False,
        )


class _Event(Struct, frozen=True, tag=True):
    at: float
    """Seconds on the search's clock, which runs only while the engine works."""


class Started(_Event, frozen=True):
    hole: Hole
    settings: Settings
    lean_version: str
    source_sha256: str
    """Of `Document.text`."""


class Configured(_Event, frozen=True):
    settings: Settings


class NodeAdded(_Event, frozen=True):
    """A new goal. Ids count from 0, and the roots have depth 0. It comes before the `Ran` that made it."""

    node: int
    depth: int
    text: str
    goals: int


class Predicted(Struct, frozen=True):
    """The transition model's view of each candidate."""

    error: list[float]
    seconds: list[float]
    promise: list[float]
    embeddings: bytes
    """An (N, d) array of int8: unit rows times 127. Above 32 dimensions, the 32 principal ones."""


class Proposed(_Event, frozen=True):
    """A node's candidates, likeliest first.

    It comes again if predictions come later, or if a slow rule adds candidates. Those follow the others.
    """

    node: int
    candidates: tuple[Candidate, ...]
    predicted: Predicted | None
    generate_seconds: float
    predict_seconds: float
    routine: tuple[int, ...] = ()
    """The indices of those that will run early, whatever the filter picks."""


class Revised(_Event, frozen=True):
    """New predictions for a node's candidates, from what has run there. One that has run keeps its own."""

    node: int
    error: list[float]
    seconds: list[float]
    promise: list[float]

    def applied_to(self, predicted: Predicted) -> Predicted:
        return Predicted(self.error, self.seconds, self.promise, predicted.embeddings)


class Drawn(_Event, frozen=True):
    """The filter's pick among the untried candidates. It replaces any pick that has not run."""

    node: int
    picked: tuple[int, ...]
    probabilities: list[float]
    seconds: float


class Running(_Event, frozen=True):
    """A worker starts on these, in order. It leaves the rest once one solves the goal."""

    node: int
    tactics: tuple[str, ...]
    worker: int = 0
    """Workers count from 0, up to `Settings.workers`."""


class Deriving(_Event, frozen=True):
    """A worker starts on a slow rule. If that finds candidates, `Proposed` comes again."""

    node: int
    rule: str
    worker: int


class Idle(_Event, frozen=True):
    """A worker has ended what `Running` or `Deriving` gave it. Records of version 0.1.0 have none."""

    worker: int


class Ran(_Event, frozen=True):
    """One tactic's result. A child that an earlier edge also has is a merged goal."""

    edge: int
    node: int
    candidate: int | None
    """Its index in `Proposed.candidates`; None for one that a person typed."""
    tactic: str
    status: Status
    seconds: float
    children: tuple[int, ...]
    message: str
    rests_on: tuple[str, ...]
    by_hand: bool
    worker: int = 0


class NodeChanged(_Event, frozen=True):
    """`proved` and `conditional` hold within the graph: only `Checked` makes a proof."""

    node: int
    status: NodeStatus
    edge: int | None
    """The edge that proves it."""


class Checked(_Event, frozen=True):
    verdict: Verdict
    seconds: float


class Restarted(_Event, frozen=True):
    reason: str
    seconds: float


class Finished(_Event, frozen=True):
    """The search stopped. Given more time it can go on, and finish again."""

    result: Result


Event = (
    Started
    | Configured
    | NodeAdded
    | Proposed
    | Revised
    | Drawn
    | Running
    | Deriving
    | Idle
    | Ran
    | NodeChanged
    | Checked
    | Restarted
    | Finished
)
