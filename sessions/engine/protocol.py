"""What the explorer and the engine's process say to each other, as lines of JSON.

Commands go to the engine. The search's own events and the reports below come back.
"""

from typing import Literal

from msgspec import Struct

from prover3d.core.lean.types import Hole, Verdict
from prover3d.core.search.events import Event
from prover3d.core.settings import Settings


class _Message(Struct, frozen=True, tag=True):
    pass


class Open(_Message, frozen=True):
    """Load a file and stand at the hole nearest to `line`, or go on with the attempt in `record`."""

    path: str
    settings: Settings
    line: int | None = None
    record: str | None = None


class Choose(_Message, frozen=True):
    """Stand at another hole. An earlier attempt there is taken up again."""

    hole: Hole


class Reload(_Message, frozen=True):
    """Read the file again, and keep the attempt if its goal is still there."""


class DrawCandidates(_Message, frozen=True):
    node: int


class RunPicked(_Message, frozen=True):
    node: int


class RunTactic(_Message, frozen=True):
    node: int
    tactic: str


class TakeStep(_Message, frozen=True):
    under: int | None = None


class StartSearch(_Message, frozen=True):
    """Search until it ends or is paused. Other commands are served along the way."""

    under: int | None = None


class Pause(_Message, frozen=True):
    pass


class Cancel(_Message, frozen=True):
    """Pause, and stop the tactic that is running."""


class Configure(_Message, frozen=True):
    """Take the filter, K, θ and the weights from `settings`, and draw again at a goal."""

    settings: Settings
    node: int


class Extend(_Message, frozen=True):
    """Add as much to the budget as it had at first."""


class Review(_Message, frozen=True):
    """Check one script for each root, and show what writing them would change."""

    scripts: tuple[str, ...]


class Write(_Message, frozen=True):
    proof: str


Command = (
    Open
    | Choose
    | Reload
    | DrawCandidates
    | RunPicked
    | RunTactic
    | TakeStep
    | StartSearch
    | Pause
    | Cancel
    | Configure
    | Extend
    | Review
    | Write
)


class Activity(_Message, frozen=True):
    state: Literal["loading", "working", "searching", "idle"]
    served: int
    """How many commands are done with."""
    stage: str = ""
    under: int | None = None


class Loaded(_Message, frozen=True):
    """The file was read. Whatever attempt was open is closed."""

    holes: tuple[Hole, ...]
    sources: tuple[str, ...]
    """For each hole, the text that leads up to it."""


class Entered(_Message, frozen=True):
    """The goals at a hole are ready, with any earlier steps restored."""

    record: str


class Usage(_Message, frozen=True):
    device: str | None
    """Where the transition model runs, if one is loaded."""
    gpu: str
    """The busiest GPU's name, load and memory, or why there is none."""
    gpu_load: int | None
    """Per cent."""
    lean_memory: int | None


class Reviewed(_Message, frozen=True):
    scripts: tuple[str, ...]
    verdict: Verdict
    diff: str


class Written(_Message, frozen=True):
    hole: Hole


class Notice(_Message, frozen=True):
    text: str
    severity: Literal["information", "warning", "error"] = "information"


class NoAttempt(_Message, frozen=True):
    """There is no attempt to show, and why."""

    reason: str
    failed: bool = True
    """False when the last hole has just been filled."""


Report = Event | Activity | Loaded | Entered | Usage | Reviewed | Written | Notice | NoAttempt
