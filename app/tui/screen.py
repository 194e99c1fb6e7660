"""What the live explorer and replay have in common: the panes, and moving about in them."""

import threading
from contextlib import suppress
from typing import ClassVar, Literal

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import Screen

from prover3d.app.text import visible
from prover3d.app.tui import keys, layout
from prover3d.app.tui.bars import Headline, Keys, Status
from prover3d.app.tui.dialogs import Help
from prover3d.app.tui.outline import goal_item, step_item
from prover3d.app.tui.pane_group import PaneGroup
from prover3d.app.tui.prompt import Prompt
from prover3d.app.tui.settings_bar import SettingsBar
from prover3d.app.tui.workers_bar import WorkersBar
from prover3d.core.settings import Settings
from prover3d.sessions.records.attempt import Attempt


class AttemptScreen(Screen[None], inherit_bindings=False):
    AUTO_FOCUS = ""
    HELP_GROUPS: ClassVar[keys.Groups]
    FIRST_PANE: ClassVar[int] = layout.TREE
    SHARED: ClassVar[list[BindingType]] = [
        *keys.VIEW,
        *keys.PANES,
        *keys.ANYWHERE,
        Binding("tab", "next_pane(1)", show=False, priority=True),
        Binding("shift+tab", "next_pane(-1)", show=False, priority=True),
        Binding("escape", "back", show=False, priority=True),
    ]

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.headline, self.panes, self.prompt = Headline(), PaneGroup(), Prompt()
        self.settings_bar, self.status = SettingsBar(settings), Status()
        self.workers_bar = WorkersBar(settings.workers)
        self._wanted = ""

    def compose(self) -> ComposeResult:
        yield from (
            self.headline,
            self.panes,
            self.prompt,
            self.settings_bar,
            self.workers_bar,
            self.status,
            Keys(),
        )

    @property
    def attempt(self) -> Attempt | None:
        return self.panes.tree_pane.attempt

    def show_bars(self) -> None:
        raise NotImplementedError

    def redraw(self) -> None:
        """Catch up with the attempt."""
        self.panes.tree_pane.update()
        self.panes.update()
        self.workers_bar.show(self.attempt)
        self.show_bars()

    def tell(self, text: str, severity: Literal["information", "warning", "error"] = "information") -> None:
        """Show a message for a moment, and keep it in the log."""
        self.app.clear_notifications()
        brief = "\n".join(visible(text)[:600].split("\n")[:10])
        self.notify(brief, severity=severity, markup=False, timeout=4 if severity == "information" else 10)
        role = {"information": "", "warning": "warn", "error": "bad"}[severity]
        at = self.attempt.clock if self.attempt else 0.0
        self.panes.log_pane.messages += [(at, [(line, role)]) for line in text.split("\n")]

    def on_mount(self) -> None:
        self.panes.go_to(self.FIRST_PANE)
        self.settings_bar.show(self.settings_bar.settings)
        self._fit_bars()

    def on_resize(self) -> None:
        self._fit_bars()
        self.call_after_refresh(self.show_bars)

    def _fit_bars(self) -> None:
        self.status.styles.height = 1 if self.app.size.width >= 170 else 2
        self.settings_bar.display = self.app.size.height >= 32 or self.focused is self.settings_bar

    def on_rows_moved(self) -> None:
        self.panes.detail.failure = None
        if self.panes.candidates.held:
            self.panes.tree_pane.stop_following()
        self.panes.update()

    def on_descendant_blur(self) -> None:
        if self.focused not in (None, self.prompt.input):
            self.prompt.display = False
            self._fit_bars()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        # Textual does not see that an input takes the slash.
        return action not in ("next_pane", "find") or self.focused is not self.prompt.input

    def action_pane(self, number: int) -> None:
        self.panes.go_to(number)

    def action_next_pane(self, by: int) -> None:
        self.panes.go_to((self.panes.current - 1 + by) % len(self.panes.by_number) + 1)

    def action_zoom(self) -> None:
        self.panes.zoomed = not self.panes.zoomed
        self.panes.place()
        self.panes.go_to(self.panes.current)

    def action_back(self) -> None:
        if self.focused in (self.prompt.input, self.settings_bar):
            self.prompt.display = False
            self.panes.go_to(self.panes.current)
        elif self.panes.zoomed:
            self.action_zoom()
        else:
            self.leave()

    def leave(self) -> None:
        """Escape, with nothing else to close."""
        self.app.clear_notifications()

    def action_up(self) -> None:
        if selection := self.panes.selection:
            at_goal = selection.step is None or selection.step.node != selection.goal.id
            parent = selection.attempt.parent(selection.goal) if at_goal else None
            self.panes.tree_pane.go_to(goal_item(parent or selection.goal))

    def action_run_candidate(self) -> None:
        selection = self.panes.selection
        if selection and selection.candidate is not None:
            step = selection.goal.results.get(selection.candidate)
            if step and step.children:
                self.panes.tree_pane.go_to(step_item(selection.attempt, step))
            else:
                self.run_tactic(selection.goal.candidates[selection.candidate].tactic)

    def run_tactic(self, text: str) -> None:
        raise NotImplementedError

    def follow(self) -> None:
        self.panes.tree_pane.following, self.panes.candidates.held = True, False

    def action_follow(self) -> None:
        if self.panes.tree_pane.following:
            self.panes.tree_pane.stop_following()
        else:
            self.follow()
        self.redraw()

    def action_failures(self) -> None:
        outline = self.panes.tree_pane.outline
        outline.show_failures = not outline.show_failures
        outline.folds = {key: open_ for key, open_ in outline.folds.items() if key[0] != "failures"}
        self.redraw()

    def action_compare(self) -> None:
        self.panes.goal.comparing = not self.panes.goal.comparing
        self.panes.update()

    def action_copy(self) -> None:
        if selection := self.panes.selection:
            proof = selection.attempt.checked_proof if selection.complete else None
            text = proof or "\n\n".join(selection.scripts)
            # Terminals take OSC 52, which crosses SSH, or else leave it to the desktop's own clipboard.
            self.app.copy_to_clipboard(text)
            if not self.app.is_headless:
                threading.Thread(target=_copy_on_desktop, args=(text,), daemon=True).start()
            self.tell("Copied the proof." if proof else "Copied the script so far.")

    def action_find(self) -> None:
        where = "the candidates" if self.panes.current == layout.CANDIDATES else "the tree"
        again = f"; enter alone finds “{self._wanted}” again" if self._wanted else ""
        self.prompt.open("find", self._find, f"Find in {where}{again}")

    def _find(self, text: str) -> None:
        self._wanted = text or self._wanted
        in_tree = self.panes.current != layout.CANDIDATES or self._wanted.startswith("#")
        pane = self.panes.tree_pane if in_tree else self.panes.candidates
        if self._wanted and pane.find(self._wanted):
            self.prompt.display = False
            self.panes.go_to(layout.TREE if in_tree else layout.CANDIDATES)
        else:
            self.prompt.say([(f"Nothing holds “{self._wanted}”.", "bad")])

    def action_help(self) -> None:
        self.app.push_screen(Help(self.HELP_GROUPS))


def _copy_on_desktop(text: str) -> None:
    import pyperclip

    with suppress(pyperclip.PyperclipException):
        pyperclip.copy(text)
