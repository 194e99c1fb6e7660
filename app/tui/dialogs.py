"""Pages that lie over the explorer: help, and the diff before a write."""

from collections.abc import Iterator, Sequence
from typing import ClassVar, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen

from prover3d.app.tui import labels
from prover3d.app.tui.bars import Keys
from prover3d.app.tui.keys import Groups
from prover3d.app.tui.lines import Line, flat, lean, styled
from prover3d.app.tui.widgets import Page
from prover3d.sessions.engine.protocol import Reviewed

Answer = TypeVar("Answer")

_COLUMNS = {
    "● ○": "picked in the latest draw; picked in an earlier one",
    "logp": "the generator's log-probability",
    "~err ~time": "the model's predictions, revised after each draw until the tactic runs",
    "P(pick)": "the exact chance of being picked, in the last draw that it was in",
}


class Dialog(ModalScreen[Answer]):
    def __init__(self, title: str, lines: Sequence[Line], hang: int) -> None:
        super().__init__()
        self.page = Page()
        self.page.border_title = Content.styled(flat(title), "bold")
        self.page.lines, self.page.HANG = lines, hang

    def compose(self) -> ComposeResult:
        with Vertical():
            yield self.page
            yield Keys()


class Help(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,q,question_mark,f1", "dismiss", "Close"),
        Binding("space", "focused.page(1)", "Scroll", key_display="j k"),
    ]

    def __init__(self, groups: Groups) -> None:
        super().__init__("Help", list(self._describe(groups)), hang=14)

    def _describe(self, groups: Groups) -> Iterator[Line]:
        def entry(key: str, text: str) -> Line:
            return [(f"  {key:<12}", "warn bold"), (text, "")]

        for title, bindings in groups.items():
            yield [(title, "main bold")]
            for binding in bindings:
                first = binding.with_key(binding.key.partition(",")[0], binding.key_display)
                yield entry(self.app.get_key_display(first), binding.tooltip)
            if title == "Anywhere":
                yield entry("1-7 tab", "Go to a pane")
                yield entry("^p", "Find a command or a theme by name")
            yield []
        yield [("Signs", "main bold")]
        yield [span for name in labels.SIGNS if name != "error" for span in (("  ", ""), labels.status(name))]
        yield [
            ("  ┗━", "good"),
            (" the winning path", ""),
            ("  In the map: ● picked  + succeeded  × failed", ""),
        ]
        yield from (entry(name, text) for name, text in _COLUMNS.items())


class Confirmation(Dialog[bool]):
    """The diff, with Lean's verdict on it."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter,w", "dismiss(True)", "Write"),
        Binding("escape,q", "dismiss(False)", "Leave the file as it is"),
    ]

    def __init__(self, file: str, review: Reviewed) -> None:
        verdict = review.verdict
        head: Line = [("✓ Lean accepts this proof.", "good bold")]
        if verdict.status != "proved":
            head = [("◐ Lean accepts this, but it is not yet a proof: ", "warn bold"), (verdict.reason, "")]
        elif verdict.theorem_proved is False or verdict.rests_on:
            head = [("✓ Lean accepts this proof of the hole: ", "good bold"), (verdict.reason, "warn")]
        warnings: list[Line] = [[(f"warning: {text}", "warn")] for text in verdict.warnings]
        changes = map(_change, review.diff.rstrip("\n").replace("\r\n", "\n").split("\n")[2:])
        super().__init__(f"Write {file}?", [head, *warnings, [], *changes], hang=6)


def _change(line: str) -> Line:
    mark, code = line[:1], line[1:].removesuffix("\r")
    if mark == "+":
        return [("+ ", "good"), *styled(lean(code), "added")]
    if mark == "-":
        return [("- ", "bad"), *styled(lean(code), "removed")]
    return [("  ", ""), *lean(code)] if mark == " " else [(line, "muted")]
