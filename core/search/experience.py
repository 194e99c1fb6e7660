"""What a search learns from the tactics that it has run."""

import math
from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from prover3d.core.generate.types import Candidate
from prover3d.core.lean.types import Outcome, Status
from prover3d.core.search.graph import Node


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
