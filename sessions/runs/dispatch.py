"""Handing jobs to runners, so that each stays on one file, in the file's order, for as long as it can."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from prover3d.core.errors import Prover3DError
from prover3d.sessions.runs.jobs import Done, Fatal, Job, JobPool, ListJob, Lost, Notice, Unloadable
from prover3d.sessions.runs.watch import Watcher

_TRIES = 3
_DOUBTS = 5

Answer = tuple[Job, Done | Unloadable]


@dataclass
class FileQueue:
    """The jobs of one file. They are made as they are needed, so a long run holds none in advance."""

    jobs: Iterator[Job]
    left: int
    again: list[tuple[Job, int]] = field(default_factory=list)
    """Jobs whose runner died, each with how often."""


class Dispatcher:
    def __init__(self, pool: JobPool, watcher: Watcher) -> None:
        self.trusted = False
        """Whether anything has loaded. Until then, a failure to load may be the set-up's fault."""
        self._pool = pool
        self._watcher = watcher
        self._files: dict[int, str] = {}
        self._running: dict[int, tuple[Job, int]] = {}

    def run(self, queues: dict[str, FileQueue]) -> Iterator[Answer]:
        """Every job with its answer, exactly once. If the first several fail to load, none: it raises."""
        held: list[Answer] = []
        answers: list[Answer] = []
        while True:
            if self.trusted or len({_what_loads(job) for job, _ in held}) < _DOUBTS:
                self._assign(queues)
            elif not self._running:
                break
            # Runners have their next jobs before the caller spends time on these answers.
            yield from answers
            answers = []
            if not queues and not self._running:
                break
            held += self._collect(queues)
            if self.trusted:
                answers, held = held, []
        if held:
            raise Prover3DError(_nothing_loads(held))

    def _assign(self, queues: dict[str, FileQueue]) -> None:
        for runner in self._pool.idle():
            if not queues:
                return
            file = self._files[runner] = self._choose(runner, queues)
            queue = queues[file]
            job, deaths = queue.again.pop() if queue.again else (next(queue.jobs), 0)
            queue.left -= 1
            if not queue.left:
                del queues[file]
            self._running[runner] = job, deaths
            self._pool.submit(runner, job)
            self._watcher.began(runner, job)

    def _choose(self, runner: int, queues: dict[str, FileQueue]) -> str:
        """Its own file; else one that nobody has; else the one with the most left for each runner on it."""
        if (own := self._files.get(runner)) in queues:
            return own
        crowd = Counter(self._files.values())
        free = next((file for file in queues if not crowd[file]), None)
        return free or max(queues, key=lambda file: queues[file].left / crowd[file])

    def _collect(self, queues: dict[str, FileQueue]) -> Iterator[Answer]:
        for runner, reply in self._pool.wait(0.5):
            if isinstance(reply, Notice):
                self._watcher.said(runner, reply.text)
                continue
            if isinstance(reply, Fatal):
                raise Prover3DError(reply.reason)
            job, deaths = self._running.pop(runner)
            self._watcher.rested(runner)
            if not isinstance(reply, Lost):
                self.trusted |= isinstance(reply, Done)
                yield job, reply
                continue
            del self._files[runner]
            self._watcher.notice(f"A runner died at {_where(job)}: {reply.reason}")
            if deaths + 1 == _TRIES:
                yield job, Unloadable(f"{_TRIES} runners died here. The last time, {reply.reason}")
            else:
                queue = queues.setdefault(job.source.file, FileQueue(iter(()), 0))
                queue.again.append((job, deaths + 1))
                queue.left += 1


def _where(job: Job) -> str:
    return job.source.file if isinstance(job, ListJob) else f"{job.problem.file}:{job.problem.line}"


def _what_loads(job: Job) -> str:
    """The holes of a Lean file load together, and the rows of a benchmark one by one."""
    return job.source.file if isinstance(job, ListJob) or job.problem.hole else _where(job)


def _nothing_loads(held: list[Answer]) -> str:
    failures = {_what_loads(job): reply.reason for job, reply in held if isinstance(reply, Unloadable)}
    reasons: dict[str, str] = {}
    for place, reason in failures.items():
        reasons.setdefault(reason, reason if place in reason else f"{place}: {reason}")
    lead = [f"The first {len(failures)} all failed to load, so the run stops."] if len(failures) > 1 else []
    return "\n".join([*lead, *reasons.values()])
