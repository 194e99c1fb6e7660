"""Where the search of the paper and our own differ. `select/filters.py` has the same for one draw."""

import math
from collections.abc import Sequence
from typing import Protocol

from prover3d.core.lean.types import Outcome
from prover3d.core.search import costs
from prover3d.core.search.candidates import CandidateSet
from prover3d.core.search.graph import Node
from prover3d.core.settings import Settings


class Policy(Protocol):
    whole_states: bool
    """Whether the goals that a tactic leaves stay one node."""
    one_visit: bool
    """Whether a goal gets one draw, with its routine tactics in it and no slow rule."""

    def time_slice(self, candidates: CandidateSet, indices: Sequence[int]) -> float: ...

    def step_cost(self, node: Node, candidate: int, outcome: Outcome) -> float: ...

    def share_left(self, open_goals: int, goals: int) -> float:
        """How much of a step's cost still counts, once some of its goals are closed."""

    def surcharge(self, candidates: CandidateSet) -> float:
        """What a goal costs beyond the way to it."""


class DefaultPolicy:
    whole_states = one_visit = False

    def time_slice(self, candidates: CandidateSet, indices: Sequence[int]) -> float:
        return candidates.time_slice(indices)

    def step_cost(self, node: Node, candidate: int, outcome: Outcome) -> float:
        return costs.step_cost(node, candidate, outcome)

    def share_left(self, open_goals: int, goals: int) -> float:
        return max(open_goals, 1) / max(goals, 1)

    def surcharge(self, candidates: CandidateSet) -> float:
        return costs.surcharge(candidates)


class PaperPolicy:
    """Best-first search by the sum of the generator's log-probabilities."""

    whole_states = one_visit = True

    def time_slice(self, candidates: CandidateSet, indices: Sequence[int]) -> float:
        return math.inf

    def step_cost(self, node: Node, candidate: int, outcome: Outcome) -> float:
        return max(0.0, -float(node.candidates.logp[candidate]))

    def share_left(self, open_goals: int, goals: int) -> float:
        return 1.0

    def surcharge(self, candidates: CandidateSet) -> float:
        return 0.0


def policy_for(settings: Settings) -> Policy:
    return PaperPolicy() if settings.paper else DefaultPolicy()
