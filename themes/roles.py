"""What each role of a piece of text looks like, under any Textual theme."""

from collections.abc import Mapping

from rich.style import Style
from textual.color import Color

_HUES = {
    "good": "text-success",
    "bad": "text-error",
    "warn": "text-warning",
    "main": "text-primary",
    "keyword": "text-accent",
    "symbol": "text-primary",
    "literal": "text-secondary",
    "name": "text-warning",
    "muted": "foreground-muted",
    "line": "border-blurred",
}


class Roles(dict[str, Style]):
    """Styles by role. A key may name several, with spaces between; the later ones win."""

    def __init__(self, variables: Mapping[str, str]) -> None:
        back = Color.parse(variables["background"])
        hues = {role: back + Color.parse(variables[name]) for role, name in _HUES.items()}

        def wash(role: str, strength: float) -> Style:
            return Style(bgcolor=back.blend(hues[role], strength).rich_color)

        super().__init__({role: Style(color=hue.rich_color) for role, hue in hues.items()})
        for role in ("good", "bad", "warn", "main", "muted"):
            self[f"{role}-badge"] = Style(color=back.rich_color, bgcolor=hues[role].rich_color, bold=True)
        self["bold"] = Style(bold=True)
        self["cursor"] = wash("main", 0.22)
        self["resting-cursor"] = wash("muted", 0.14)
        self["added"] = wash("good", 0.2)
        self["removed"] = wash("bad", 0.18)

    def __missing__(self, key: str) -> Style:
        first, _, rest = key.strip().partition(" ")
        if first and first not in self:
            raise KeyError(first)
        self[key] = self[first] + self[rest] if first else Style()
        return self[key]
