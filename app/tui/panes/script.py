"""The script so far, and whether Lean has checked it."""

import textwrap

from prover3d.app.text import count
from prover3d.app.tui.lines import Line, tactic
from prover3d.app.tui.selection import Selection
from prover3d.app.tui.widgets import Page
from prover3d.sessions.engine.protocol import Reviewed

_VERDICTS = {"proved": "✓ checked by Lean", "conditional": "◐ checked, conditional", "rejected": "✗ rejected"}


class ScriptPane(Page):
    TITLE = "Script"
    reviewed: Reviewed | None = None

    def show(self, selection: Selection) -> None:
        attempt, scripts = selection.attempt, selection.scripts
        left = selection.goals_left
        verdict = None if left else attempt.verdict
        if self.reviewed and self.reviewed.scripts == scripts:
            verdict = self.reviewed.verdict
        text = "\n\n".join(scripts)
        if verdict and verdict.status != "rejected" and not left:
            text = _upright(verdict.proof, attempt.hole.column)
        lines: list[Line] = [[(" ", ""), *tactic(line)] for line in text.split("\n")]
        if verdict and verdict.reason and (verdict.status == "rejected" or not left):
            lines += [[], *([(f" {line}", "warn")] for line in verdict.reason.split("\n"))]
        self.set_lines(lines)
        state = _VERDICTS[verdict.status] if verdict else "not checked"
        self.set_note(f"{count(left, 'goal')} left, {state}" if left else state)


def _upright(proof: str, column: int) -> str:
    """A proof without the indentation that it has in the file."""
    first, *rest = proof.split("\n")
    if all(not line[:column].strip() for line in rest):
        return textwrap.dedent(" " * column + proof).strip("\n")
    return f"{first}\n{textwrap.indent(textwrap.dedent(chr(10).join(rest)), '  ')}".strip("\n")
