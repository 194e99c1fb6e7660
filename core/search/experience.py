"""What a search learns from the tactics that it has run."""

import math
from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from prover3d.core.generate.types import Candidate
from prover3d.core.lean.types import Outcome, Status
from prover3d.core.search.graph import Node

FIRST_GLANCE = 0.125
"""Seconds that a tactic gets at first. Nine in ten useful ones need less."""
_LONGER = 4.0
_SETBACK = 3.0
"""Nats that a stopped candidate loses, for the filters that have no model."""


def glance_at(node: Node, tactics: Sequence[str]) -> float:
    return FIRST_GLANCE * _LONGER ** max((node.cut_short.get(tactic, 0) for tactic in tactics), default=0)


def postpone(node: Node, index: int, outcome: Outcome, glance: float) -> Outcome:
    """Put a candidate that was stopped early back among the untried, as one known to be slow."""
    assert node.pool
    node.cut_short[node.candidates[index].tactic] = round(math.log(glance / FIRST_GLANCE, _LONGER)) + 1
    node.pool.tried[index] = False
    node.pool.logp[index] -= _SETBACK
    if node.pool.predictions:
        node.pool.predictions.seconds[index] = _LONGER * glance
    return replace(outcome, message=f"Stopped after {glance:g} s. If it is drawn again, it gets longer.")


def _family(tactic: str) -> str:
    """The tactic that does the last and heaviest part of the work."""
    return tactic.rpartition(" <;> ")[2].partition(" ")[0]


class Experience:
    """Tells the transition model, through traits, how a candidate has fared at other goals.

    It counts outcomes and never seconds, so that a budget counted in tactics still repeats.
    """

    def __init__(self) -> None:
        self._latest: dict[str, Status] = {}
        self._runs: Counter[str] = Counter()
        self._timeouts: Counter[str] = Counter()

    def note(self, tactic: str, outcome: Outcome) -> None:
        if self._latest.get(tactic) != "solved":
            self._latest[tactic] = outcome.status
        self._runs[_family(tactic)] += 1
        self._timeouts[_family(tactic)] += outcome.status == "timeout"

    def annotate(self, node: Node, candidates: Sequence[Candidate]) -> tuple[Candidate, ...]:
        if not node.depth:
            return tuple(candidates)
        edge = node.parents[0]
        growth = round(4 * math.log(len(node.state.text) / len(edge.parent.state.text)))
        shared = (f"growth:{min(max(growth, -3), 3)}", f"siblings:{min(len(edge.children), 3)}")
        return tuple(
            replace(candidate, traits=(*candidate.traits, *shared, *self._traits(edge.parent, candidate)))
            for candidate in candidates
        )

    def _traits(self, parent: Node, candidate: Candidate) -> list[str]:
        tactic, family, traits = candidate.tactic, _family(candidate.tactic), []
        if tactic in parent.ran:
            traits.append(f"parent:{parent.ran[tactic].status}")
        if tactic in self._latest:
            traits.append(f"elsewhere:{self._latest[tactic]}")
        if self._timeouts[family]:
            traits.append(f"timeouts:{round(math.log2(self._runs[family] / self._timeouts[family]))}")
        return traits
