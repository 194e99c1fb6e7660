"""What the user can ask of a live engine."""

from pathlib import Path
from typing import ClassVar

from msgspec.structs import replace
from textual.binding import BindingType
from textual.message import Message

from prover3d.app.tui import keys, layout
from prover3d.app.tui.editor import edit
from prover3d.app.tui.engine_screen import EngineScreen, standing
from prover3d.app.tui.listings import hole_table
from prover3d.app.tui.picker import Picker
from prover3d.core.errors import Prover3DError
from prover3d.core.lean.types import Hole
from prover3d.sessions.engine import protocol
from prover3d.sessions.records import saved


class LiveScreen(EngineScreen):
    BINDINGS: ClassVar[list[BindingType]] = [
        *keys.SEARCH,
        *keys.BY_HAND,
        *keys.FILE,
        *keys.TUNING,
        *EngineScreen.SHARED,
    ]
    HELP_GROUPS = keys.LIVE_HELP
    FIRST_PANE = layout.CANDIDATES

    class AttemptsWanted(Message):
        pass

    def action_search(self) -> None:
        if not (self.ready or self.no_attempt):
            self.search_when_ready = not self.search_when_ready
            will = "will" if self.search_when_ready else "will not"
            return self.tell(f"Lean is still loading. The search {will} start when it is ready.")
        if self.searching:
            self._send(protocol.Pause())
        else:
            self._search(protocol.StartSearch())
        self.searching = self.ready and not self.searching

    def action_search_here(self) -> None:
        self._search(protocol.StartSearch(self._node))
        self.searching = self.ready

    def action_step(self) -> None:
        self._search(protocol.TakeStep())
        self.searching = False

    def _search(self, command: protocol.StartSearch | protocol.TakeStep) -> None:
        self.app.clear_notifications()
        self._send(command)
        self.follow()
        if isinstance(command, protocol.StartSearch) and not self.panes.zoomed:
            self.panes.go_to(layout.TREE)

    def action_cancel(self) -> None:
        self.searching = self.search_when_ready = False
        self._typed.clear()
        self.engine.send(protocol.Cancel())

    def action_more_time(self) -> None:
        self._send(protocol.Extend())

    def action_run_picked(self) -> None:
        self.panes.tree_pane.stop_following()
        self._send(protocol.RunPicked(self._node))

    def action_draw(self) -> None:
        self.panes.tree_pane.stop_following()
        self.panes.candidates.held = False
        self._send(protocol.DrawCandidates(self._node))

    def action_type(self, text: str = "") -> None:
        self.panes.tree_pane.stop_following()
        remark = "Enter runs it at the goal above.  \\to gives →, \\< gives ⟨, tab completes."
        self.prompt.open("tactic", self.run_tactic, remark, text)

    def action_edit(self) -> None:
        selection = self.panes.selection
        if selection and selection.candidate is not None:
            self.action_type(selection.goal.candidates[selection.candidate].tactic)

    def run_tactic(self, text: str) -> None:
        if not text:
            return
        self.panes.tree_pane.stop_following()
        if not self._typed:
            self._send(protocol.RunTactic(self._node, text))
        if self.ready and (not self._typed or self.prompt.display):
            self._typed.append(text)

    def action_configure(self) -> None:
        if not self.panes.candidates.display:
            self.panes.go_to(layout.CANDIDATES)
        self.settings_bar.display = True
        self.set_focus(self.settings_bar, scroll_visible=False)

    def on_settings_bar_changed(self) -> None:
        if self.ready:
            self._send(protocol.Configure(self.settings_bar.settings, self._node))

    def action_write(self) -> None:
        selection = self.panes.selection
        if selection and all(script.strip() == "sorry" for script in selection.scripts):
            return self.tell("The script is empty. Take a step, or select a goal in the tree.")
        self.searching = False
        self._send(protocol.Review(selection.scripts if selection else ()))

    def action_holes(self) -> None:
        holes, here = self.loaded.holes, self.attempt.hole if self.attempt else None
        states = self._states | ({self.attempt.hole: standing(self.attempt)} if self.attempt else {})

        def choose(hole: Hole) -> None:
            self.app.pop_screen()
            if hole != here:
                self._move(protocol.Choose(hole))

        table = hole_table(holes, self.loaded.sources, states)
        title = f"Holes in {Path(self.opening.path).name}"
        self.app.push_screen(Picker(title, table, choose, holes.index(here) if here in holes else 0))

    def action_editor(self) -> None:
        if self.searching:
            self.action_search()
        try:
            edit(self.app, self.opening.path, self.attempt.hole.line if self.attempt else None)
        except Prover3DError as error:
            return self.tell(str(error), "error")
        self.action_reload()

    def action_reload(self) -> None:
        if self.engine.alive:
            return self._move(protocol.Reload())
        record = str(self.record) if self.record and self.record.exists() else self.opening.record
        self._restart(replace(self.opening, settings=self.settings_bar.settings, record=record))

    def action_keep(self) -> None:
        if self.record and self.record.exists():
            kept = saved.toggle_kept(self.record)
            self.tell(f"{'Kept for good' if kept else 'Left to pruning again'}: {self.record}")

    def action_attempts(self) -> None:
        self.post_message(self.AttemptsWanted())
