"""The kinds of widget that the explorer is built from. Text reaches them as lines, never as markup."""

from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, cast

from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual import events
from textual.binding import BindingType
from textual.content import Content
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.widget import Widget
from textual.widgets import Static

from prover3d.app.tui import keys
from prover3d.app.tui.lines import Line, fit, flat, styled, wrap
from prover3d.app.tui.themed import ThemedApp


class Bar(Static):
    """A row or two with no border."""

    ALLOW_SELECT = False
    lines: Sequence[Line] = ()

    def set_lines(self, *lines: Line) -> None:
        if lines != self.lines:
            self.lines = lines
            self._draw()

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self._draw())

    def _draw(self) -> None:
        roles = cast(ThemedApp, self.app).roles
        rows = (Text.assemble(*((flat(text), roles[role]) for text, role in line)) for line in self.lines)
        self.update(Text("\n").join(rows), layout=False)


class Pane(ScrollView, can_focus=True, inherit_bindings=False):
    """A bordered list of rows, which draws only those in view. `benchmarks/widgets.py` shows why."""

    ALLOW_SELECT = False
    TITLE: ClassVar[str] = ""
    BINDINGS: ClassVar[list[BindingType]] = [*keys.MOVING]
    _note = ""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._painted: dict[int, Line] = {}
        self._ground, self._room, self._width = Style(), 0, 0

    @property
    def room(self) -> int:
        return self.scrollable_content_region.width

    def line(self, y: int, room: int) -> Line:
        """The line at a row of the window."""
        raise NotImplementedError

    def repaint(self) -> None:
        """Redraw the rows that have changed. Drawing is most of the time that a key takes."""
        room = self.room
        changed = [y for y in range(self.size.height) if self._painted.get(y) != self.line(y, room)]
        if changed:
            self.refresh(*(Region(0, y, room, 1) for y in changed))

    def render_lines(self, crop: Region) -> list[Strip]:
        self._ground, self._room, self._width = self.rich_style, self.room, self.size.width
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        self._painted[y] = line = self.line(y, self._room)
        roles, ground = cast(ThemedApp, self.app).roles, self._ground
        segments = [Segment(flat(text), ground + roles[role]) for text, role in line if text]
        return Strip(segments).adjust_cell_length(self._width, ground)

    def set_note(self, note: str) -> None:
        if note != self._note:
            self._note = note
            self.border_subtitle = Content(flat(note)) if note else None

    def set_length(self, rows: int) -> None:
        if (rows > self.size.height) != self.show_vertical_scrollbar or not self.size:
            self.virtual_size = Size(0, rows)
        else:
            # Only a scrollbar that comes or goes needs the screen laid out again.
            self.set_reactive(Widget.virtual_size, Size(0, rows))
            if self.show_vertical_scrollbar:
                self.vertical_scrollbar.window_virtual_size = rows
        self.scroll_y = min(self.scroll_y, self.max_scroll_y)

    def action_move(self, rows: int) -> None:
        self.scroll_to(y=self.scroll_y + rows, animate=False)

    def action_page(self, pages: int) -> None:
        self.action_move(pages * max(1, self.size.height - 2))


class Page(Pane):
    """Text that wraps with a hanging indent, which Textual's own widgets lack."""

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
        self.repaint()

    def hang(self, line: Line) -> int:
        """How far to indent what is wrapped."""
        return self.HANG

    def line(self, y: int, room: int) -> Line:
        y += self.scroll_offset.y
        return self._rows[y] if y < len(self._rows) else []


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
        self.repaint()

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
            self.repaint()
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

    def line(self, y: int, room: int) -> Line:
        if not self.length:
            return [(f" {self.when_empty()}", "muted")] if y == 0 else []
        if y < self.HEADING:
            return [(" ", ""), *self.heading(room - 1)]
        index = y - self.HEADING + self.scroll_offset.y
        if index >= self.length:
            return []
        line = self.row(index, room - 1)
        if index != self.cursor:
            return [(" ", ""), *line]
        mark, fill = ("main", "cursor") if self.has_focus else ("muted", "resting-cursor")
        return styled(fit([("▌", mark), *line], room), fill)

    def _in_view(self) -> bool:
        return 0 <= self.cursor - self.scroll_offset.y < max(1, self.size.height - self.HEADING)
