"""What the user is looking at. Every pane draws itself from this."""

from dataclasses import dataclass

from prover3d.core.search.events import Ran
from prover3d.sessions.records.attempt import Attempt, GoalView, succeeded


@dataclass(frozen=True)
class Selection:
    attempt: Attempt
    goal: GoalView
    step: Ran | None = None
    """The step in the selected row of the tree."""
    candidate: int | None = None

    @property
    def last_step(self) -> Ran | None:
        """The selected step, if it is one that the script can take at the goal."""
        step = self.step
        return step if step and step.node == self.goal.id and succeeded(step) else None

    @property
    def scripts(self) -> tuple[str, ...]:
        return self.attempt.scripts(self.goal, self.last_step)

    @property
    def goals_left(self) -> int:
        """How many times the script says `sorry`."""
        plan = self.attempt.plan(self.goal, self.last_step)
        return sum(self.attempt.goals[node].count for node, step in plan.items() if step is None)

    @property
    def complete(self) -> bool:
        return not self.goals_left
