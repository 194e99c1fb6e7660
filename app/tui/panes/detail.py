"""Why: where a candidate came from, what was expected of it, and what Lean said."""

import math
from collections.abc import Iterator, Sequence
from operator import itemgetter, mul

from prover3d.app.tui import labels
from prover3d.app.tui.lines import Line, tactic
from prover3d.app.tui.selection import Selection
from prover3d.app.tui.widgets import Page
from prover3d.core.search.events import Ran
from prover3d.sessions.records.attempt import GoalView

_LONGEST_MESSAGE = 200
"""In lines."""


class DetailPane(Page):
    TITLE = "Detail"
    HANG = 11
    of_step = False
    """Whether to explain the step in the tree, or else the candidate under the cursor."""
    failure: Ran | None = None
    """A step by hand that has just failed. It is explained until the cursor moves."""

    def show(self, selection: Selection) -> None:
        goal, index, step = selection.goal, selection.candidate, selection.step
        if self.failure and self.failure in goal.failures:
            step, index = self.failure, self.failure.candidate
        elif step and (self.of_step or index is None):
            goal, index = selection.attempt.goals[step.node], step.candidate
        else:
            step = goal.results.get(index) if index is not None else None
        self.set_lines(_explain(goal, index, step))
        self.set_note(f"at #{goal.id}" if self.lines else "")


def _cosine(first: Sequence[int], second: Sequence[int]) -> float:
    """Without numpy, which the first goal would wait for."""
    return float(sum(map(mul, first, second))) / max(math.hypot(*first) * math.hypot(*second), 1e-9)


def _field(name: str, *spans: tuple[str, str]) -> Line:
    return [(f" {name:<10}", "muted"), *spans]


def _explain(goal: GoalView, index: int | None, step: Ran | None) -> Iterator[Line]:
    text = step.tactic if step else goal.candidates[index].tactic if index is not None else None
    if text is None:
        return
    yield from ([(" ", ""), *tactic(line)] for line in text.split("\n"))
    if index is None:
        yield _field("from", ("you" if step and step.by_hand else "an earlier attempt", ""))
    else:
        yield from _expectation(goal, index)
    if step:
        yield _field("observed", labels.outcome(step), (f" in {labels.duration(step.seconds)}", ""))
        if step.rests_on:
            yield _field("rests on", (", ".join(step.rests_on), "warn"))
        lines = step.message.split("\n") if step.message else []
        for number, line in enumerate(lines[:_LONGEST_MESSAGE]):
            yield _field("" if number else "Lean", (line, ""))
        if len(lines) > _LONGEST_MESSAGE:
            yield _field("", (f"and {len(lines) - _LONGEST_MESSAGE} more lines", "muted"))


def _expectation(goal: GoalView, index: int) -> Iterator[Line]:
    candidate, predicted = goal.candidates[index], goal.predicted
    yield _field("from", (candidate.origin or "the generator", ""))
    if index in goal.routine:
        yield _field("routine", ("it runs early, whatever the filter picks", ""))
    if (chance := goal.chance(index)) is not None:
        fate = "picked" if goal.was_picked(index) else "not picked"
        yield _field("draw", (fate, "bold"), (f", with a chance of {chance:.2f}", ""))
    if predicted is None:
        yield _field("predicted", ("nothing: this filter uses no model", "muted"))
        return
    time, promise = labels.duration(predicted.seconds[index]), predicted.promise[index]
    yield _field(
        "predicted", (f"{predicted.error[index]:.0%} error, {time}, {promise:.0%} to lead to a proof", "")
    )
    if picked := sorted({*goal.picked, *goal.picked_before} - {index}):
        rows = memoryview(predicted.embeddings).cast("b")
        size = len(rows) // len(goal.candidates)
        own, *others = (rows[at * size : (at + 1) * size] for at in (index, *picked))
        cosine, twin = max(
            ((_cosine(own, row), at) for at, row in zip(picked, others, strict=True)), key=itemgetter(0)
        )
        yield _field(
            "most like", *tactic(goal.candidates[twin].tactic), (f"  picked, cosine {cosine:.2f}", "muted")
        )
