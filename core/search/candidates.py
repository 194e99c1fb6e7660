"""A goal's candidates, and all that is known of each. Nothing else changes that.

untried ──claim──▶ running ──record──▶ tried
   ▲──────release─────┘                  │
   └─────────────postpone────────────────┘
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

import msgspec
import numpy as np

from prover3d.core.generate.types import ROUTINE, Candidate, SlowRule
from prover3d.core.lean.types import Outcome
from prover3d.core.select.filters import log_rate
from prover3d.core.select.types import Pool
from prover3d.core.transition.types import Predictions, Transition

FIRST_SLICE = 0.125
"""Seconds that a tactic gets at first."""
LONGER = 4.0
"""How many times as long it gets on each return."""
_SETBACK = 3.0
"""Nats that a stopped candidate loses, for the filters that have no model."""


class CandidateSet:
    def __init__(self, generated: int = 0, slow_rules: Iterable[SlowRule] = ()) -> None:
        self.generated = generated
        """How many there were before repeats were merged."""
        self.all: tuple[Candidate, ...] = ()
        self.routine: tuple[int, ...] = ()
        """The indices of those that run whatever the filter picks."""
        self.predictions: Predictions | None = None
        self.logp = np.zeros(0)
        self.picked: tuple[int, ...] = ()
        """What is left of the latest draw."""
        self.draws = 0
        self.slow_rules = list(slow_rules)
        """Those that have not started."""
        self._rules_running = 0
        self._given_up = False
        self._index: dict[str, int] = {}
        self._tried, self._succeeded, self._running = np.zeros((3, 0), bool)
        self._history: list[tuple[int, Outcome]] = []
        self._stops: dict[int, int] = {}

    def add(self, candidates: Iterable[Candidate]) -> None:
        """Put those that are new after the others. All then need new predictions."""
        new: list[Candidate] = []
        for each in candidates:
            if each.tactic in self._index:
                continue
            self._index[each.tactic] = len(self._index)
            if ROUTINE in each.traits:
                self.routine += (self._index[each.tactic],)
                each = msgspec.structs.replace(each, traits=tuple(t for t in each.traits if t != ROUTINE))
            new.append(each)
        if new:
            self.all, self.predictions, self._given_up = (*self.all, *new), None, False
            self.logp = np.append(self.logp, [each.logp for each in new])
            flags = np.zeros((3, len(self.all)), bool)
            flags[:, : -len(new)] = self._tried, self._succeeded, self._running
            self._tried, self._succeeded, self._running = flags

    def index(self, tactic: str) -> int | None:
        return self._index.get(tactic)

    def pool(self) -> Pool:
        """What a filter sees, as a copy, so that no filter can change the set."""
        taken = self._tried | self._running
        return Pool(self.logp.copy(), self.predictions, taken, self._succeeded.copy(), self._running.copy())

    def is_untried(self, index: int) -> bool:
        return not (self._tried[index] or self._running[index])

    @property
    def drawable(self) -> bool:
        """Whether a visit would find something to run."""
        return bool(self.picked) or not (self._given_up or (self._tried | self._running).all())

    @property
    def exhausted(self) -> bool:
        """Whether nothing more will run here, unless a person asks."""
        return not (self.drawable or self._running.any() or self.slow_rules or self._rules_running)

    @property
    def all_tried(self) -> bool:
        return bool(self._tried.all())

    def untried_routine(self) -> list[int]:
        """The most hopeful first."""
        if not (untried := [index for index in self.routine if self.is_untried(index)]):
            return []
        hope = log_rate(self.logp, self.predictions) if self.predictions else self.logp
        return sorted(untried, key=lambda index: -hope[index])

    def time_slice(self, indices: Iterable[int]) -> float:
        """The longest that any of them is due."""
        return FIRST_SLICE * LONGER ** max((self._stops.get(index, 0) for index in indices), default=0)

    def pick(self, indices: Sequence[int]) -> None:
        self.picked = tuple(indices)

    def forget_draw(self) -> None:
        """Drop what is left of a draw, so that the goal gets another in its place."""
        if self.picked:
            self.picked, self._given_up = (), False

    def visit(self, *, last: bool) -> None:
        """Count a draw. A filter that picks nothing has nothing more to offer here."""
        self.draws += 1
        self._given_up = last or not self.picked

    def claim(self, indices: Sequence[int]) -> None:
        self._running[list(indices)] = True
        self.picked = tuple(index for index in self.picked if index not in indices)

    def release(self, indices: Sequence[int], *, drawn: bool) -> None:
        """They did not run after all. Those of a draw stay picked."""
        self._running[list(indices)] = False
        if drawn:
            self.picked = (*indices, *self.picked)

    def record(self, index: int, outcome: Outcome) -> None:
        self._running[index], self._tried[index], self._succeeded[index] = False, True, outcome.succeeded
        self._history.append((index, outcome))
        self.picked = tuple(other for other in self.picked if other != index)

    def postpone(self, index: int, time_slice: float) -> None:
        """Put one that was stopped back among the untried, as one known to be slow."""
        self._stops[index] = round(math.log(time_slice / FIRST_SLICE, LONGER)) + 1
        self._tried[index] = False
        self.logp[index] -= _SETBACK
        self._expect_slow([index])

    def start_rule(self) -> SlowRule:
        self._rules_running += 1
        return self.slow_rules.pop(0)

    def end_rule(self, again: SlowRule | None = None) -> None:
        """A rule that was called off is to start `again`."""
        self._rules_running -= 1
        self.slow_rules += filter(None, [again])

    def predict(self, predictions: Predictions) -> None:
        self.predictions = predictions
        self._expect_slow(list(self._stops))

    def revise(self, *, timed: bool) -> Predictions | None:
        """Bring the predictions up to date with what has run here, if the model learns from that."""
        if not ((old := self.predictions) and old.revise and self._history):
            return None
        rows = [index for index, _ in self._history]
        ran = [
            Transition(
                self.all[index],
                outcome.status,
                outcome.seconds if timed else math.nan,
                " ".join(state.key for state in outcome.states),
                useful=False,
            )
            for index, outcome in self._history
        ]
        self.predictions = new = old.revise(rows, ran)
        tried = self._tried
        new.success[tried], new.promise[tried] = old.success[tried], old.promise[tried]
        new.seconds[rows] = old.seconds[rows]
        return new

    def _expect_slow(self, indices: list[int]) -> None:
        if self.predictions and indices:
            seconds = self.predictions.seconds.copy()
            seconds[indices] = [self.time_slice([index]) for index in indices]
            self.predictions = replace(self.predictions, seconds=seconds)
