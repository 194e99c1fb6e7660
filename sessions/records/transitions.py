"""Training data: what Lean did at each goal of some saved attempts."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from prover3d.core.errors import LoadError, Prover3DError
from prover3d.core.generate.types import Candidate
from prover3d.core.search.events import Event, NodeAdded, NodeChanged, Proposed, Ran, Started
from prover3d.core.transition.types import Expansion, Transition
from prover3d.sessions.records.file import SUFFIX, read_record


class RecordedExpansions:
    """Every record at or under `paths`, one in memory at a time. It can be iterated again."""

    def __init__(self, paths: Sequence[Path], notify: Callable[[str], None] = lambda _: None) -> None:
        self.records = sorted({record.resolve() for path in paths for record in _records(path)})
        self._notify = notify

    def __iter__(self) -> Iterator[Expansion]:
        for record in self.records:
            try:
                yield from expansions(read_record(record))
            except LoadError as error:
                self._notify(f"Left out: {error}")


def _records(path: Path) -> list[Path]:
    if not path.exists():
        raise Prover3DError(f"{path} does not exist. Give a folder that 'prover3d batch --out' wrote.")
    found = list(path.glob(f"**/*{SUFFIX}")) if path.is_dir() else [path]
    if not found:
        raise Prover3DError(f"{path} holds no records. Make some with 'prover3d batch TARGET --out {path}'.")
    return found


def expansions(events: Iterable[Event]) -> Iterator[Expansion]:
    """The goals of one attempt at which something ran."""
    module = theorem = ""
    goals: dict[int, str] = {}
    proposed: dict[int, tuple[Candidate, ...]] = {}
    edges: dict[int, list[Ran]] = defaultdict(list)
    proved: dict[int, bool] = defaultdict(bool)
    for event in events:
        match event:
            case Ran():
                edges[event.node].append(event)
            case NodeAdded():
                goals[event.node] = event.text
            case Proposed():
                proposed[event.node] = event.candidates
            case NodeChanged():
                proved[event.node] = event.status == "proved"
            case Started(hole=hole):
                module, theorem = hole.file, hole.theorem or f"line {hole.line}"

    heights = _heights(edges, proved)

    def transition(ran: Ran) -> Transition:
        succeeded = ran.status in ("solved", "progress")
        left = "\n\n".join(goals[child] for child in ran.children) or "no goals"
        return Transition(
            Candidate(ran.tactic, math.nan) if ran.candidate is None else proposed[ran.node][ran.candidate],
            ran.status,
            ran.seconds,
            output=left if succeeded else ran.message,
            useful=_height(ran, heights) <= heights[ran.node] < math.inf,
        )

    for node, runs in edges.items():
        tried = {ran.candidate for ran in runs}
        untried = tuple(other for index, other in enumerate(proposed.get(node, ())) if index not in tried)
        yield Expansion(module, theorem, goals[node], proved[node], tuple(map(transition, runs)), untried)


def _height(ran: Ran, heights: dict[int, float]) -> float:
    """The depth of the shallowest proof that starts with this step."""
    if ran.status not in ("solved", "progress") or ran.rests_on:
        return math.inf
    return 1 + max((heights[child] for child in ran.children), default=0)


def _heights(edges: dict[int, list[Ran]], proved: dict[int, bool]) -> dict[int, float]:
    heights: dict[int, float] = defaultdict(lambda: math.inf)
    steps = [ran for node in reversed(edges) if proved[node] for ran in edges[node]]
    while lower := [ran for ran in steps if _height(ran, heights) < heights[ran.node]]:
        for ran in lower:
            heights[ran.node] = min(heights[ran.node], _height(ran, heights))
    return heights
