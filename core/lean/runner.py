"""Our worker at one hole. When Lean dies, it is started again and states are rebuilt from their paths."""

from __future__ import annotations

import hashlib
import math
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

from prover3d.core.errors import LoadError
from prover3d.core.lean.layout import layouts
from prover3d.core.lean.protocol import CheckRow, Entered, RunRow, Shape, View
from prover3d.core.lean.types import Hole, Outcome, Restart, State, Status, Verdict
from prover3d.core.lean.verdict import judge
from prover3d.core.lean.worker import Worker, WorkerDied, WorkerOverran

if TYPE_CHECKING:
    from prover3d.core.lean.document import LeanFile

T = TypeVar("T")

MAX_TACTIC_CHARS = 20_000
MAX_GOAL_CHARS = 200_000
_HEARTBEATS_A_SECOND = 25_000
"""Roughly what Lean gets through, in the thousands that `maxHeartbeats` counts."""
_REPLAY_LIMIT = 60.0


@dataclass(frozen=True)
class _Origin:
    parent: str
    tactic: str
    index: int


class LeanRunner:
    def __init__(self, file: LeanFile, hole: Hole) -> None:
        self.file = file
        self.hole = hole
        self.restarts: list[Restart] = []
        self._settings = file.lean.settings
        self._start, self._stop = file.positions.span(hole)
        self._handles: dict[str, int] = {}
        self._origins: dict[str, _Origin] = {}
        self._fatal: dict[tuple[str, str], Outcome] = {}
        self._death = "Lean was closed."
        self._whole = self._repeatable = self._excused = False
        self._worker = file.lean.load(file)
        self.entered = self._enter()
        # Lean gets over some errors, so the one to blame is the last before the hole.
        errors = [each for each in self.entered.diagnostics if each.is_error]
        errors.sort(key=lambda each: (each.offset > self._start, abs(each.offset - self._start)))
        cause = "".join(f" Line {file.positions.place(each.offset)[0]}: {each.text}" for each in errors[:1])
        if not self.entered.roots:
            raise LoadError(f"Lean does not reach this hole.{cause}")
        if any(root.broken for root in self.entered.roots):
            raise LoadError(f"The goal has an error in it. Mend that first.{cause}")
        if any(len(root.view.text) > MAX_GOAL_CHARS for root in self.entered.roots):
            raise LoadError(f"The goal is over the limit of {MAX_GOAL_CHARS} characters.")
        self.roots = [_state(root.view) for root in self.entered.roots]

    @property
    def untaken(self) -> tuple[str, ...]:
        return self.entered.roots[0].untaken

    def configure(self, *, whole: bool, repeatable: bool) -> None:
        """`whole` keeps a tactic's goals as one state. `repeatable` counts heartbeats for seconds."""
        self._whole, self._repeatable = whole, repeatable

    def run(
        self,
        state: State,
        tactics: Sequence[str],
        limit: Callable[[], float],
        *,
        trusted: bool = False,
        time_slice: float = math.inf,
    ) -> Iterator[Outcome]:
        waiting = list(reversed(tactics))
        while waiting:
            if refusal := self._refusal(state, waiting[-1]):
                waiting.pop()
                yield refusal
                continue
            batch: list[str] = []
            while len(batch) < len(waiting) and not self._refusal(state, waiting[-1 - len(batch)]):
                batch.append(waiting[-1 - len(batch)])
            for outcome in self._run_batch(state, batch, limit, trusted, time_slice):
                waiting.pop()
                yield outcome
                if outcome.closes:
                    return

    def check(self, scripts: Sequence[str], limit: float) -> Verdict:
        data = self.file.positions.data
        before = data[data.rfind(b"\n", 0, self.entered.start) + 1 : self._start].decode()
        after = data[self._stop : self.file.positions.offset(self.hole.end_line)].decode()
        siblings = any(root.siblings for root in self.entered.roots)
        versions = [scripts]
        if self.untaken:
            # Automation may seize on a hypothesis that the search never saw.
            versions.append([f"clear {' '.join(self.untaken)}\n{script}" for script in scripts])
        term, verdicts = self.hole.kind == "term", []
        for text in (
            t for each in versions for t in layouts(each, before, after, term=term, siblings=siblings)
        ):
            worker = self._live()
            worker.jobs += 1
            started, seconds = time.monotonic(), max(limit, 0.1) + 2 * self.entered.nanoseconds / 1e9
            try:
                with self._watching():
                    report = worker.ask(
                        CheckRow, "check", seconds, **self._span(), text=text, job=worker.jobs
                    )
            except (WorkerDied, LoadError) as error:
                stopped = worker.cancelled or worker.killed or time.monotonic() - started >= seconds
                return Verdict("rejected", text, f"The check did not finish: {error}", finished=not stopped)
            verdicts.append(judge(report, self.entered, self._start, text))
            if verdicts[-1].status != "rejected":
                return verdicts[-1]
            limit -= time.monotonic() - started
        return verdicts[0]

    def cancel(self) -> None:
        self._worker.cancel()

    def memory(self) -> int:
        return self._worker.memory()

    def shape(self, state: State) -> Shape:
        """The structure of the state's first goal; none if Lean cannot get back to the state."""
        for _ in range(2):
            if (handle := self._handle(state.key)) is not None:
                with suppress(WorkerDied, LoadError), self._watching():
                    return self._worker.ask(Shape, "shape", _REPLAY_LIMIT, state=handle)
        return Shape()

    def header(self) -> str:
        """The file's text up to its first command."""
        return self.file.positions.data[: self.ask(int, "header")].decode()

    def statements(self) -> list[tuple[str, str]]:
        """The name and printed statement of each lemma in scope, the imported ones first."""
        modules = self.ask(list[tuple[str, int]], "modules")
        parts: list[dict[str, Any]] = [{"module": index} for index in range(len(modules))]
        parts.append({"keys": self.ask(list[int], "locals")})
        return [row for part in parts for row in self.ask(list[tuple[str, str]], "statements", **part)]

    def ask(self, kind: type[T], request: str, **fields: Any) -> T:
        """Put a question that changes nothing. If Lean turns out to be dead, ask a new one."""
        with suppress(WorkerDied), self._watching():
            return self._live().ask(kind, request, **fields)
        with self._watching():
            return self._live().ask(kind, request, **fields)

    def _refusal(self, state: State, tactic: str) -> Outcome | None:
        if len(tactic) > MAX_TACTIC_CHARS:
            return Outcome(
                tactic[:200], "refused", 0, message=f"It is over the limit of {MAX_TACTIC_CHARS} characters."
            )
        return self._fatal.get((state.key, tactic))

    def _run_batch(
        self, state: State, tactics: list[str], limit: Callable[[], float], trusted: bool, time_slice: float
    ) -> Iterator[Outcome]:
        """Ends early after a tactic that closes the state or kills Lean."""
        handle = self._handle(state.key)
        if handle is None:
            yield Outcome(
                tactics[0], "error", 0, message="Lean could not get back to this goal after a restart."
            )
            return
        worker, done, started = self._worker, 0, time.monotonic()
        try:
            with closing(self._rows(handle, tactics, limit, trusted, time_slice)) as rows:
                for row in rows:
                    yield self._outcome(state, row)
                    done, started = done + 1, time.monotonic()
        except WorkerDied as error:
            if done == len(tactics):
                return
            status: Status = "timeout" if isinstance(error, WorkerOverran) else "crashed"
            outcome = Outcome(tactics[done], status, time.monotonic() - started, message=str(error))
            # A kill from outside says nothing about the tactic that happened to be running.
            if worker.killed and not self._excused:
                self._excused = True
                return
            # One that was stopped at a short limit may still finish within a longer one.
            if status == "crashed" or time_slice >= self._settings.tactic_time:
                self._fatal[state.key, tactics[done]] = outcome
            yield outcome
        self._excused = False

    def _rows(
        self,
        handle: int,
        tactics: list[str],
        limit: Callable[[], float],
        trusted: bool,
        time_slice: float = math.inf,
    ) -> Generator[RunRow, None, None]:
        worker = self._worker
        job = worker.jobs + 1
        worker.jobs += len(tactics)
        # Where heartbeats are the limit, seconds only stop what heartbeats cannot.
        if self._repeatable:
            seconds, slack, time_slice = min(limit(), time_slice), 10, math.inf
        else:
            seconds, slack = 4 * limit(), 1
        heartbeats = math.ceil(_HEARTBEATS_A_SECOND * max(seconds, 0.001))
        fields = {"state": handle, "tactics": tactics, "job": job, "trusted": trusted, "whole": self._whole}
        with self._watching():
            worker.send("run", **fields, heartbeats=heartbeats)
            try:
                while part := worker.receive(slack * limit(), job, time_slice).part:
                    yield msgspec.json.decode(part, type=RunRow)
                    job += 1
            except GeneratorExit:
                if not worker.closed:
                    worker.cancel()
                    with suppress(WorkerDied), self._watching():
                        while worker.receive(0).part:
                            pass

    def _handle(self, key: str) -> int | None:
        """The worker's number for a state. After a restart, that takes a replay of the path to it."""
        for _ in range(2):
            self._live()
            path, ancestor = [], key
            while ancestor not in self._handles and ancestor in self._origins:
                path.append(ancestor)
                ancestor = self._origins[ancestor].parent
            started = time.monotonic()
            with suppress(WorkerDied):
                for lost in reversed(path):
                    origin = self._origins[lost]
                    if origin.parent in self._handles:
                        (row,) = self._rows(
                            self._handles[origin.parent], [origin.tactic], lambda: _REPLAY_LIMIT, True
                        )
                        if origin.index < len(row.states):
                            self._handles[lost] = row.states[origin.index].handle
            if path and self.restarts:
                last = self.restarts[-1]
                self.restarts[-1] = Restart(last.reason, last.seconds + time.monotonic() - started)
            if not self._worker.closed:
                break
        return None if self._worker.closed else self._handles.get(key)

    def _outcome(self, state: State, row: RunRow) -> Outcome:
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

    def _span(self) -> dict[str, Any]:
        return {"start": self._start, "stop": self._stop}

    def _enter(self) -> Entered:
        hidden, allowed = self.hole.kind == "hidden", self._settings.allow_axiom
        entered = self._worker.ask(Entered, "enter", **self._span(), hidden=hidden, allowed=allowed)
        self._handles = {_state(root.view).key: root.view.handle for root in entered.roots}
        self.file.lean.runner = self
        return entered

    def _live(self) -> Worker:
        """The worker, standing at this hole."""
        if self._worker.closed or self.file.lean.runner is not self:
            started, dead = time.monotonic(), self._worker.closed
            self._worker = self.file.lean.load(self.file)
            self._enter()
            if dead:
                self.restarts.append(Restart(self._death, time.monotonic() - started))
        return self._worker

    @contextmanager
    def _watching(self) -> Iterator[None]:
        try:
            yield
        except WorkerDied as error:
            self._death = str(error)
            raise


def _state(view: View) -> State:
    key = hashlib.blake2b(f"{view.digest}\n{view.text}".encode(), digest_size=12).hexdigest()
    return State(key, view.text, view.goals)
