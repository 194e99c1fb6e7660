"""Going on live from a record."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from prover3d.core.errors import LoadError
from prover3d.core.lean.types import Hole
from prover3d.core.search.events import Event, NodeAdded, Ran
from prover3d.core.settings import resolve_settings
from prover3d.sessions.engine.protocol import Open
from prover3d.sessions.records.replay import Replay

if TYPE_CHECKING:
    from prover3d.core.search.search import Search

# A record may come from someone else, so it never names a program, a server or a model to load.
_FROM_RECORDS = ("filter", "preset", "k", "n", "theta", "lambda_success", "lambda_time", "seed", "time")


def opening_to_go_on(replay: Replay, flags: Mapping[str, Any]) -> Open:
    file = Path(replay.attempt.hole.file)
    if file.suffix != ".lean" or not file.is_file():
        raise LoadError(f"This attempt cannot go on live: there is no Lean file {file}.")
    recorded = {name: getattr(replay.attempt.settings, name) for name in _FROM_RECORDS}
    settings = resolve_settings(recorded | dict(flags), near=file, all_cores=True)
    return Open(str(file.absolute()), settings, record=str(replay.path.absolute()))


def likely_places(old: Hole, holes: Sequence[Hole]) -> list[Hole]:
    """The holes that may be `old` after an edit, the likeliest first. Only their goals can tell."""
    same = [hole for hole in holes if hole.theorem == old.theorem and hole.kind != "data"]
    return sorted(same, key=lambda hole: (abs(hole.line - old.line), abs(hole.column - old.column)))[:8]


def restore(
    search: "Search", events: Sequence[Event], latest: Callable[[], Ran | None], stop: Callable[[], bool]
) -> int:
    """Take the recorded steps again, and return how many that worked then no longer do.

    `latest` gives, once, the last step that the search has emitted. Goals may get other ids this time.
    """
    nodes = {event.node: event.node for event in events if isinstance(event, NodeAdded) and event.depth == 0}
    lost = 0
    for old in events:
        if not isinstance(old, Ran):
            continue
        if old.node in nodes and not stop():
            search.restore(nodes[old.node], old)
        new = latest()
        if new and new.status == old.status and len(new.children) == len(old.children):
            nodes |= zip(old.children, new.children, strict=True)
        else:
            lost += old.status in ("solved", "progress")
    return lost
