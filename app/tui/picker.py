"""Choosing one of many: a hole, a saved attempt, an attempt of a run."""

from collections.abc import Callable, Sequence
from typing import ClassVar, Generic, NamedTuple, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Input

from prover3d.app.text import count
from prover3d.app.tui.bars import Keys
from prover3d.app.tui.lines import Line, Span, fit, flat, width
from prover3d.app.tui.prompt import LeanInput
from prover3d.app.tui.widgets import Rows

Value = TypeVar("Value")
_WIDEST_COLUMN = 44


class Choice(NamedTuple, Generic[Value]):
    value: Value
    cells: Sequence[Span]


class Table(Rows, Generic[Value]):
    HEADING = 1

    def __init__(self, headings: Sequence[str], choices: Sequence[Choice[Value]], absence: str) -> None:
        super().__init__()
        self.choices = self.matching = choices
        self._absence = absence
        self._headings: Line = [(text, "muted") for text in headings]
        columns = zip(self._headings, *(choice.cells for choice in choices), strict=True)
        self._widths = [min(_WIDEST_COLUMN, max(width([cell]) for cell in column)) for column in columns]
        self._texts = [" ".join(text for text, _ in choice.cells).casefold() for choice in choices]

    def narrow(self, query: str, cursor: int = 0) -> None:
        """Show the rows that hold every word."""
        wanted = query.casefold().split()
        rows = zip(self.choices, self._texts, strict=True)
        self.matching = [choice for choice, text in rows if all(word in text for word in wanted)]
        self.set_rows(len(self.matching), cursor)
        self.reveal()
        self.set_note(f"{len(self.matching):,} of {count(len(self.choices), 'row')}")

    def when_empty(self) -> str:
        return "Nothing matches." if self.choices else self._absence

    def heading(self, room: int) -> Line:
        return self._line(self._headings, room)

    def row(self, index: int, room: int) -> Line:
        return self._line(self.matching[index].cells, room)

    def _line(self, cells: Sequence[Span], room: int) -> Line:
        padded = (
            [*fit([cell], size), ("  ", "")] for cell, size in zip(cells[:-1], self._widths, strict=False)
        )
        return fit([*(span for cell in padded for span in cell), cells[-1]], room)


class Picker(Screen[None], Generic[Value]):
    """A table that calls `choose` with a row's value."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "choose", "Open", priority=True),
        Binding("slash", "narrow", "Filter", priority=True),
        Binding("down", "move(1)", show=False),
        Binding("up", "move(-1)", show=False),
        Binding("escape", "back", "Back"),
        Binding("q", "app.quit", "Quit"),
    ]

    def __init__(
        self, title: str, table: Table[Value], choose: Callable[[Value], object], cursor: int = 0
    ) -> None:
        super().__init__()
        self.table, self._choose, self._first = table, choose, cursor
        self.table.border_title = Content.styled(flat(title), "bold")
        self._input = LeanInput("/ to filter by any words")

    def compose(self) -> ComposeResult:
        yield self.table
        yield self._input
        yield Keys()

    def on_mount(self) -> None:
        self.table.narrow("", self._first)
        self.set_focus(self.table)

    def on_input_changed(self, event: Input.Changed) -> None:
        self.table.narrow(event.value)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "narrow" or self.focused is not self._input

    def action_narrow(self) -> None:
        self.set_focus(self._input)

    def action_move(self, rows: int) -> None:
        self.table.action_move(rows)

    def action_choose(self) -> None:
        if self.table.matching:
            self.set_focus(self.table)
            self._choose(self.table.matching[self.table.cursor].value)

    def action_back(self) -> None:
        if self._input.value or self._input.has_focus:
            self._input.value = ""
            self.set_focus(self.table)
        elif len(self.app.screen_stack) > 2:
            self.dismiss()
