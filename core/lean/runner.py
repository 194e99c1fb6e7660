"""Our worker at one hole: a `TacticRunner`."""

import math
import time
from collections.abc import Callable, Iterator, Sequence

from prover3d.core.errors import LoadError
from prover3d.core.lean.batches import Batches
from prover3d.core.lean.environment import LeanEnvironment
from prover3d.core.lean.host import SourceFile, WorkerHost
from prover3d.core.lean.layout import layouts
from prover3d.core.lean.protocol import CheckScript
from prover3d.core.lean.states import MAX_GOAL_CHARS, States
from prover3d.core.lean.types import Batch, Hole, Outcome, State, Verdict
from prover3d.core.lean.verdict import judge
from prover3d.core.lean.worker import WorkerDied


class LeanRunner:
    def __init__(self, host: WorkerHost, file: SourceFile, hole: Hole) -> None:
        self.file = file
        self.hole = hole
        self.workers = host.settings.workers
        self._start, self._stop = span = file.positions.span(hole)
        self._states = States(host, file, span, hidden=hole.kind == "hidden")
        self._batches = Batches(self._states)
        self.entered, self.roots, self.restarts = (
            self._states.entered,
            self._states.roots,
            self._states.restarts,
        )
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
        self.environment = LeanEnvironment(self._states)
        self.untaken = self.entered.roots[0].untaken

    def configure(self, *, whole: bool, repeatable: bool) -> None:
        self._states.whole, self._batches.repeatable = whole, repeatable

    def start(self, batch: Batch) -> None:
        self._batches.start(batch)

    def wait(self, timeout: float = math.inf) -> tuple[Batch, Outcome | None] | None:
        return self._batches.wait(timeout)

    def drop(self, batch: Batch) -> None:
        self._batches.drop(batch)

    def drain(self) -> None:
        self._batches.drain()

    def run(
        self,
        state: State,
        tactics: Sequence[str],
        limit: Callable[[], float],
        *,
        trusted: bool = False,
        time_slice: float = math.inf,
    ) -> Iterator[Outcome]:
        self.start(batch := Batch(state, tactics, limit, trusted, time_slice))
        try:
            while (news := self._batches.wait(math.inf, batch)) and news[1]:
                yield news[1]
        finally:
            self.drop(batch)
            self._batches.drain(batch)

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
            worker = self._states.live()
            started, seconds = time.monotonic(), max(limit, 0.1) + 2 * self.entered.nanoseconds / 1e9
            try:
                report = worker.ask(CheckScript(self._start, self._stop, text, worker.main.next_job), seconds)
            except (WorkerDied, LoadError) as error:
                # A tactic that was called off may still have been running, and may be what killed Lean.
                blameless = worker.killed or (worker.closed and any(each.busy for each in worker.channels))
                stopped = blameless or worker.main.cancelled or time.monotonic() - started >= seconds
                return Verdict("rejected", text, f"The check did not finish: {error}", finished=not stopped)
            verdicts.append(judge(report, self.entered, self._start, text))
            if verdicts[-1].status != "rejected":
                return verdicts[-1]
            limit -= time.monotonic() - started
        return verdicts[0]

    def cancel(self) -> None:
        self._states.worker.cancel()

    def memory(self) -> int:
        return self._states.worker.memory()
