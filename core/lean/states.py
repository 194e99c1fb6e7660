"""The states at one hole. When Lean dies, it is started again and they are rebuilt from their paths."""

import hashlib
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

import msgspec

from prover3d.core.lean.host import SourceFile, WorkerHost
from prover3d.core.lean.protocol import Entered, EnterHole, Request, RunRow, RunTactics, View
from prover3d.core.lean.types import Outcome, Restart, State
from prover3d.core.lean.worker import Worker, WorkerDied

T = TypeVar("T")

MAX_GOAL_CHARS = 200_000
REPLAY_LIMIT = 60.0
ROW = msgspec.json.Decoder(RunRow)


@dataclass(frozen=True)
class _Origin:
    parent: str
    tactic: str
    index: int


class States:
    def __init__(self, host: WorkerHost, file: SourceFile, span: tuple[int, int], *, hidden: bool) -> None:
        self.host, self.file = host, file
        self.restarts: list[Restart] = []
        self.whole = False
        """Whether a tactic's goals stay one state."""
        self._request = EnterHole(*span, hidden, host.settings.allow_axiom)
        self._handles: dict[str, int] = {}
        self._origins: dict[str, _Origin] = {}
        self.worker = host.load(file)
        self.entered = self._enter()
        self.roots = [_state(root.view) for root in self.entered.roots]

    def live(self) -> Worker:
        """The worker, standing at this hole."""
        if self.worker.closed or self.host.entered is not self:
            started, death = time.monotonic(), self.worker.closed and self.worker.death
            self.worker = self.host.load(self.file)
            self._enter()
            if death:
                self.restarts.append(Restart(death, time.monotonic() - started))
        return self.worker

    def ask(self, request: Request[T]) -> T:
        """Make a request that changes nothing. If Lean turns out to be dead, ask a new one."""
        with suppress(WorkerDied):
            return self.live().ask(request)
        return self.live().ask(request)

    def handle(self, state: State) -> int | None:
        """The live worker's number for a state. After a restart, that takes a replay of the path to it."""
        for _ in range(2):
            self.live()
            path, ancestor = [], state.key
            while ancestor not in self._handles and ancestor in self._origins:
                path.append(ancestor)
                ancestor = self._origins[ancestor].parent
            started = time.monotonic()
            with suppress(WorkerDied):
                for lost in reversed(path):
                    self._replay(lost)
            if path and self.restarts:
                last = self.restarts[-1]
                self.restarts[-1] = Restart(last.reason, last.seconds + time.monotonic() - started)
            if not self.worker.closed:
                return self._handles.get(state.key)
        return None

    def outcome(self, state: State, row: RunRow, worker: Worker) -> Outcome:
        """Take in what a tactic did on `worker`, which may have died since."""
        seconds = row.nanoseconds / 1e9
        if any(len(view.text) > MAX_GOAL_CHARS for view in row.states):
            return Outcome(
                row.tactic,
                "refused",
                seconds,
                message=f"Its goal is over the limit of {MAX_GOAL_CHARS} characters.",
            )
        states = tuple(map(_state, row.states))
        for index, (child, view) in enumerate(zip(states, row.states, strict=True)):
            if worker is self.worker:
                self._handles.setdefault(child.key, view.handle)
            if child not in self.roots:
                self._origins.setdefault(child.key, _Origin(state.key, row.tactic, index))
        if state in states:
            return Outcome(row.tactic, "unchanged", seconds, message="The goal is still there.")
        message = (
            "It ran out of time. --tactic-time raises the limit." if row.status == "timeout" else row.message
        )
        return Outcome(
            row.tactic, row.status, seconds, states, message.strip()[:4000], row.rests_on, row.recursive
        )

    def _replay(self, key: str) -> None:
        origin, main = self._origins[key], self.worker.main
        if origin.parent in self._handles:
            parent = self._handles[origin.parent]
            request = RunTactics(parent, (origin.tactic,), main.next_job, 0, trusted=True, whole=self.whole)
            self.worker.send(main, request, lambda: REPLAY_LIMIT)
            states = ROW.decode(self.worker.receive(main).part).states
            self.worker.receive(main)
            if origin.index < len(states):
                self._handles[key] = states[origin.index].handle

    def _enter(self) -> Entered:
        entered = self.worker.ask(self._request)
        self._handles = {_state(root.view).key: root.view.handle for root in entered.roots}
        self.host.entered = self
        return entered


def _state(view: View) -> State:
    key = hashlib.blake2b(f"{view.digest}\n{view.text}".encode(), digest_size=12).hexdigest()
    return State(key, view.text, view.goals)
