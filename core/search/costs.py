"""What steps and goals cost, in nats. `docs/search.md` has the formulas."""

import math
import re

import numpy as np

from prover3d.core.lean.types import Outcome, State
from prover3d.core.search.candidates import CandidateSet
from prover3d.core.search.graph import Node
from prover3d.core.select.filters import log_rate

# These weights are rounded from regressions of which draws ended up in proofs.
_STEP = 0.25
_DOUBT = 0.45
"""The weight of how unlikely a step was to lead to a proof."""
_MODELS_DOUBT = 0.6
"""The transition model's share in that doubt. The rest is the generator's."""
_ROUTINE_DOUBT = 2.5
"""The most doubt for a routine opening, so that no prediction can starve the goals that it leaves."""
_OPENING = re.compile(r"intro .*|.*induction .* => \?_")
_GROWTH, _SHRINKING = 0.5, 2.0
"""For each e-fold change in the size of the printed goal."""
SIBLING = 0.7
"""For each other goal that a step left and that is still open."""
_REFUTED = 3.0
_RETURN = 1.3
"""For each e-fold growth in the number of draws that a goal has had."""
_LEFTOVER = 0.5
"""With no model: the weight of how much worse a goal's best untried candidate is than its best."""
_PROSPECT = 0.4
"""With a model: the weight of how far a goal's next draw falls short of `_GOOD_RATE`."""
_GOOD_RATE = 2.3
"""Proofs a second. A goal that has no predictions yet is hoped to be this good."""


def step_cost(node: Node, candidate: int, outcome: Outcome) -> float:
    candidates = node.candidates
    doubt = 1.5 + candidates.logp[0] - candidates.logp[candidate]
    if predictions := candidates.predictions:
        given = max(predictions.promise[candidate], 1e-9) / max(predictions.success[candidate], 1e-9)
        doubt = (1 - _MODELS_DOUBT) * doubt - _MODELS_DOUBT * math.log(given)
    if candidate in candidates.routine and _OPENING.fullmatch(outcome.tactic):
        doubt = min(doubt, _ROUTINE_DOUBT)
    growth = math.log(max(map(_size, outcome.states), default=1) / _size(node.state))
    cost = _STEP + _DOUBT * float(doubt) + (_GROWTH if growth > 0 else _SHRINKING) * growth
    return max(0.1, cost) + _REFUTED * _refutes(node.state, outcome)


def _refutes(state: State, outcome: Outcome) -> bool:
    """Whether a step turned the target into `False` and gave nothing new to derive it from."""
    context = _untagged(state)
    return any(child.target == "False" and _untagged(child) == context for child in outcome.states)


def _untagged(state: State) -> str:
    return re.sub(r"^case .*\n", "", state.context)


def _size(state: State) -> float:
    """A new hypothesis is more often a help than a burden, so the context counts for less."""
    return 21 + 0.3 * len(state.context) + len(state.target)


def surcharge(candidates: CandidateSet) -> float:
    """For how much has failed at a goal, and how poor the best of its untried candidates are."""
    if (pool := candidates.pool()).tried.all():
        return 0.0
    waiting = _RETURN * math.log1p(candidates.draws)
    if pool.predictions is None:
        return waiting + _LEFTOVER * float(pool.logp.max() - pool.logp[~pool.tried].max())
    best = np.sort(log_rate(pool.logp, pool.predictions)[~pool.tried])[-4:]
    return waiting + _PROSPECT * (math.log(_GOOD_RATE) - max(float(best.mean()), -20.0))
