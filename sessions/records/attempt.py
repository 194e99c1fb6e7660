"""An attempt as a person sees it, folded from its events. The live explorer and replay share it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from prover3d.core.generate.types import Candidate
from prover3d.core.lean.types import Verdict
from prover3d.core.search import events
from prover3d.core.search.events import Event, NodeStatus, Predicted, Ran, Result, Started
from prover3d.core.search.script import Step, render
from prover3d.core.settings import Settings


@dataclass(slots=True, eq=False)
class GoalView:
    id: int
    depth: int
    text: str
    count: int = 1
    """How many of Lean's goals it holds. Those that share an unknown stay together."""
    status: NodeStatus = "open"
    origin: Ran | None = None
    """The step that it hangs from: the first to make it, unless a person's or the proof's leads here too.

    These steps form a tree. Any other that leads here is a merge.
    """
    proof: Ran | None = None
    steps: list[Ran] = field(default_factory=list)
    failures: list[Ran] = field(default_factory=list)

    candidates: tuple[Candidate, ...] = ()
    predicted: Predicted | None = None
    routine: tuple[int, ...] = ()
    results: dict[int, Ran] = field(default_factory=dict)
    draws: int = 0
    picked: tuple[int, ...] = ()
    """In the latest draw."""
    picked_before: frozenset[int] = frozenset()
    chances: list[float] = field(default_factory=list)
    """Each candidate's selection probability in the latest draw that it was part of."""

    @property
    def closed(self) -> bool:
        return self.status in ("proved", "conditional")

    def chance(self, index: int) -> float | None:
        """None for a candidate that came after the latest draw."""
        return self.chances[index] if index < len(self.chances) else None

    def was_picked(self, index: int) -> bool:
        return index in self.picked or index in self.picked_before


@dataclass(frozen=True, slots=True)
class Assignment:
    """What a worker is busy with: tactics, or else a slow rule."""

    goal: GoalView
    tactics: tuple[str, ...] = ()
    """The first is running, and the others wait for it."""
    rule: str | None = None


def succeeded(step: Ran) -> bool:
    return step.status in ("solved", "progress")


