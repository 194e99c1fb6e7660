"""The explorer: its command palette, and which screen shows."""

import gc
import importlib
import threading
from collections.abc import Iterable, Mapping
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Any, ClassVar

from textual.app import SystemCommand
from textual.binding import Binding, BindingType
from textual.screen import Screen

from prover3d.app.text import visible
from prover3d.app.tui import keys
from prover3d.app.tui.listings import run_table, saved_table
from prover3d.app.tui.live import LiveScreen
from prover3d.app.tui.picker import Picker
from prover3d.app.tui.replay import ReplayScreen
from prover3d.app.tui.screen import AttemptScreen
from prover3d.app.tui.themed import ThemedApp
from prover3d.core.errors import LoadError, Prover3DError
from prover3d.sessions.engine.client import Engine
from prover3d.sessions.engine.protocol import Open
from prover3d.sessions.engine.resume import opening_to_go_on
from prover3d.sessions.records.replay import Replay
from prover3d.themes.palettes import THEMES

_WARM_UP_SECONDS = 1.0

Target = Open | Replay | Path | None
"""A Lean file, a record, the folder of a run, or None for the saved attempts."""


class Explorer(ThemedApp):
    TITLE = "prover3d"
    CSS = files("prover3d.themes").joinpath("explorer.tcss").read_text(encoding="utf-8")
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+p", "command_palette", "Commands", priority=True),
        Binding("ctrl+c", "quit", show=False),
    ]

    def __init__(
        self, target: Target, flags: Mapping[str, Any] | None = None, engine: Engine | None = None
    ) -> None:
        """`engine` is one that is already at work on `target`."""
        super().__init__()
        self.target, self.flags = target, flags or {}
        self._engine = engine
        self.live: LiveScreen | None = None

    def on_mount(self) -> None:
        match self.target:
            case Open():
                self.live = LiveScreen(self.target, self._engine)
                self.push_screen(self.live)
            case Replay():
                self.push_screen(ReplayScreen(self.target))
            case _:
                self.browse(self.target)
        self.set_timer(_WARM_UP_SECONDS, _warm_up)

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        groups = screen.HELP_GROUPS if isinstance(screen, AttemptScreen) else {}
        for title, bindings in groups.items():
            for binding in bindings if bindings not in (keys.MOVING, keys.TREE, keys.CANDIDATES) else ():
                key = self.get_key_display(binding.with_key(binding.key.partition(",")[0]))
                yield SystemCommand(
                    f"{title}: {binding.tooltip}", f"Key: {key}", partial(screen.run_action, binding.action)
                )
        for theme in THEMES:
            yield SystemCommand(
                f"Theme: {theme.name}", "It is remembered", partial(setattr, self, "theme", theme.name)
            )
        yield SystemCommand("Theme: others", "Choose among all themes", self.action_change_theme)

    async def action_quit(self) -> None:
        if self.live and self.live.writing and not self.live.quitting:
            self.live.quitting = True
            self.live.tell("Quitting once the file is written. Press q again to leave it unwritten.")
        else:
            self.exit()

    def browse(self, run: Path | None) -> None:
        table = run_table(run) if run else saved_table()
        self.push_screen(Picker(f"Run {run}" if run else "Saved attempts", table, self._replay))

    def _replay(self, record: Path | str) -> None:
        try:
            if isinstance(record, str):
                raise LoadError(record)
            self.push_screen(ReplayScreen(Replay(record)))
        except Prover3DError as error:
            self.notify(visible(str(error)), severity="error", markup=False)

    def on_live_screen_attempts_wanted(self) -> None:
        self.browse(None)

    def on_replay_screen_go_live(self, message: ReplayScreen.GoLive) -> None:
        """Replace every screen with a live one that goes on from a record."""
        try:
            opening = opening_to_go_on(message.screen.replay, self.flags)
        except Prover3DError as error:
            return message.screen.tell(str(error), "error")
        while len(self.screen_stack) > 1:
            self.pop_screen()
        self.live = LiveScreen(opening)
        self.push_screen(self.live)


def _warm_up() -> None:
    """Once Lean has had the cores to start, do what would otherwise delay a key."""

    def load() -> None:
        importlib.import_module("prover3d.app.tui.projection")
        gc.freeze()  # A full collection would walk every object of every imported module.
        gc.enable()

    threading.Thread(target=load, name="warm-up").start()
