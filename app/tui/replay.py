"""The screen that replays a record."""

from dataclasses import dataclass
from typing import ClassVar

from textual.binding import BindingType
from textual.message import Message

from prover3d.app.tui import keys
from prover3d.app.tui.bars import badge, ending
from prover3d.app.tui.outline import goal_item
from prover3d.app.tui.screen import AttemptScreen
from prover3d.sessions.records.replay import Replay

_SECONDS_A_STEP = 0.4


class ReplayScreen(AttemptScreen):
    BINDINGS: ClassVar[list[BindingType]] = [*keys.REPLAY, *AttemptScreen.SHARED]
    HELP_GROUPS = keys.REPLAY_HELP

    @dataclass
    class GoLive(Message):
        screen: "ReplayScreen"

    def __init__(self, replay: Replay) -> None:
        super().__init__(replay.attempt.settings)
        self.replay = replay
        self.playing = False
        self.settings_bar.can_focus = False
        self.panes.tree_pane.reset(replay.attempt)
        self.panes.candidates.absence = "The search had made no candidates here."

    def on_mount(self) -> None:
        self.set_interval(_SECONDS_A_STEP, self._play)
        self.redraw()

    def show_bars(self) -> None:
        replay, attempt = self.replay, self.replay.attempt
        state = [badge(f"{'PLAYING' if self.playing else 'REPLAY'} {replay.position}/{replay.last}", "main")]
        if end := ending(attempt):
            state.append(end)
        self.headline.show(attempt.hole.file, attempt, state)
        self.settings_bar.show(attempt.settings)
        self.status.show(attempt, f"recorded with Lean {attempt.started.lean_version}; nothing is running")

    def action_seek(self, steps: int) -> None:
        self.playing = False
        self._seek(steps)

    def action_play(self) -> None:
        self.playing = not self.playing
        self.follow()
        self._seek(1 if self.playing else 0)

    def action_go_live(self) -> None:
        self.replay.seek(self.replay.last)
        self.action_seek(0)
        self.post_message(self.GoLive(self))

    def run_tactic(self, text: str) -> None:
        self.tell("This is a replay. Press L to go on live.")

    def leave(self) -> None:
        if len(self.app.screen_stack) > 2:
            self.dismiss()

    def _play(self) -> None:
        if self.playing:
            self._seek(1)

    def _seek(self, steps: int) -> None:
        replay, tree = self.replay, self.panes.tree_pane
        replay.seek(0 if steps == 1 and replay.position == replay.last else replay.position + steps)
        self.playing &= replay.position < replay.last
        if replay.attempt is not tree.attempt:
            # Going back folds the events afresh. The cursor stays on its goal, if that exists yet.
            goal = replay.attempt.goals.get(tree.selected.goal.id) if tree.selected else None
            tree.attempt, tree.selected = replay.attempt, goal_item(goal) if goal else None
        self.redraw()
