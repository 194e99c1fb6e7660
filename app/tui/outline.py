"""The search graph as the rows of a tree. The work is in proportion to the rows that are unfolded."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from prover3d.core.search.events import Ran
from prover3d.sessions.records.attempt import Attempt, GoalView, succeeded

Kind = Literal["goal", "split", "leaf", "merge", "others", "failures", "failure"]
Key = tuple[Kind, int]

_UNFOLDED_GOALS = 40
"""The first goals start unfolded, so that a small search is seen whole and a large one stays short."""
_UNFOLDED_STEPS = 16


class Item(NamedTuple):
    """What a row stands for. A step that leaves one new goal shares that goal's row.

    `others` holds the steps that a proved goal did not need.
    """

    kind: Kind
    goal: GoalView
    """The goal to show when the row is selected."""
    step: Ran | None = None

    @property
    def key(self) -> Key:
        own_row = self.step is not None and self.kind != "goal"
        return self.kind, self.step.edge if self.step and own_row else self.goal.id


class Row(NamedTuple):
    item: Item
    guide: str
    unfolded: bool | None
    """None if there is nothing under it."""
    winning: bool


def goal_item(goal: GoalView) -> Item:
    alone = goal.origin is not None and len(goal.origin.children) == 1
    return Item("goal", goal, goal.origin if alone else None)


def step_item(attempt: Attempt, step: Ran) -> Item:
    if len(step.children) == 1:
        return _child_item(attempt, step, step.children[0])
    kind: Kind = "split" if step.children else "leaf" if succeeded(step) else "failure"
    return Item(kind, attempt.goals[step.node], step)


def _child_item(attempt: Attempt, step: Ran, node: int) -> Item:
    child = attempt.goals[node]
    return goal_item(child) if child.origin is step else Item("merge", child, step)


def above(attempt: Attempt, item: Item) -> Iterator[Item]:
    """The rows that hold a row, the nearest first."""
    step = item.goal.origin if item.kind == "goal" else item.step
    if item.kind == "failure":
        yield Item("failures", item.goal)
    if item.kind in ("failures", "others"):
        yield goal_item(item.goal)
        step = item.goal.origin
    for taken in (step, *attempt.path(attempt.goals[step.node])) if step else ():
        if len(taken.children) > 1 and not (item.kind == "split" and taken is item.step):
            yield step_item(attempt, taken)
        goal = attempt.goals[taken.node]
        if goal.proof and taken is not goal.proof and succeeded(taken):
            yield Item("others", goal)
        yield goal_item(goal)


@dataclass
class Outline:
    folds: dict[Key, bool] = field(default_factory=dict)
    """What the user has unfolded (True) or folded (False)."""
    show_failures: bool = False

    def rows(self, attempt: Attempt, selected: Item) -> list[Row]:
        needed = {item.key for item in above(attempt, selected)}
        done = all(root.closed for root in attempt.roots)
        rows = []
        stack = [(goal_item(root), "", "", root.closed) for root in reversed(attempt.roots)]
        while stack:
            item, guide, indent, winning = stack.pop()
            unfolded = None
            if _has_children(item):
                unfolded = item.key in needed or self.folds.get(item.key, self._usual(item, winning, done))
            rows.append(Row(item, guide, unfolded, winning))
            if unfolded:
                children = _children(attempt, item)
                for place, child in enumerate(reversed(children)):
                    wins = _wins(item, child, winning)
                    fork, stem = ("├─", "│ ") if place else ("╰─", "  ")
                    stack.append((child, indent + fork, indent + stem, wins))
        return rows

    def _usual(self, item: Item, winning: bool, done: bool) -> bool:
        if item.kind == "failures":
            return self.show_failures
        if item.kind == "others":
            return False
        if winning or (item.step and item.step.by_hand and not done):
            return True
        goal = item.goal
        small = goal.id < _UNFOLDED_GOALS and len(goal.steps) <= _UNFOLDED_STEPS
        return goal.origin is None or (small and goal.status == "open" and not done)


def _has_children(item: Item) -> bool:
    if item.kind == "goal":
        return bool(item.goal.steps or item.goal.failures)
    return item.kind in ("split", "others", "failures")


def _children(attempt: Attempt, item: Item) -> list[Item]:
    goal = item.goal
    if item.kind == "failures":
        return [step_item(attempt, step) for step in goal.failures]
    if item.kind == "split" and item.step:
        return [_child_item(attempt, item.step, node) for node in dict.fromkeys(item.step.children)]
    if item.kind == "others":
        return [step_item(attempt, step) for step in goal.steps if step is not goal.proof]
    steps = [step_item(attempt, step) for step in ([goal.proof] if goal.proof else goal.steps)]
    if len(steps) < len(goal.steps):
        steps.append(Item("others", goal))
    return [*steps, Item("failures", goal)] if goal.failures else steps


def _wins(parent: Item, child: Item, parent_wins: bool) -> bool:
    """Whether a row is part of a proof: of the whole, or so far of a goal above it."""
    if parent.kind == "split":
        return parent_wins
    return parent.kind == "goal" and child.step is not None and child.step is parent.goal.proof
