"""The coordinator of a run. It plans, hands out attempts and stores their results, and loads no model."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from prover3d.core.claims import claim
from prover3d.core.errors import LoadError, Prover3DError
from prover3d.core.paths import data_dir
from prover3d.core.settings import Settings
from prover3d.core.toolchain.find import find_toolchain
from prover3d.sessions.runs import folder as disk
from prover3d.sessions.runs.dispatch import Dispatcher, FileQueue
from prover3d.sessions.runs.jobs import AttemptJob, Done, JobPool, ProbeJob
from prover3d.sessions.runs.listing import list_problems
from prover3d.sessions.runs.local import LocalPool
from prover3d.sessions.runs.manifest import LATER_SETTINGS, Manifest, Problem, Selection, theorems
from prover3d.sessions.runs.provenance import (
    describe_lean,
    model_hashes,
    stored_settings,
    text_sha256,
    versions,
)
from prover3d.sessions.runs.targets import Targets, read_targets
from prover3d.sessions.runs.watch import Cell, Watcher


@dataclass(frozen=True)
class Request:
    selection: Selection
    cells: dict[str, Settings]
    """By the name of their folder within `out`. A plain run has one, named by the empty string."""
    seeds: tuple[int, ...]
    out: Path | None = None
    jobs: int | None = None
    ray: str | None = None

    @property
    def settings(self) -> Settings:
        """Those that a runner starts with: every model, and the most cores, that any cell needs."""
        cells = self.cells.values()
        fullest = max(cells, key=lambda cell: (cell.filter in ("dpp", "quality"), cell.time))
        return replace(fullest, workers=max(cell.workers for cell in cells))


def run_batch(request: Request, watcher: Watcher) -> list[Cell]:
    """Make every attempt that the run's folder lacks."""
    targets = read_targets(request.selection, request.settings.backend)
    if request.settings.backend == "worker":
        _find_toolchains(targets, request.settings, watcher)
    wanted = _manifests(request, targets)
    out = request.out or _default_folder(request, wanted)
    cells = [Cell(name, out / name, settings) for name, settings in request.cells.items()]
    with ExitStack() as stack:
        for folder in dict.fromkeys([out, *(cell.folder for cell in cells)]):
            stack.enter_context(claim(folder))
        earlier = _earlier(out, wanted)
        dispatcher = Dispatcher(stack.enter_context(closing(_pool(request, watcher))), watcher)
        if earlier:
            problems = next(iter(earlier.values())).problems
        else:
            listings = list_problems(targets, dispatcher, watcher)
            problems = tuple(targets.problems(listings, watcher.notice))
        for cell in cells:
            created = (earlier.get(cell.name) or wanted[cell.name]).created
            disk.prepare(cell.folder, replace(wanted[cell.name], created=created, problems=problems))
        _Attempts(targets, problems, cells, request.seeds).make(dispatcher, watcher)
        _note_downloads(cells, request.settings, wanted[cells[0].name].models)
    return cells


class _Attempts:
    """Every (problem, cell, attempt) of a run, with one byte for whether it is stored."""

    def __init__(
        self, targets: Targets, problems: Sequence[Problem], cells: list[Cell], seeds: tuple[int, ...]
    ) -> None:
        self._targets, self._problems, self._cells, self._seeds = targets, problems, cells, seeds
        self._each = len(cells) * len(seeds)
        self._stored = bytearray(len(problems) * self._each)
        self._loaded: Problem | None = None
        self._theorems = theorems(problems)
        self._proofs: dict[int, str] = {}
        """By slot, the stored proofs of holes that share a theorem with another."""
        shared = {index for theorem in self._theorems if len(theorem) > 1 for index in theorem}
        for place, cell in enumerate(cells):
            cell.total = len(problems) * len(seeds)
            for row in disk.stream_results(cell.folder):
                disk.check_row(cell.folder, row, len(problems), len(seeds))
                self._stored[slot := self._slot(row.problem, place, row.attempt)] = 1
                if row.proof and row.problem in shared:
                    self._proofs[slot] = row.proof
                cell.statuses[row.status] += 1
                self._loaded = problems[row.problem] if row.record else self._loaded

    def make(self, dispatcher: Dispatcher, watcher: Watcher) -> None:
        watcher.planned(self._cells)
        queues = dict(self._queues())
        if queues and self._loaded:
            # Were the project no longer built, all that is left would be stored as errors.
            probe = ProbeJob(self._targets.source(self._loaded.file), self._loaded)
            list(dispatcher.run({self._loaded.file: FileQueue(iter([probe]), 1)}))
        for job, reply in dispatcher.run(queues):
            assert isinstance(job, AttemptJob)
            if not isinstance(reply, Done):
                reply = Done(rows=tuple((job.failure(index, reply.reason), None) for index in job.problems))
            cell = self._cells[job.cell]
            for row, record in reply.rows:
                row = disk.append(cell.folder, row, record)
                cell.statuses[row.status] += 1
                watcher.stored(cell, row)

    def _slot(self, problem: int, cell: int, attempt: int) -> int:
        return problem * self._each + cell * len(self._seeds) + attempt

    def _queues(self) -> Iterator[tuple[str, FileQueue]]:
        for file, group in itertools.groupby(self._theorems, lambda each: self._problems[each[0]].file):
            in_file = list(group)
            if left := sum(1 for _ in self._missing(in_file)):
                yield file, FileQueue((itertools.starmap(self._job, self._missing(in_file))), left)

    def _missing(self, in_file: list[range]) -> Iterator[tuple[range, int, int]]:
        """Each theorem, cell and attempt that lacks a result."""
        for theorem in in_file:
            for attempt, turn in itertools.product(range(len(self._seeds)), range(len(self._cells))):
                # The cells take turns to go first, because the first at a theorem meets cold caches.
                cell = (theorem[0] + turn) % len(self._cells)
                if not all(self._stored[self._slot(index, cell, attempt)] for index in theorem):
                    yield theorem, cell, attempt

    def _job(self, theorem: range, cell: int, attempt: int) -> AttemptJob:
        slots = {index: self._slot(index, cell, attempt) for index in theorem}
        problems = {index: self._problems[index] for index, slot in slots.items() if not self._stored[slot]}
        placed = tuple(
            (hole, self._proofs[slot])
            for index, slot in slots.items()
            if slot in self._proofs and (hole := self._problems[index].hole)
        )
        settings = replace(self._cells[cell].settings, seed=self._seeds[attempt])
        source = self._targets.source(self._problems[theorem[0]].file)
        return AttemptJob(source, problems, cell, attempt, settings, placed)


