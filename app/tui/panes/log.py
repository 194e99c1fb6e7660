"""What has happened, apart from the search's own tactics."""

from msgspec.structs import asdict

from prover3d.app.text import count
from prover3d.app.tui import labels
from prover3d.app.tui.lines import Line, tactic
from prover3d.app.tui.selection import Selection
from prover3d.app.tui.widgets import Page
from prover3d.core.search import events
from prover3d.core.settings import Settings

_LONGEST = 200


class LogPane(Page):
    TITLE = "Log"
    HANG = 8
    STICKS_TO_END = True

    def __init__(self) -> None:
        super().__init__()
        self.messages: list[tuple[float, Line]] = []
        """What the explorer itself has told the user, by the attempt's clock."""

    def show(self, selection: Selection) -> None:
        entries = []
        settings = selection.attempt.started.settings
        for event in selection.attempt.milestones[-_LONGEST:]:
            entries.append((event.at, _describe(event, settings)))
            settings = event.settings if isinstance(event, events.Configured) else settings
        entries = sorted([*entries, *self.messages], key=lambda entry: entry[0])[-_LONGEST:]
        self.set_lines([(f"{at:6.1f}s ", "muted"), *line] for at, line in entries)


def _describe(event: events.Event, before: Settings) -> Line:
    match event:
        case events.Started(hole=hole):
            return [(f"{hole.file}:{hole.line}, Lean {event.lean_version}", "")]
        case events.Configured():
            changes = (f"{k} = {v}" for k, v in asdict(event.settings).items() if v != getattr(before, k))
            return [(f"set {', '.join(changes)}", "")]
        case events.Ran():
            return [(f"#{event.node} ", "muted"), *tactic(event.tactic), ("  ", ""), labels.outcome(event)]
        case events.Checked(verdict=verdict):
            role = "good" if verdict.status == "proved" else "warn"
            return [("Lean checked the script: ", ""), (verdict.status, role), (f" {verdict.reason}", "")]
        case events.Restarted():
            return [(f"Lean restarted in {labels.duration(event.seconds)}: {event.reason}", "warn")]
        case events.Finished(result=result):
            after = f" after {count(result.tactics_run, 'tactic')}"
            return [labels.status(result.status), (f"{after}: {result.reason}".removesuffix(": "), "")]
    return []
