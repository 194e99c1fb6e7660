"""The signs and phrases that several panes share. Each state has a sign, so colour never stands alone."""

from prover3d.app.tui.lines import Span
from prover3d.core.search.events import Ran

SIGNS: dict[str, Span] = {
    "open": ("○", "main"),
    "running": ("●", "warn"),
    "proved": ("✓", "good"),
    "conditional": ("◐", "warn"),
    "failed": ("✗", "bad"),
    "error": ("!", "bad"),
    "merged": ("↪", "muted"),
}
_FAILURES = {"unchanged": "no change", "timeout": "time-out"}


def duration(seconds: float) -> str:
    if seconds < 0.00095:
        return f"{seconds * 1000:.1f}ms"
    return f"{seconds * 1000:.0f}ms" if seconds < 0.9995 else f"{seconds:.1f}s"


def clock(seconds: float) -> str:
    if seconds < 60:
        return f"{seconds:.1f}s"
    return f"{int(seconds) // 60}:{int(seconds) % 60:02}"


def status(name: str) -> Span:
    sign, role = SIGNS[name]
    return f"{sign} {name}", role


def outcome(step: Ran) -> Span:
    """What a tactic did, in at most 11 cells."""
    if step.status == "solved":
        return ("◐ solved", "warn") if step.rests_on else ("✓ solved", "good")
    if step.status == "progress":
        children = step.children
        return f"→ #{children[0]}" if len(children) == 1 else f"→ {len(children)} goals", "main"
    return f"✗ {_FAILURES.get(step.status, step.status)}", "bad"
