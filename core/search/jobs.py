"""The jobs that workers take, and which worker has which."""

import math
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from typing import Literal

from prover3d.core.generate.types import Candidate, SlowRule
from prover3d.core.lean.types import Batch, Outcome, TacticRunner
from prover3d.core.search.graph import Node

_RULE_POLL = 0.005


@dataclass(eq=False)
class TacticJob:
    node: Node
    batch: Batch
    source: Literal["draw", "routine", "stopped", "typed"]
    by_hand: bool = False
    done: int = 0
    """How many of its tactics have had their outcome."""

    @property
    def candidates_left(self) -> list[int]:
        indices = map(self.node.candidates.index, self.batch.tactics[self.done :])
        return [index for index in indices if index is not None]


@dataclass(eq=False)
class RuleJob:
    node: Node
    rule: SlowRule
    limit: float
    started: float = field(default_factory=time.monotonic)
    cancelled: threading.Event = field(default_factory=threading.Event)
    future: Future[Callable[[], Sequence[Candidate]]] = field(default_factory=Future)


Job = TacticJob | RuleJob


class Workers:
    """Each has at most one job. A slow rule takes a worker too, so it needs no core of its own."""

    def __init__(self, runner: TacticRunner, count: int) -> None:
        self._runner = runner
        self.count = min(count, runner.workers)
        self.jobs: dict[Job, int] = {}
        """Each job that is running, with its worker."""

    @property
    def free(self) -> int:
        return self.count - len(self.jobs)

    def start(self, job: Job) -> int:
        self.jobs[job] = min(set(range(self.count)) - set(self.jobs.values()))
        if isinstance(job, TacticJob):
            self._runner.start(job.batch)
        else:
            thread = ThreadPoolExecutor(1)
            job.future = thread.submit(job.rule.run, job.limit, job.cancelled)
            thread.shutdown(wait=False)
        return self.jobs[job]

    def wait(self, timeout: float = math.inf) -> tuple[Job, Outcome | None] | None:
        """A job with its next outcome, or with None if it has ended. None if nothing came in time."""
        rules = [job for job in self.jobs if isinstance(job, RuleJob)]
        if ended := next((job for job in rules if job.future.done()), None):
            return ended, None
        timeout = min(timeout, _RULE_POLL) if rules else timeout
        if len(rules) == len(self.jobs):
            self.drain()
            wait([job.future for job in rules], timeout, "FIRST_COMPLETED")
        elif news := self._runner.wait(timeout):
            return next(
                job for job in self.jobs if isinstance(job, TacticJob) and job.batch is news[0]
            ), news[1]
        return None

    def drain(self) -> None:
        """Lean's limits are only watched during a wait for Lean, so call this before any other long wait."""
        self._runner.drain()

    def remove(self, job: Job) -> int:
        """Free the job's worker, and call off whatever is left of it."""
        if isinstance(job, TacticJob):
            self._runner.drop(job.batch)
        else:
            job.cancelled.set()
        return self.jobs.pop(job)
