"""A screen with the engine behind it: sending commands, and showing what is reported."""

import time
from collections import deque
from pathlib import Path

from prover3d.app.text import count
from prover3d.app.tui import labels
from prover3d.app.tui.bars import badge, ending
from prover3d.app.tui.dialogs import Confirmation
from prover3d.app.tui.lines import Line, Span, tactic
from prover3d.app.tui.outline import goal_item, step_item
from prover3d.app.tui.screen import AttemptScreen
from prover3d.core.lean.types import Hole
from prover3d.core.search.events import Finished, Ran, Restarted, Started
from prover3d.sessions.engine import protocol
from prover3d.sessions.engine.client import Engine
from prover3d.sessions.engine.protocol import Open, Report
from prover3d.sessions.records.attempt import Attempt, GoalView, succeeded

_POLL_SECONDS = 0.03
_SEARCH_FRAME_SECONDS = 0.2


class EngineScreen(AttemptScreen):
    def __init__(self, opening: Open, engine: Engine | None = None) -> None:
        """`engine` is one that is already at work on `opening`."""
        super().__init__(opening.settings)
        self.opening = opening
        self.engine = engine or Engine(opening)
        self.loaded = protocol.Loaded((), ())
        self.record: Path | None = None
        self.worked_on: Path | None = None
        """The latest record that has a step of its own. The others are not kept."""
        self.no_attempt: protocol.NoAttempt | None = None
        self.ready = False
        """Whether the attempt on the screen is the one that the engine stands at."""
        self.searching = False
        """What the user last asked for, until the engine has caught up."""
        self.search_when_ready = False
        self.writing = self.quitting = False
        self._states: dict[Hole, Span] = {}
        self._typed: deque[str] = deque()
        """Tactics given by hand. The first is with Lean; the others wait for their goals."""
        self._offered: GoalView | None = None
        self._stale = False
        self._drawn_at = self._loading_since = time.monotonic()

    def on_mount(self) -> None:
        self.panes.goal.tell([("Starting Lean…", "muted")])
        self.set_interval(_POLL_SECONDS, self._poll)

    def on_unmount(self) -> None:
        self.engine.close()

    @property
    def idle(self) -> bool:
        """Whether the engine has nothing to do, and the screen shows all that it did."""
        engine = self.engine
        return engine.activity.state == "idle" and not (engine.pending or self._stale)

    def _restart(self, opening: Open) -> None:
        self.engine.close()
        self.engine = Engine(opening)
        self._await_goals()

    def _move(self, command: protocol.Choose | protocol.Reload | protocol.Write) -> None:
        """Send a command after which the goals may have other ids."""
        self._await_goals()
        self.writing = isinstance(command, protocol.Write)
        self.engine.send(command)

    def _await_goals(self) -> None:
        self.ready = self.searching = self.writing = False
        self._typed.clear()
        self._loading_since = time.monotonic()

    def _send(self, command: protocol.Command) -> None:
        if self.ready:
            self.engine.send(command)
            self._stale = True
        else:
            self.tell("There is no goal. Press o or ctrl+r." if self.no_attempt else "Lean is still loading.")

    @property
    def _node(self) -> int:
        selection = self.panes.selection
        return selection.goal.id if selection else 0

    def _poll(self) -> None:
        for report in self.engine.poll():
            self._take(report)
        activity, now = self.engine.activity, time.monotonic()
        if not self.engine.pending:
            self.searching = activity.state == "searching"
            self.writing = self.quitting = False
            self._typed.clear()
            self._offer_candidates()
        due = now - self._drawn_at >= _SEARCH_FRAME_SECONDS
        if due if activity.state == "loading" else self._stale and (due or activity.state != "searching"):
            self._stale, self._drawn_at = False, now
            self.redraw()

    def _take(self, report: Report) -> None:
        self._stale |= not isinstance(report, protocol.Usage)
        match report:
            case protocol.Usage():
                self.status.measure(report)
                self.status.show(self.attempt)
            case protocol.Activity():
                if self.attempt and report.state == "idle":
                    self.attempt.busy.clear()
                if report.state == "loading" and self.attempt is None:
                    self.panes.goal.tell([(report.stage, "muted")])
            case protocol.Loaded():
                self._begin(None)
                self.loaded, self._states = report, {}
            case Started():
                self._begin(Attempt(report))
            case protocol.Entered():
                self.record, self.ready = Path(report.record), True
                if self.attempt and self.panes.tree_pane.following:
                    self._return_to_work(self.attempt)
                if self.search_when_ready:
                    self.search_when_ready = False
                    self.call_later(self.run_action, "search")
            case protocol.Written():
                self.writing = False
                self.tell(f"Wrote {report.hole.theorem or 'the proof'} to {Path(self.opening.path).name}.")
                if self.quitting:
                    self.app.exit()
            case protocol.Reviewed():
                self._confirm(report)
            case protocol.Notice():
                self.tell(report.text, report.severity)
            case protocol.NoAttempt():
                self._show_no_attempt(report)
            case _ if self.attempt:
                self.attempt.apply(report)
                if self.ready and isinstance(report, Ran | Finished | Restarted):
                    self._react(self.attempt, report)

    def _begin(self, attempt: Attempt | None) -> None:
        if self.attempt and self.attempt.tactics:
            self._states[self.attempt.hole] = standing(self.attempt)
        self.no_attempt = self.panes.script.reviewed = None
        self.ready = False
        self.panes.log_pane.messages.clear()
        self.panes.tree_pane.reset(attempt)
        if attempt:
            self.settings_bar.show(attempt.settings)

    def _return_to_work(self, attempt: Attempt) -> None:
        """In a restored attempt, go where the last step by hand had led."""
        attempt.active = None
        steps = [event for event in attempt.milestones if isinstance(event, Ran) and succeeded(event)]
        if steps and not attempt.proved and (goal := attempt.next_goal(steps[-1])):
            self.panes.tree_pane.go_to(goal_item(goal))

    def _show_no_attempt(self, report: protocol.NoAttempt) -> None:
        self._begin(None)
        self.no_attempt, self.search_when_ready = report, False
        lines: list[Line] = [
            [(line, "bad" if report.failed else "good")] for line in report.reason.split("\n")
        ]
        self.panes.goal.tell(
            *lines, [], [("o lists the holes, E edits the file, ctrl+r reloads, q quits.", "muted")]
        )

    def _react(self, attempt: Attempt, event: Ran | Finished | Restarted) -> None:
        self.worked_on = self.record
        match event:
            case Ran() if event.by_hand and self._typed:
                self._after_hand_step(attempt, event)
            case Restarted():
                self.tell(f"Lean was restarted, and every goal is still usable: {event.reason}", "warning")
            case Finished(result=result) if result.status == "proved":
                if self.prompt.display and self.prompt.purpose == "tactic":
                    self.action_back()
                self.tell("Proved, and checked by Lean. Press w to write it.")
            case Finished(result=result):
                self.tell(f"No proof yet: {result.reason}", "warning")

    def _after_hand_step(self, attempt: Attempt, step: Ran) -> None:
        self._typed.popleft()
        message = " ".join(step.message.split())
        self.prompt.say([*tactic(step.tactic), ("  ", ""), labels.outcome(step), (f"  {message}", "")])
        self.panes.detail.failure = None if succeeded(step) else step
        if succeeded(step):
            goal = attempt.next_goal(step)
            self.panes.tree_pane.go_to(goal_item(goal) if goal else step_item(attempt, step))
        if self._typed and succeeded(step) and attempt.next_goal(step):
            self._send(protocol.RunTactic(self._node, self._typed[0]))
        else:
            self._typed.clear()

    def _offer_candidates(self) -> None:
        """Have candidates made for the goal in view, if the search has not been there."""
        item = self.panes.tree_pane.selected
        passing = self.searching and self.panes.tree_pane.following
        if self.ready and item and not item.goal.draws and not passing and item.goal is not self._offered:
            self._offered = item.goal
            self._send(protocol.DrawCandidates(item.goal.id))

    def _confirm(self, review: protocol.Reviewed) -> None:
        self.panes.script.reviewed = review
        if review.verdict.status == "rejected":
            return self.tell(f"Lean rejects the script: {review.verdict.reason}", "error")

        def answered(write: bool | None) -> None:
            if write:
                self._move(protocol.Write(review.verdict.proof))

        self.app.clear_notifications()
        self.app.push_screen(Confirmation(Path(self.opening.path).name, review), answered)

    def redraw(self) -> None:
        item = self.panes.tree_pane.selected
        waiting = self.attempt and not (item and item.goal.draws)
        self.panes.candidates.absence = (
            "Generating…" if waiting else "No candidate. Press t to type a tactic."
        )
        if self.attempt is None:
            self.panes.candidates.absence = ""
        super().redraw()

    def show_bars(self) -> None:
        attempt, holes = self.attempt, self.loaded.holes
        place = (
            f"hole {holes.index(attempt.hole) + 1}/{len(holes)}" if attempt and attempt.hole in holes else ""
        )
        self.headline.show(self.opening.path, attempt, self._state(), place)
        self.status.show(attempt)

    def _state(self) -> Line:
        activity = self.engine.activity
        if activity.state == "loading":
            waited = time.monotonic() - self._loading_since
            return [(f"{activity.stage[:40]} {waited:.1f}s ", "muted"), badge("LOADING", "warn")]
        if activity.state == "searching":
            under = "" if activity.under is None else f" UNDER #{activity.under}"
            return [badge(f"SEARCHING{under}" if self.searching else "PAUSING", "warn")]
        if activity.state == "working":
            return [badge(activity.stage.upper(), "warn")]
        if self.attempt is None:
            return [
                badge("STOPPED", "bad")
                if self.no_attempt and self.no_attempt.failed
                else badge("DONE", "good")
            ]
        return [ending(self.attempt) or badge("PAUSED" if self.attempt.tactics else "READY", "main")]


def standing(attempt: Attempt) -> Span:
    """How far an attempt has come, for the list of holes."""
    if attempt.verdict and attempt.checked_proof is not None:
        sign, role = labels.status(attempt.verdict.status)
        return f"{sign}, not written", role
    return f"○ {count(attempt.tactics, 'tactic')} run", "main"
