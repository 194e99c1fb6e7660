"""The selected goal, against its parent."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from prover3d.app.tui.lines import Line, lean
from prover3d.app.tui.selection import Selection
from prover3d.app.tui.widgets import Page

_LONGEST_COMPARED = 600
"""In words. Comparing two lines word by word takes quadratic time."""


class GoalPane(Page):
    TITLE = "Goal"
    # With a long context, the target matters most.
    STICKS_TO_END = True
    comparing = True
    _shown: object = None

    def show(self, selection: Selection) -> None:
        goal = selection.goal
        parent = selection.attempt.parent(goal) if self.comparing else None
        against = f", against #{parent.id}" if parent else ""
        self.set_note(f"#{goal.id} {goal.status}{against}")
        if self._shown != (goal, parent):
            self._shown = goal, parent
            self.set_lines(compare(parent.text if parent else goal.text, goal.text))

    def tell(self, *lines: Line) -> None:
        """Say why there is no goal to show."""
        self._shown = None
        self.set_note("")
        self.set_lines([(" ", ""), *line] for line in lines)

    def hang(self, line: Line) -> int:
        return 6 if self._shown else 1


def compare(before: str, after: str) -> Iterator[Line]:
    """Lines that went have `-`, and lines that came have `+`. The words that changed are marked."""
    old, new = before.split("\n"), after.split("\n")
    for change, i, i_end, j, j_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if change == "equal":
            yield from ([("  ", ""), *_highlight(line)] for line in new[j:j_end])
            continue
        for line in old[i:i_end]:
            if not line.startswith("case "):
                yield [("- ", "bad"), *_mark([(line, "muted")], line, new[j:j_end], "removed")]
        for line in new[j:j_end]:
            yield [("+ ", "good"), *_mark(_highlight(line), line, old[i:i_end], "added")]


def _highlight(line: str) -> Line:
    if line.startswith("case "):
        return [("case", "keyword"), (line[4:], "name")]
    if line.startswith("⊢"):
        return [("⊢", "main bold"), *lean(line[1:])]
    names, colon, rest = line.partition(" :")
    return [(names, "name"), *lean(colon + rest)] if colon and names[:1].strip() else list(lean(line))


def _mark(spans: Line, line: str, others: list[str], role: str) -> Line:
    """Mark the words that the line's counterpart lacks: the one among `others` with its first word."""
    twin = next((other for other in others if other.partition(" ")[0] == line.partition(" ")[0]), "")
    mine, theirs = (re.findall(r"\w+|\W", text) for text in (line, twin))
    if not twin or len(mine) + len(theirs) > _LONGEST_COMPARED:
        return spans
    blocks = SequenceMatcher(None, mine, theirs, autojunk=False).get_matching_blocks()
    # A lone space or bracket that happens to match would break up a change.
    same = {i for start, _, size in blocks if size > 1 for i in range(start, start + size)}
    changed = iter([i not in same for i, word in enumerate(mine) for _ in word])
    marked: Line = []
    for text, own in spans:
        for letter in text:
            roles = f"{own} {role}" if next(changed) else own
            marked.append((marked.pop()[0] + letter if marked and marked[-1][1] == roles else letter, roles))
    return marked