class Attempt:
    def __init__(self, started: Started, rest: Iterable[Event] = ()) -> None:
        self.started = started
        self.hole = started.hole
        self.settings: Settings = started.settings
        self.goals: dict[int, GoalView] = {}
        self.roots: list[GoalView] = []
        self.clock = 0.0
        self.open_goals = 0
        self.tactics = 0
        self.restarts = 0
        self.generate_seconds: float | None = None
        self.filter_seconds: float | None = None
        self.active: GoalView | None = None
        """Where the engine last worked."""
        self.busy: dict[int, Assignment] = {}
        """By worker. The others are idle."""
        self.verdict: Verdict | None = None
        self.result: Result | None = None
        """Set while the search stands finished."""
        self.milestones: list[Event] = [started]
        """The few events that are worth a line in a log."""
        self._predict_seconds = 0.0
        for event in rest:
            self.apply(event)

    def apply(self, event: Event) -> None:
        self.clock = event.at
        match event:
            case events.NodeAdded():
                self._add(GoalView(event.node, event.depth, event.text, event.goals))
            case events.Proposed():
                goal = self.goals[event.node]
                goal.candidates, goal.predicted = event.candidates, event.predicted
                goal.routine = event.routine
                self.generate_seconds, self._predict_seconds = event.generate_seconds, event.predict_seconds
            case events.Revised():
                goal = self.goals[event.node]
                goal.predicted = goal.predicted and event.applied_to(goal.predicted)
            case events.Drawn():
                self._draw(self.goals[event.node], event)
            case events.Running():
                self.active = self.goals[event.node]
                self._assign(event.worker, Assignment(self.active, event.tactics))
            case events.Deriving():
                self._assign(event.worker, Assignment(self.goals[event.node], rule=event.rule))
            case events.Idle():
                self.busy.pop(event.worker, None)
            case events.Ran():
                self._record(self.goals[event.node], event)
            case events.NodeChanged():
                goal = self.goals[event.node]
                self.open_goals += (event.status == "open") - (goal.status == "open")
                goal.status = event.status
                goal.proof = next((step for step in goal.steps if step.edge == event.edge), None)
            case _:
                self._mark(event)

    @property
    def proved(self) -> bool:
        return self.verdict is not None and self.verdict.status == "proved"

    @property
    def checked_proof(self) -> str | None:
        """The text for the hole, once Lean has accepted a script with no goal left."""
        accepted = self.verdict is not None and self.verdict.status != "rejected"
        return self.verdict.proof if self.verdict and accepted else None

    def queues(self, goal: GoalView) -> list[tuple[str, ...]]:
        """For each worker that runs tactics at a goal, those that it has left."""
        return [work.tactics for work in self.busy.values() if work.goal is goal and work.tactics]

    def parent(self, goal: GoalView) -> GoalView | None:
        return self.goals[goal.origin.node] if goal.origin else None

    def path(self, goal: GoalView) -> Iterator[Ran]:
        """The steps that led to a goal, the last first."""
        while goal.origin:
            yield goal.origin
            goal = self.goals[goal.origin.node]

    def plan(self, at: GoalView, last: Ran | None = None) -> dict[int, Ran | None]:
        """The step that the script takes at each of its goals, in the script's order; None for `sorry`.

        A closed goal gets its proof. Otherwise the script leads to `at`, takes `last` there, and on the
        other branches follows the latest steps that were taken by hand.
        """
        lead: dict[int, Ran | None] = {step.node: step for step in self.path(at)} | {at.id: last}
        plan: dict[int, Ran | None] = {}

        def visit(goal: GoalView, above: frozenset[int]) -> None:
            if goal.id in plan:
                return
            by_hand = next((step for step in reversed(goal.steps) if step.by_hand), None)
            step = goal.proof if goal.status == "proved" else lead.get(goal.id, by_hand) or goal.proof
            above |= {goal.id}
            # Merged goals can close a loop.
            plan[goal.id] = step = step if step and above.isdisjoint(step.children) else None
            for child in step.children if step else ():
                visit(self.goals[child], above)

        for root in self.roots:
            visit(root, frozenset())
        return plan

    def scripts(self, at: GoalView, last: Ran | None = None) -> tuple[str, ...]:
        """The script of `plan` for each root."""
        plan = self.plan(at, last)

        def build(node: int) -> list[Step | None]:
            """`sorry` closes one of Lean's goals, so each gets its own."""
            if (step := plan[node]) is None:
                return [None] * self.goals[node].count
            return [Step(step.tactic, tuple(each for child in step.children for each in build(child)))]

        return tuple(render(build(root.id)[0]) for root in self.roots)

    def next_goal(self, step: Ran) -> GoalView | None:
        """Where a person goes on after a step: its first open goal, or the next one of the script."""
        plan = self.plan(self.goals[step.node], step)
        left = [node for node, taken in plan.items() if taken is None]
        nodes = [node for node in step.children if not self.goals[node].closed] or left
        return self.goals[nodes[0]] if nodes else None

    def _add(self, goal: GoalView) -> None:
        self.goals[goal.id] = goal
        self.open_goals += 1
        if goal.depth == 0:
            self.roots.append(goal)

    def _assign(self, worker: int, work: Assignment) -> None:
        self.busy[worker] = work
        if not self.proved:
            self.result = None

    def _advance(self, step: Ran) -> None:
        """A worker is free after its last tactic, with no need of an `Idle`, which old records lack."""
        work = self.busy.get(step.worker)
        if work and work.tactics and work.goal.id == step.node:
            if len(work.tactics) == 1 or (step.status == "solved" and not step.rests_on):
                del self.busy[step.worker]
            else:
                self.busy[step.worker] = Assignment(work.goal, work.tactics[1:])

    def _draw(self, goal: GoalView, drawn: events.Drawn) -> None:
        running = {tactic for queue in self.queues(goal) for tactic in queue}
        taken = {*goal.results, *(i for i, each in enumerate(goal.candidates) if each.tactic in running)}
        goal.picked_before |= taken.intersection(goal.picked)
        earlier, goal.chances = goal.chances, list(drawn.probabilities)
        for index in taken.intersection(range(len(earlier))):
            goal.chances[index] = drawn.probabilities[index] or earlier[index]
        goal.picked = drawn.picked
        goal.draws += 1
        self.filter_seconds = self._predict_seconds + drawn.seconds

    def _record(self, goal: GoalView, step: Ran) -> None:
        self.tactics += 1
        self._advance(step)
        (goal.steps if succeeded(step) else goal.failures).append(step)
        if step.candidate is not None:
            goal.results[step.candidate] = step
        for node in step.children:
            child = self.goals[node]
            if child.depth > 0 and (child.origin is None or (step.by_hand and not self._under(goal, child))):
                child.origin = step
        if step.by_hand or step.status == "crashed":
            self.milestones.append(step)

    def _under(self, goal: GoalView, top: GoalView) -> bool:
        return goal is top or any(step.node == top.id for step in self.path(goal))

    def _hang_from_proof(self) -> None:
        """Make the winning path one piece, though it may run through merged goals."""
        reached = set(self.roots)
        waiting = list(self.roots)
        while waiting:
            step = waiting.pop().proof
            for child in map(self.goals.__getitem__, step.children if step else ()):
                if child not in reached:
                    child.origin = step
                    reached.add(child)
                    waiting.append(child)

    def _mark(self, event: Event) -> None:
        self.milestones.append(event)
        match event:
            case events.Configured():
                self.settings = event.settings
            case events.Checked() if not self.proved:
                if event.verdict.status != "rejected" or self.checked_proof is None:
                    self.verdict = event.verdict
                if event.verdict.status != "rejected":
                    self._hang_from_proof()
            case events.Restarted():
                self.restarts += 1
            case events.Finished():
                self.result, self.busy = event.result, {}
