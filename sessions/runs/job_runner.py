"""One runner of a run: a prover that keeps its file open from job to job."""

import hashlib
import socket
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from msgspec.structs import asdict, replace

from prover3d.core.edit.draft import Draft
from prover3d.core.errors import LoadError, Prover3DError
from prover3d.core.filling import prove_into
from prover3d.core.generate.types import Generator
from prover3d.core.lean.document import LeanFile
from prover3d.core.lean.dojo import DojoDocument
from prover3d.core.lean.types import Document, Hole
from prover3d.core.prover import Prover
from prover3d.core.search.events import Event, Finished, Result, Started
from prover3d.core.settings import Settings
from prover3d.core.toolchain.find import find_toolchain
from prover3d.core.transition.types import TransitionModel
from prover3d.sessions.records import SUFFIX, RecordWriter
from prover3d.sessions.runs.folder import Row
from prover3d.sessions.runs.jobs import (
    AttemptJob,
    Done,
    Fatal,
    Job,
    ListJob,
    ProbeJob,
    Reply,
    Source,
    Unloadable,
)
from prover3d.sessions.runs.judging import for_row, for_theorem, row_holes
from prover3d.sessions.runs.manifest import Problem
from prover3d.sessions.runs.measures import measure
from prover3d.sessions.runs.provenance import describe_lean, file_sha256


