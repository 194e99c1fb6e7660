"""The search tree."""

from typing import ClassVar

from textual.binding import BindingType

from prover3d.app.text import count
from prover3d.app.tui import keys, labels
from prover3d.app.tui.lines import Line, Span, lean, spread, styled, tactic
from prover3d.app.tui.outline import Item, Outline, Row, above, goal_item, step_item
from prover3d.app.tui.widgets import Rows
from prover3d.core.search.events import Ran
from prover3d.sessions.records.attempt import Attempt, GoalView


class TreePane(Rows):
    TITLE = "Tree"
    BINDINGS: ClassVar[list[BindingType]] = [*keys.TREE]

    def __init__(self) -> None:
        super().__init__()
        self.attempt: Attempt | None = None
        self.selected: Item | None = None
        self.following = True
        self.outline = Outline()
        self.rows: list[Row] = []

    def reset(self, attempt: Attempt | None) -> None:
        self.attempt, self.selected, self.following = attempt, None, True
        self.outline = Outline(show_failures=self.outline.show_failures)

    def update(self) -> None:
        """Catch up with the attempt."""
        attempt = self.attempt
        if attempt is None or not attempt.roots:
            self.rows = []
            self.set_rows(0, 0)
            return
        before = self.selected
        if self.following or self.selected is None:
            self.selected = goal_item((None if attempt.proved else attempt.active) or attempt.roots[0])
        # A row can go, as when a merge becomes the way to its goal. The goal's own row never does.
        for item in (self.selected, goal_item(self.selected.goal)):
            self.selected, self.rows = item, self.outline.rows(attempt, item)
            if (cursor := next((i for i, row in enumerate(self.rows) if row.item == item), -1)) >= 0:
                break
        if self.selected != before:
            self.cursor = cursor
        self.set_rows(len(self.rows), cursor)
        if self.selected != before:
            self.reveal()
        self.set_note(f"follow {'on' if self.following else 'off'}")

    def go_to(self, item: Item) -> None:
        self.selected = item
        self.stop_following()
        self.update()
        self.reveal()
        self.post_message(self.Moved())

    def stop_following(self) -> None:
        """Stay here. What was unfolded to show this row stays unfolded."""
        self.following = False
        if self.attempt and self.selected:
            self.outline.folds |= {item.key: True for item in above(self.attempt, self.selected)}
            self.set_note("follow off")

    def moved(self) -> None:
        self.stop_following()
        self.selected = self.rows[self.cursor].item

    def find(self, wanted: str) -> bool:
        """Go to the next step whose tactic or goal holds the text, folded or not; `#9` is goal 9."""
        attempt, here = self.attempt, self.selected
        if attempt is None or here is None:
            return False
        if wanted[0] == "#" and wanted[1:].isdecimal() and int(wanted[1:]) in attempt.goals:
            self.go_to(goal_item(attempt.goals[int(wanted[1:])]))
            return True
        steps = [step for goal in attempt.goals.values() for step in (*goal.steps, *goal.failures)]
        found = [step for step in steps if wanted in step.tactic] or [
            step for step in steps if any(wanted in attempt.goals[node].text for node in step.children)
        ]
        after = here.step.edge if here.step else -1
        if found:
            self.go_to(step_item(attempt, min(found, key=lambda step: (step.edge <= after, step.edge))))
        return bool(found)

    def action_toggle_fold(self) -> None:
        if self.rows:
            row = self.rows[self.cursor]
            if row.item.kind == "merge":
                self.go_to(goal_item(row.item.goal))
            elif row.unfolded is not None:
                self._set_fold(row, not row.unfolded)

    def action_fold(self) -> None:
        if self.attempt and self.rows:
            row = self.rows[self.cursor]
            if row.unfolded:
                self._set_fold(row, False)
            elif parent := next(above(self.attempt, row.item), None):
                self.go_to(parent)

    def action_unfold(self) -> None:
        if self.rows and self.rows[self.cursor].unfolded:
            self.action_move(1)
        else:
            self.action_toggle_fold()

    def _set_fold(self, row: Row, unfolded: bool) -> None:
        self.outline.folds[row.item.key] = unfolded
        self.go_to(row.item)

    def row(self, index: int, room: int) -> Line:
        assert self.attempt
        item, guide, unfolded, winning = self.rows[index]
        if len(guide) > room // 2:
            guide = "…" + guide[-(room // 4) * 2 + 1 :]
        fold = {None: "─ " if guide else "  ", True: "▾ ", False: "▸ "}[unfolded]
        if winning and guide:
            lead = [
                (guide[:-2], "line"),
                ({"├": "┣━", "╰": "┗━"}[guide[-2]] + fold.replace("─", "━"), "good"),
            ]
        else:
            lead = [(guide, "line"), (fold, "line" if unfolded is None else "muted")]
        label = _label(self.attempt, item)
        left = [*lead, _sign(self.attempt, item), (" ", ""), *(styled(label, "bold") if winning else label)]
        return spread(left, [(f" {_remark(item)}", "muted")], room)


def _sign(attempt: Attempt, item: Item) -> Span:
    match item.kind:
        case "goal":
            running = not item.goal.closed and any(work.goal is item.goal for work in attempt.busy.values())
            return labels.SIGNS["running" if running else item.goal.status]
        case "others":
            return "…", "muted"
        case "merge":
            return labels.SIGNS["merged"][0], labels.SIGNS[item.goal.status][1]
        case "leaf" | "split" if item.step:
            return labels.SIGNS[_step_status(attempt, item.step)]
    return labels.SIGNS["failed"]


def _step_status(attempt: Attempt, step: Ran) -> str:
    states = {attempt.goals[node].status for node in step.children}
    worst = next((state for state in ("failed", "open", "conditional") if state in states), None)
    return worst or ("conditional" if step.rests_on else "proved")


def _label(attempt: Attempt, item: Item) -> Line:
    if item.kind == "failures":
        return [(f"{len(item.goal.failures)} failed", "muted")]
    if item.kind == "others":
        return [(count(len(item.goal.steps) - 1, "other step"), "muted")]
    if item.step is None or (item.kind == "merge" and len(item.step.children) > 1):
        if item.goal.depth == 0 and len(attempt.roots) == 1 and attempt.hole.theorem:
            return [(attempt.hole.theorem, "bold")]
        return _summary(item.goal)
    return [(item.step.tactic, "muted")] if item.kind == "failure" else tactic(item.step.tactic)


def _summary(goal: GoalView) -> Line:
    case = goal.text.partition("\n")[0].removeprefix("case ") if goal.text.startswith("case ") else ""
    target = " ".join(goal.text.partition("⊢")[2][:200].split())
    return [(f"{case} " if case else "", "name"), ("⊢ ", "symbol"), *lean(target)]


def _remark(item: Item) -> str:
    step = item.step
    yours = "yours " if step and step.by_hand else ""
    match item.kind:
        case "goal":
            return f"{yours}#{item.goal.id}"
        case "merge":
            return f"{yours}= #{item.goal.id}"
        case "split" if step:
            return f"{yours}{len(step.children)} goals"
        case "failure" if step:
            return yours + labels.outcome(step)[0][2:]
    return yours.strip()
