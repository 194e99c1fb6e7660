"""The kinds of widget that the explorer is built from. They draw only the rows that are in view."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, ClassVar, cast

from rich.segment import Segment
from textual import events
from textual.binding import BindingType
from textual.content import Content
from textual.geometry import Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.widget import Widget

from prover3d.app.tui import keys
from prover3d.app.tui.lines import Line, flat, styled, wrap

if TYPE_CHECKING:
    from prover3d.app.tui.app import Explorer


def paint(widget: Widget, line: Line, room: int, fill: str = "") -> Strip:
    """The one door through which text reaches the screen."""
    roles, base = cast("Explorer", widget.app).roles, widget.rich_style
    segments = [Segment(flat(text), base + roles[role]) for text, role in line if text]
    return Strip(segments).adjust_cell_length(room, base + roles[fill])


class Bar(Widget):
    """A row or two with no border."""

    ALLOW_SELECT = False
    lines: Sequence[Line] = ()

    def set_lines(self, *lines: Line) -> None:
        if lines != self.lines:
            self.lines = lines
            self.refresh()

    def render_line(self, y: int) -> Strip:
        return paint(self, self.lines[y] if y < len(self.lines) else [], self.size.width)


class Pane(ScrollView, can_focus=True, inherit_bindings=False):
    """A bordered list of rows."""

    ALLOW_SELECT = False
    TITLE: ClassVar[str] = ""
    BINDINGS: ClassVar[list[BindingType]] = [*keys.MOVING]
    _note = ""

    @property
    def room(self) -> int:
        return self.scrollable_content_region.width

    def set_note(self, note: str) -> None:
        if note != self._note:
            self._note = note
            self.border_subtitle = Content(flat(note)) if note else None

    def set_length(self, rows: int) -> None:
        self.virtual_size = Size(0, rows)
        self.refresh()

    def action_move(self, rows: int) -> None:
        self.scroll_to(y=self.scroll_y + rows, animate=False)

    def action_page(self, pages: int) -> None:
        self.action_move(pages * max(1, self.size.height - 2))


class Page(Pane):
    """Wrapped text."""

    HANG = 4
    STICKS_TO_END: ClassVar[bool] = False
    lines: Sequence[Line] = ()
    _rows: Sequence[Line] = ()

    def set_lines(self, lines: Iterable[Line]) -> None:
        if (lines := list(lines)) != self.lines:
            self.lines = lines
            self._wrap()

    def clear(self) -> None:
        self.set_lines([])
        self.set_note("")

    def on_resize(self) -> None:
        self._wrap()

    def _wrap(self) -> None:
        room = self.room or 80
        self._rows = [row for line in self.lines for row in wrap(line, room, self.hang(line))]
        self.set_length(len(self._rows))
        self.scroll_to(y=len(self._rows) if self.STICKS_TO_END else 0, animate=False, force=True)

    def hang(self, line: Line) -> int:
        """How far to indent what is wrapped."""
        return self.HANG

    def render_line(self, y: int) -> Strip:
        y += self.scroll_offset.y
        return paint(self, self._rows[y] if y < len(self._rows) else [], self.size.width)


class Rows(Pane):
    """A list with a cursor, under a heading that does not scroll."""

    HEADING: ClassVar[int] = 0
    cursor = 0
    length = 0

    class Moved(Message):
        """The user moved the cursor."""

    def row(self, index: int, room: int) -> Line:
        raise NotImplementedError

    def heading(self, room: int) -> Line:
        return []

    def when_empty(self) -> str:
        return ""

    def moved(self) -> None:
        """The user has put the cursor on a row."""

    def set_rows(self, length: int, cursor: int) -> None:
        """The row under the cursor keeps its place on the screen when rows come or go above it."""
        shift, was_in_view = cursor - self.cursor, self._in_view()
        self.length, self.cursor = length, max(0, min(cursor, length - 1))
        self.set_length(length + self.HEADING)
        if shift:
            self.scroll_to(y=self.scroll_y + shift, animate=False, force=True)
        if was_in_view:
            self.reveal()

    def reveal(self) -> None:
        """Scroll so that the cursor is in view, with a little of what is around it."""
        height = self.size.height - self.HEADING
        margin = min(2, max(0, height - 1) // 2)
        top = min(max(self.scroll_y, self.cursor + margin + 1 - height), self.cursor - margin)
        if height > 0 and max(0, top) != self.scroll_y:
            self.scroll_to(y=top, animate=False, force=True)

    def action_move(self, rows: int) -> None:
        if self.length:
            self.cursor = max(0, min(self.cursor + rows, self.length - 1))
            self.moved()
            self.reveal()
            self.refresh()
            self.post_message(self.Moved())

    async def on_click(self, event: events.Click) -> None:
        if (offset := event.get_content_offset(self)) is None or offset.y < self.HEADING:
            return
        index = offset.y - self.HEADING + self.scroll_offset.y
        if index < self.length:
            self.action_move(index - self.cursor)
            if event.chain == 2:
                self.app.simulate_key("enter")

    def on_resize(self) -> None:
        self.reveal()

    def render_line(self, y: int) -> Strip:
        room = self.size.width
        if not self.length:
            return paint(self, [(f" {self.when_empty()}", "muted")] if y == 0 else [], room)
        if y < self.HEADING:
            return paint(self, [(" ", ""), *self.heading(self.room - 1)], room)
        index = y - self.HEADING + self.scroll_offset.y
        if index >= self.length:
            return paint(self, [], room)
        line = self.row(index, self.room - 1)
        if index != self.cursor:
            return paint(self, [(" ", ""), *line], room)
        fill = "cursor" if self.has_focus else "resting-cursor"
        return paint(self, styled([("▌", "main" if self.has_focus else "muted"), *line], fill), room, fill)

    def _in_view(self) -> bool:
        return 0 <= self.cursor - self.scroll_offset.y < max(1, self.size.height - self.HEADING)
