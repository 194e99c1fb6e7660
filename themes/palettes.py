"""The explorer's own themes. Every text colour has a contrast of 4.5 or more; in high-contrast, 7."""

from textual.theme import Theme


def _theme(
    name: str, *, dark: bool, back: str, bar: str, text: str, muted: str, line: str, **hues: str
) -> Theme:
    return Theme(
        name=name,
        dark=dark,
        background=back,
        surface=back,
        panel=bar,
        foreground=text,
        variables={f"text-{role}": colour for role, colour in hues.items()}
        | {"foreground-muted": muted, "border-blurred": line, "border": hues["primary"]},
        primary=hues["primary"],
        secondary=hues["secondary"],
        accent=hues["accent"],
        success=hues["success"],
        warning=hues["warning"],
        error=hues["error"],
    )


DARK = _theme(
    "dark",
    dark=True,
    back="#14171f",
    bar="#212633",
    text="#dde2ee",
    muted="#939cb3",
    line="#3f475c",
    primary="#7db3ff",
    secondary="#6fd6d0",
    accent="#cfa6ff",
    success="#85d98f",
    warning="#f0c36d",
    error="#ff8f8f",
)
LIGHT = _theme(
    "light",
    dark=False,
    back="#fcfbf8",
    bar="#ebe9e2",
    text="#22262f",
    muted="#5b6272",
    line="#b9bcc4",
    primary="#1656b8",
    secondary="#0a6a70",
    accent="#7a35b5",
    success="#19692c",
    warning="#845400",
    error="#b3232b",
)
HIGH_CONTRAST = _theme(
    "high-contrast",
    dark=True,
    back="#000000",
    bar="#1c1c1c",
    text="#ffffff",
    muted="#d4d4d4",
    line="#bdbdbd",
    primary="#ffff00",
    secondary="#5cffff",
    accent="#ffb3ff",
    success="#5cff7a",
    warning="#ffc95c",
    error="#ffa3a3",
)

THEMES = (DARK, LIGHT, HIGH_CONTRAST)
