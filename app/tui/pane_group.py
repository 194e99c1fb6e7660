"""The seven panes of an attempt, laid out and kept in step with the selection."""

from textual import events
from textual.app import ComposeResult
from textual.content import Content
from textual.style import Style
from textual.widget import Widget

from prover3d.app.tui import layout
from prover3d.app.tui.panes.candidates import CandidatesPane
from prover3d.app.tui.panes.detail import DetailPane
from prover3d.app.tui.panes.goal import GoalPane
from prover3d.app.tui.panes.log import LogPane
from prover3d.app.tui.panes.map import MapPane
from prover3d.app.tui.panes.script import ScriptPane
from prover3d.app.tui.panes.tree import TreePane
from prover3d.app.tui.selection import Selection
from prover3d.app.tui.widgets import Pane


class PaneGroup(Widget):
    def __init__(self) -> None:
        super().__init__(id="panes")
        self.tree_pane, self.goal, self.candidates = TreePane(), GoalPane(), CandidatesPane()
        self.script, self.detail, self.map, self.log_pane = ScriptPane(), DetailPane(), MapPane(), LogPane()
        self.by_number: dict[int, Pane] = {
            layout.TREE: self.tree_pane,
            layout.GOAL: self.goal,
            layout.CANDIDATES: self.candidates,
            layout.SCRIPT: self.script,
            layout.DETAIL: self.detail,
            layout.MAP: self.map,
            layout.LOG: self.log_pane,
        }
        self.zoomed = False
        self._recent = list(self.by_number)
        """Of the panes that share a region, the first here shows."""

    def compose(self) -> ComposeResult:
        yield from self.by_number.values()

    @property
    def current(self) -> int:
        return self._recent[0]

    @property
    def selection(self) -> Selection | None:
        attempt, item = self.tree_pane.attempt, self.tree_pane.selected
        self.candidates.show_goal(attempt, item.goal if item else None)
        return (
            Selection(attempt, item.goal, item.step, self.candidates.candidate) if attempt and item else None
        )

    def update(self) -> None:
        """Redraw the panes that depend on the selection."""
        selection = self.selection
        for pane in (self.goal, self.script, self.detail, self.map, self.log_pane):
            if selection and pane.display:
                pane.show(selection)
            elif not selection and pane is not self.goal:
                pane.clear()

    def go_to(self, number: int) -> None:
        self._recent.sort(key=lambda other: other != number)
        if number in (layout.TREE, layout.CANDIDATES):
            self.detail.of_step = number == layout.TREE
        if not self.by_number[number].display:
            self.place()
        self.screen.set_focus(self.by_number[number], scroll_visible=False)
        self.update()

    def place(self) -> None:
        area = self.size or self.app.size
        regions = {tuple(self.by_number): area.region} if self.zoomed else layout.arrange(self.app.size, area)
        for tabs, region in regions.items():
            shown = min(tabs, key=self._recent.index)
            for number in tabs:
                self.by_number[number].display = number == shown
            pane = self.by_number[shown]
            pane.styles.offset = region.offset
            pane.styles.width, pane.styles.height = region.size
            pane.border_title = Content(" │ ").join(self._tab(number, number == shown) for number in tabs)

    def on_mount(self) -> None:
        self.place()

    def on_resize(self) -> None:
        focused = self.screen.focused
        self.place()
        if isinstance(focused, Pane):
            self.go_to(self.current)
        self.update()

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        """A click moves the focus too."""
        for number, pane in self.by_number.items():
            if pane is self.screen.focused and number != self.current:
                self.go_to(number)

    def _tab(self, number: int, shown: bool) -> Content:
        tab = Content.styled(
            f"{number} {self.by_number[number].TITLE}", "bold" if shown else "$foreground-muted"
        )
        return tab if shown else tab.stylize(Style.from_meta({"@click": f"screen.pane({number})"}))