def _find_toolchains(targets: Targets, settings: Settings, watcher: Watcher) -> None:
    """Note the Lean of each source. Installing one happens here, once, before any runner asks for it."""

    @functools.cache
    def lean(folder: Path) -> str | None:
        try:
            return describe_lean(find_toolchain(folder, settings.lean, watcher.notice))
        except LoadError:  # The runner meets the same error, and it then counts against the file.
            return None

    for file, source in targets.sources.items():
        if not file.lower().endswith(".json"):
            place = source.stand_in if file.lower().endswith(".jsonl") else Path(file)
            targets.sources[file] = replace(source, lean=lean(place.parent))


def _manifests(request: Request, targets: Targets) -> dict[str, Manifest]:
    common = Manifest(
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        settings={},
        seeds=request.seeds,
        selection=request.selection,
        versions=versions(),
        toolchains=tuple(sorted({source.lean for source in targets.sources.values() if source.lean})),
        models=model_hashes(request.settings),
        sources={file: source.sha256 for file, source in targets.sources.items()},
        audited=request.settings.backend == "worker",
    )
    return {name: replace(common, settings=stored_settings(cell)) for name, cell in request.cells.items()}


def _default_folder(request: Request, wanted: dict[str, Manifest]) -> Path:
    """The same command on the same files finds its folder again."""

    def named_by(settings: dict[str, Any]) -> dict[str, Any]:
        return {
            name: value for name, value in settings.items() if (name, value) not in LATER_SETTINGS.items()
        }

    facts = [
        (cell.selection, named_by(cell.settings), cell.sources, cell.toolchains) for cell in wanted.values()
    ]
    digest = text_sha256(msgspec.json.encode(facts).decode(), versions()["prover3d"])
    return data_dir() / "runs" / f"{Path(request.selection.targets[0]).stem}-{digest[:8]}"


def _earlier(out: Path, wanted: dict[str, Manifest]) -> dict[str, Manifest]:
    """The cells that have begun. All must agree with the command."""
    grid = "" not in wanted
    if (out / disk.MANIFEST).exists() if grid else any(out.glob(f"*/{disk.MANIFEST}")):
        raise Prover3DError(f"{out} holds {'a single run' if grid else 'other runs'}. Give another --out.")
    earlier = {name: manifest for name in wanted if (manifest := disk.begun(out / name))}
    for name, manifest in earlier.items():
        if conflict := manifest.conflict(wanted[name]):
            raise Prover3DError(f"Cannot go on with the run in {out / name}: {conflict}. Give another --out.")
    if len({manifest.problems for manifest in earlier.values()}) > 1:
        raise Prover3DError(f"The runs in {out} do not have the same problems. Give another --out.")
    return earlier


def _note_downloads(cells: list[Cell], settings: Settings, known: dict[str, str]) -> None:
    """Add the commits of the models that were not on this machine until the run fetched them."""
    if fetched := model_hashes(settings, skip=known):
        for cell in cells:
            disk.prepare(cell.folder, replace(disk.read_manifest(cell.folder), models=known | fetched))


def _pool(request: Request, watcher: Watcher) -> JobPool:
    if request.ray is None:
        return LocalPool(request.settings, request.jobs or 1)
    from prover3d.sessions.runs.cluster import RayPool

    return RayPool(request.ray, request.settings, request.jobs, watcher.notice)