class JobRunner:
    def __init__(
        self,
        settings: Settings,
        notify: Callable[[str], None] | None = None,
        model: TransitionModel | None = None,
        generator: Generator | None = None,
    ) -> None:
        self._settings = settings
        self._stack = ExitStack()
        self._start = partial(Prover, settings, notify=notify, model=model, generator=generator)
        self._prover: Prover | None = None
        self._open: tuple[object, LeanFile] | None = None
        self._began = 0.0

    @property
    def prover(self) -> Prover:
        """Started by the first job, so that bad settings come back as that job's reply."""
        self._prover = self._prover or self._stack.enter_context(self._start())
        return self._prover

    def work(self, job: Job) -> Reply:
        try:
            if isinstance(job, ListJob):
                return self._list(job)
            if isinstance(job, ProbeJob):
                self._reach(job.source, job.problem)
                return Done()
            return self._attempt(job)
        except LoadError as error:
            return Unloadable(str(error))
        except Prover3DError as error:
            return Fatal(str(error))
        except OSError as error:
            return Fatal(f"A runner on {socket.gethostname()} cannot go on: {error}")

    def close(self) -> None:
        self._stack.close()

    def _list(self, job: ListJob) -> Done:
        document = self._file(job.source)
        holes = document.theorems() if job.reprove else document.holes()
        lines = document.text.split("\n")
        digest, hashed, problems = hashlib.sha256(), 0, []
        for hole in sorted(holes, key=lambda hole: (hole.line, hole.column)):
            digest.update("".join(f"{line}\n" for line in lines[hashed : hole.line - 1]).encode())
            hashed = hole.line - 1
            statement = digest.copy()
            statement.update(lines[hashed][: hole.column].encode())
            problems.append(Problem(job.source.file, hole.line, hole.theorem, statement.hexdigest(), hole))
        return Done(problems=tuple(problems))

    def _attempt(self, job: AttemptJob) -> Done | Unloadable:
        self._began = time.perf_counter()
        document, holes = self._reach(job.source, job.problem)
        if isinstance(document, LeanFile) and job.problem.text:
            rows = [self._attempt_row(job, document, holes)]
        elif isinstance(document, LeanFile):
            rows = self._attempt_holes(job, document)
        else:
            events: list[Event] = []
            result = self.prover.attempt(document, holes[0], events.append, job.settings)
            rows = [self._stored(job, next(iter(job.problems)), result, events)]
        if len(rows) == 1 and rows[0][1] is None:
            return Unloadable(rows[0][0].reason)
        return Done(rows=tuple(rows))

    def _attempt_holes(self, job: AttemptJob, file: LeanFile) -> list[tuple[Row, bytes | None]]:
        """Each hole has its own budget and result, with the proofs of the theorem's other holes in place."""
        draft = Draft(file, dict(job.placed))
        rows: list[tuple[Row, bytes | None]] = []
        for index, problem in job.problems.items():
            assert problem.hole
            result, events = self._search(draft, problem.hole, job.settings)
            if index == max(job.problems) and all(row.status == "proved" for row, _ in rows):
                result = for_theorem(result)
            rows.append(self._stored(job, index, result, events))
        return rows

    def _attempt_row(self, job: AttemptJob, file: LeanFile, holes: list[Hole]) -> tuple[Row, bytes | None]:
        """The holes of a row share one budget and one result. The record is that of the last search."""
        draft, problem = Draft(file), job.problem
        results: list[Result] = []
        for hole in holes:
            result, events = self._search(draft, hole, _what_is_left(job.settings, results))
            results.append(result)
            if result.proof is None:
                break
        names = {hole.theorem for hole in holes}
        theorem = (names.pop() if len(names) == 1 else None) or problem.theorem
        place = {"file": problem.file, "line": problem.line, "theorem": theorem}
        result = replace(for_row(draft, holes, results), column=0, **place)
        # The row's Lean file exists nowhere, so the record points at the row.
        for at, event in enumerate(events):
            if isinstance(event, Started):
                events[at] = replace(event, hole=replace(event.hole, end_line=problem.line, **place))
            elif isinstance(event, Finished):
                events[at] = replace(event, result=result)
        return self._stored(job, next(iter(job.problems)), result, events)

    def _search(self, draft: Draft, hole: Hole, settings: Settings) -> tuple[Result, list[Event]]:
        # The events are stored afterwards, so that compressing them is not on the search's clock.
        events: list[Event] = []
        result = prove_into(
            self.prover, draft, hole, conditional=True, on_event=events.append, settings=settings
        )
        return result, events

    def _stored(
        self, job: AttemptJob, index: int, result: Result, events: list[Event]
    ) -> tuple[Row, bytes | None]:
        load = time.perf_counter() - self._began - result.seconds - result.restart_seconds
        row = Row(
            **asdict(replace(result, file=job.problem.file, line=job.problems[index].line)),
            attempt=job.attempt,
            problem=index,
            seed=job.settings.seed,
            load_seconds=round(max(load, 0), 4),
            measures=measure(events),
        )
        record = _record(events) if events else None
        self._began = time.perf_counter()
        return row, record

    def _reach(self, source: Source, problem: Problem) -> tuple[Document, list[Hole]]:
        if problem.hole:
            return self._file(source), [problem.hole]
        if problem.text:
            file = self._keep(problem.text, lambda: self._load(source, source.stand_in, problem.text))
            return file, row_holes(file, problem)
        if problem.repository and problem.theorem:
            url, commit = problem.repository
            dojo = DojoDocument(url, commit, Path(problem.file), problem.theorem, problem.line)
            return dojo, dojo.theorems()
        raise LoadError(problem.error)

    def _file(self, source: Source) -> LeanFile:
        def load() -> LeanFile:
            if file_sha256(Path(source.file)) != source.sha256:
                raise Prover3DError(
                    f"{source.file} on {socket.gethostname()} is not as it was when the run began. "
                    "Put it back and the same command goes on, or give another --out."
                )
            return self._load(source, Path(source.file))

        return self._keep(source, load)

    def _load(self, source: Source, path: Path, text: str | None = None) -> LeanFile:
        lean = describe_lean(find_toolchain(path, self._settings.lean))
        if source.lean not in (None, lean):
            raise Prover3DError(
                f"The run uses Lean {source.lean}, but {socket.gethostname()} has {lean} for {source.file}. "
                "Give every machine the same Lean."
            )
        return self.prover.open(path, text=text)

    def _keep(self, key: object, load: Callable[[], LeanFile]) -> LeanFile:
        if self._open is None or self._open[0] != key:
            self._open = None
            self._open = key, load()
        return self._open[1]


def _what_is_left(settings: Settings, spent: list[Result]) -> Settings:
    seconds = settings.time - sum(result.seconds for result in spent)
    tactics = settings.max_tactics and max(1, settings.max_tactics - sum(each.tactics_run for each in spent))
    return replace(settings, time=max(round(seconds, 3), 0.001), max_tactics=tactics)


def _record(events: list[Event]) -> bytes:
    """The record travels to the coordinator, since a cluster's nodes need not see the run's folder."""
    with tempfile.TemporaryDirectory(prefix="prover3d-") as folder:
        file = Path(folder, f"attempt{SUFFIX}")
        with RecordWriter(file) as write:
            for event in events:
                write(event)
        return file.read_bytes()
