"""The line on which tactics and searches are typed."""

from collections.abc import Callable
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.widgets import Input, Label

from prover3d.app.tui.abbreviations import ABBREVIATIONS, completions, finish, typed
from prover3d.app.tui.lines import Line, flat
from prover3d.app.tui.widgets import Bar


class LeanInput(Input):
    """An input with backslash abbreviations. `⏎` stands for a line break."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("tab", "complete", "Complete")]

    def __init__(self, placeholder: str = "") -> None:
        super().__init__(placeholder=placeholder, select_on_focus=False)
        self.cursor_blink = False

    @property
    def before_cursor(self) -> str:
        return self.value[: self.cursor_position]

    def set_text(self, text: str) -> None:
        self.value = flat(text)
        self.cursor_position = len(self.value)

    def insert_text_at_cursor(self, text: str) -> None:
        self.replace(typed(self.before_cursor, text), 0, self.cursor_position)

    async def on_key(self, event: events.Key) -> None:
        # Left to itself, a bound key such as enter acts only after the letters that were typed behind it.
        active = None if event.is_printable else self.screen.active_bindings.get(event.key)
        if active and active.node is self:
            event.prevent_default().stop()
            await self.app.run_action(active.binding.action, active.node)

    def _on_paste(self, event: events.Paste) -> None:
        # Input itself would keep only the first line.
        self.replace(flat("\n".join(event.text.strip().splitlines())), *self.selection)
        event.prevent_default().stop()

    def action_complete(self) -> None:
        self.replace(finish(self.before_cursor), 0, self.cursor_position)

    async def action_submit(self) -> None:
        self.action_complete()
        await super().action_submit()
        self.clear()


class Prompt(Vertical):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "recall(-1)", "History", key_display="↑ ↓", priority=True),
        Binding("down", "recall(1)", show=False, priority=True),
        Binding("escape", "screen.back", "Leave", priority=True),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.input = LeanInput()
        self.purpose = ""
        self._label = Label(markup=False)
        self._hints = Bar()
        self._remark: Line = []
        self._histories: dict[str, list[str]] = {}
        self._place = 0
        self._draft = ""
        self._submit: Callable[[str], None] = lambda text: None

    def compose(self) -> ComposeResult:
        yield self._label
        yield self.input
        yield self._hints

    def open(self, purpose: str, submit: Callable[[str], None], remark: str, text: str = "") -> None:
        self.purpose, self._submit = purpose, submit
        self._place = len(self._histories.setdefault(purpose, []))
        self._label.update(f" {purpose}> ")
        self.input.set_text(text)
        self.say([(remark, "muted")])
        self.display = True
        self.screen.set_focus(self.input, scroll_visible=False)

    def say(self, remark: Line) -> None:
        self._remark = remark
        self.on_input_changed()

    def on_input_changed(self) -> None:
        names = completions(self.input.before_cursor)[:24]
        hints = [
            span
            for name in names
            for span in ((f"\\{name} ", "muted"), (f"{ABBREVIATIONS[name]}   ", "bold"))
        ]
        self._hints.set_lines([(" ", ""), *(hints or self._remark)])

    def on_input_submitted(self, event: Input.Submitted) -> None:
        history = self._histories[self.purpose]
        text = event.value.replace("⏎", "\n").strip()
        if text and history[-1:] != [text]:
            history.append(text)
        self._place = len(history)
        self._submit(text)

    def action_recall(self, by: int) -> None:
        history = self._histories[self.purpose]
        if self._place == len(history):
            self._draft = self.input.value
        self._place = max(0, min(self._place + by, len(history)))
        self.input.set_text([*history, self._draft][self._place])
