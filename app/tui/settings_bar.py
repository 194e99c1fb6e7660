"""The filter's settings, in a row that changes them."""

from collections.abc import Sequence
from typing import Any, ClassVar, get_args

from msgspec.structs import replace
from textual import events
from textual.binding import BindingType
from textual.message import Message

from prover3d.app.tui import keys
from prover3d.app.tui.lines import Line, width
from prover3d.app.tui.widgets import Bar
from prover3d.core.settings import FilterName, Settings

_WEIGHTS = (0.0, 0.05, 0.1, 0.25, 0.5, 1.0, 2.0, 4.0)
# setting: (label, the values that the keys go through)
_SETTINGS: dict[str, tuple[str, Sequence[Any]]] = {
    "filter": ("filter", get_args(FilterName)),
    "k": ("K", (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 128)),
    "theta": ("θ", (0.1, 0.25, 0.5, 0.75, 1.0, 1.5, 2.0, 3.0, 4.0, 8.0, 16.0)),
    "lambda_success": ("λ success", _WEIGHTS),
    "lambda_time": ("λ time", _WEIGHTS),
}


class SettingsBar(Bar, can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = [*keys.SETTINGS_BAR]

    class Changed(Message):
        pass

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.settings = settings
        self._chosen = 0
        self._edges: list[int] = []

    def show(self, settings: Settings) -> None:
        self.settings = settings
        line: Line = []
        self._edges = []
        for place, (name, (label, _)) in enumerate(_SETTINGS.items()):
            value = getattr(settings, name)
            text = f" {value} " if isinstance(value, str) else f" {value:g} "
            chosen = self.screen.focused is self and place == self._chosen
            line += [
                (f" {label}", "muted"),
                (f"▴{text.strip()}▾", "main-badge") if chosen else (text, "bold"),
            ]
            line.append((" ", ""))
            self._edges.append(width(line))
        paper = "paper preset, " if settings.paper else ""
        self.set_lines([*line, (f" {paper}{settings.n} from {', '.join(settings.generator)}", "muted")])

    def action_choose(self, by: int) -> None:
        self._chosen = (self._chosen + by) % len(_SETTINGS)
        self.show(self.settings)

    def action_change(self, by: int) -> None:
        name, (_, values) = list(_SETTINGS.items())[self._chosen]
        now = getattr(self.settings, name)
        if name == "filter":
            value = values[(values.index(now) - by) % len(values)]
        else:
            value = next((other for other in values[::by] if (other - now) * by > 0), now)
        if value != now:
            self.show(replace(self.settings, **{name: value}))
            self.post_message(self.Changed())

    def on_click(self, event: events.Click) -> None:
        self._chosen = next((place for place, edge in enumerate(self._edges) if event.x < edge), self._chosen)
        self.show(self.settings)

    def on_focus(self) -> None:
        self.show(self.settings)

    def on_blur(self) -> None:
        self.show(self.settings)
