"""Asking Lean for the problems of each file. Lists of theorems are cached, since each costs an import."""

import functools
from contextlib import suppress
from importlib import metadata
from pathlib import Path

import msgspec

from prover3d.core.atomic import write_whole
from prover3d.core.paths import cache_dir
from prover3d.core.toolchain.build import SOURCE
from prover3d.sessions.runs.dispatch import Dispatcher, FileQueue
from prover3d.sessions.runs.jobs import Done, ListJob, Source
from prover3d.sessions.runs.manifest import Problem
from prover3d.sessions.runs.provenance import file_sha256, text_sha256
from prover3d.sessions.runs.targets import Targets
from prover3d.sessions.runs.watch import Watcher

Listing = tuple[Problem, ...]


def list_problems(targets: Targets, dispatcher: Dispatcher, watcher: Watcher) -> dict[str, Listing]:
    reprove = targets.selection.reprove or bool(targets.entries)
    listings: dict[str, Listing] = {}
    queues = {}
    for file in targets.lean_files:
        source = targets.sources[file]
        # Whether a `sorry` is a hole depends on the imports, which the key does not cover.
        if reprove and (cached := _recall(_place(source))) is not None:
            listings[file] = cached
        else:
            queues[file] = FileQueue(iter([ListJob(source, reprove)]), 1)
    if queues:
        watcher.listed(len(listings), len(targets.lean_files))
    for job, reply in dispatcher.run(queues):
        source = job.source
        if not isinstance(reply, Done):
            listings[source.file] = (Problem(source.file, 1, None, source.sha256, error=reply.reason),)
        else:
            listings[source.file] = reply.problems
            if reprove:
                _remember(_place(source), reply.problems)
        watcher.listed(len(listings), len(targets.lean_files))
    return listings


def _place(source: Source) -> Path:
    key = text_sha256(source.file, source.sha256, source.lean or "", _lister())
    return cache_dir() / "theorems" / f"{key}.json"


@functools.cache
def _lister() -> str:
    """Changes with the code that makes a listing."""
    return text_sha256(metadata.version("prover3d"), *map(file_sha256, sorted(SOURCE.rglob("*.lean"))))


def _recall(file: Path) -> Listing | None:
    with suppress(OSError, ValueError):
        return msgspec.json.decode(file.read_bytes(), type=Listing)
    return None


def _remember(file: Path, listing: Listing) -> None:
    with suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        write_whole(file, msgspec.json.encode(listing))
