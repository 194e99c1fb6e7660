"""Reading and shortening goals as Lean prints them."""

import re
from collections.abc import Callable
from typing import NamedTuple

_ENTRY = re.compile(r"\n(?=\S)")  # A long hypothesis goes on in indented lines.


class PrintedGoal(NamedTuple):
    hypotheses: list[str]
    target: str
    goals: int
    """How many goals the state has. The other fields describe the first."""


def split_goal(state: str) -> PrintedGoal:
    goals = state.strip().split("\n\n")
    context, _, target = f"\n{goals[0]}".rpartition("\n⊢")
    entries = [entry for entry in _ENTRY.split(context) if ":" in entry]
    return PrintedGoal(entries, target.strip(), len(goals))


def shorten(state: str, limit: int, size: Callable[[str], int]) -> str:
    """At most `limit` by `size`. Later goals go first, then early hypotheses, then the target's end."""
    if size(state) <= limit:
        return state
    goal = split_goal(state)
    text = f"⊢ {goal.target}"
    while text and (excess := size(text)) > limit:
        text = text[: len(text) * max(limit, 0) // excess]
    for hypothesis in reversed(goal.hypotheses):
        if size(longer := f"{hypothesis}\n{text}") <= limit:
            text = longer
    return text
