"""One worker of a run: a prover that keeps its file open from job to job."""

import hashlib
import socket
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from msgspec.structs import asdict

from prover3d.core.errors import LoadError, Prover3DError
from prover3d.core.generate.types import Generator
from prover3d.core.lean.dojo import DojoDocument
from prover3d.core.lean.toolchain import find_toolchain
from prover3d.core.lean.types import Document, Hole
from prover3d.core.prover import Prover
from prover3d.core.search.events import Event, Result
from prover3d.core.settings import Settings
from prover3d.core.transition.types import TransitionModel
from prover3d.sessions.records import SUFFIX, RecordWriter
from prover3d.sessions.runs.folder import Row
from prover3d.sessions.runs.jobs import Attempt, Done, Fatal, Job, Probe, Reply, Source, Survey, Unloadable
from prover3d.sessions.runs.manifest import Problem
from prover3d.sessions.runs.measures import measure
from prover3d.sessions.runs.provenance import describe_lean, file_sha256


class Worker:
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
        self._open: tuple[object, Document] | None = None

    @property
    def prover(self) -> Prover:
        """Started by the first job, so that bad settings come back as that job's reply."""
        self._prover = self._prover or self._stack.enter_context(self._start())
        return self._prover

    def work(self, job: Job) -> Reply:
        try:
            if isinstance(job, Survey):
                return self._survey(job)
            if isinstance(job, Probe):
                self._reach(job.source, job.problem)
                return Done()
            return self._attempt(job)
        except LoadError as error:
            return Unloadable(str(error))
        except Prover3DError as error:
            return Fatal(str(error))
        except OSError as error:
            return Fatal(f"A worker on {socket.gethostname()} cannot go on: {error}")

    def close(self) -> None:
        self._stack.close()

    def _survey(self, job: Survey) -> Done:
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

    def _attempt(self, job: Attempt) -> Done | Unloadable:
        began = time.perf_counter()
        document, hole = self._reach(job.source, job.problem)
        # The events are stored afterwards, so that compressing them is not on the search's clock.
        events: list[Event] = []
        result = self.prover.attempt(document, hole, on_event=events.append, settings=job.settings)
        if result.status == "error" and not events:
            return Unloadable(result.reason)
        load = time.perf_counter() - began - result.seconds - result.restart_seconds
        return Done(row=_row(job, result, events, max(load, 0)), record=_record(events))

    def _reach(self, source: Source, problem: Problem) -> tuple[Document, Hole]:
        if problem.hole:
            return self._file(source), problem.hole
        if problem.text:
            document = self._keep(problem.text, lambda: self._load(source, source.stand_in, problem.text))
            holes = document.holes()
            if not holes:
                raise LoadError("Lean finds no hole in this row: its statement does not elaborate.")
            if holes[-1].kind == "data":
                raise LoadError("This row's statement is not a proposition.")
            return document, holes[-1]
        if problem.repository and problem.theorem:
            url, commit = problem.repository
            dojo = DojoDocument(url, commit, Path(problem.file), problem.theorem, problem.line)
            return dojo, dojo.theorems()[0]
        raise LoadError(problem.error)

    def _file(self, source: Source) -> Document:
        def load() -> Document:
            if file_sha256(Path(source.file)) != source.sha256:
                raise Prover3DError(
                    f"{source.file} on {socket.gethostname()} is not as it was when the run began. "
                    "Put it back and the same command goes on, or give another --out."
                )
            return self._load(source, Path(source.file))

        return self._keep(source, load)

    def _load(self, source: Source, path: Path, text: str | None = None) -> Document:
        lean = describe_lean(find_toolchain(path, self._settings.lean))
        if source.lean not in (None, lean):
            raise Prover3DError(
                f"The run uses Lean {source.lean}, but {socket.gethostname()} has {lean} for {source.file}. "
                "Give every machine the same Lean."
            )
        return self.prover.open(path, text=text)

    def _keep(self, key: object, load: Callable[[], Document]) -> Document:
        if self._open is None or self._open[0] != key:
            self._open = None
            self._open = key, load()
        return self._open[1]


def _row(job: Attempt, result: Result, events: list[Event], load: float) -> Row:
    place: dict[str, Any] = {"file": job.problem.file, "line": job.problem.line}
    if job.problem.text:
        place |= {"column": 0, "theorem": result.theorem or job.problem.theorem}
    return Row(
        **asdict(result) | place,
        attempt=job.attempt,
        problem=job.index,
        seed=job.settings.seed,
        load_seconds=round(load, 4),
        measures=measure(events),
    )


def _record(events: list[Event]) -> bytes:
    """The record travels to the coordinator, since a cluster's nodes need not see the run's folder."""
    with tempfile.TemporaryDirectory(prefix="prover3d-") as folder:
        file = Path(folder, f"attempt{SUFFIX}")
        with RecordWriter(file) as write:
            for event in events:
                write(event)
        return file.read_bytes()
