"""From the targets on the command line to the problems of a run."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from prover3d.core.errors import Prover3DError
from prover3d.sessions.runs.benchmarks import Entry, read_entries, read_rows
from prover3d.sessions.runs.jobs import Source
from prover3d.sessions.runs.manifest import Problem, Selection, theorems
from prover3d.sessions.runs.provenance import file_sha256, text_sha256

T = TypeVar("T")

_PRIVATE = re.compile(r"^_private\..*?\.0\.")


@dataclass
class Targets:
    """All that can be known without Lean."""

    selection: Selection
    sources: dict[str, Source] = field(default_factory=dict)
    lean_files: list[str] = field(default_factory=list)
    """Those whose problems Lean must list."""
    rows: list[Problem] = field(default_factory=list)
    entries: dict[str, list[Entry]] = field(default_factory=dict)
    """A LeanDojo benchmark's theorems, by their file in the checkout."""

    def problems(
        self, listings: Mapping[str, Sequence[Problem]], tell: Callable[[str], None]
    ) -> list[Problem]:
        """Sampled, with those of one file together and in its order."""
        found = list(self.rows)
        for file in self.lean_files:
            if file in self.entries:
                found += [_match(entry, file, listings[file]) for entry in self.entries[file]]
                continue
            for problem in listings[file]:
                if problem.hole and problem.hole.kind == "data":
                    tell(f"{file}:{problem.line}: this sorry is data, not a proof. It is left alone.")
                else:
                    found.append(problem)
        # An error with no name could hide any theorem, so no sample drops it.
        chosen = [problem for problem in found if problem.error and not problem.theorem]
        rest = [problem for problem in found if problem.theorem or not problem.error]
        together = [rest[theorem.start : theorem.stop] for theorem in theorems(rest)]
        chosen += [problem for each in _sample(together, self.selection, _identity) for problem in each]
        if not chosen:
            what = "theorem proved with `by`." if self.selection.reprove else f"hole. {_TRY_REPROVE}"
            raise Prover3DError(f"The targets have no {what}")
        order = {file: place for place, file in enumerate(self.sources)}
        return sorted(chosen, key=lambda problem: (order.get(problem.file, -1), problem.file, problem.line))

    def source(self, file: str) -> Source:
        return self.sources.get(file) or Source(file, "")

    def add(self, file: Path) -> None:
        self.sources[str(file)] = Source(str(file), file_sha256(file), self.selection.project)


_TRY_REPROVE = "To prove existing theorems again, add --reprove."


def read_targets(selection: Selection, backend: str) -> Targets:
    targets = Targets(selection)
    try:
        files = list(
            dict.fromkeys(file for name in selection.targets for file in _files(Path(name), selection))
        )
        suffixes = {file.suffix.lower() for file in files}
        if ".json" in suffixes and len(suffixes) > 1:
            raise Prover3DError("A LeanDojo benchmark cannot be mixed with other targets. Run it by itself.")
        if backend == "leandojo" and suffixes != {".json"}:
            raise Prover3DError("--backend leandojo runs only LeanDojo benchmarks, which are .json files.")
        if selection.split is not None and ".jsonl" not in suffixes:
            raise Prover3DError(
                "--split chooses among the rows of a .jsonl. For others, name the split's path."
            )
        for file in files:
            targets.add(file)
            if file.suffix.lower() == ".lean":
                targets.lean_files.append(str(file))
            elif file.suffix.lower() == ".jsonl":
                targets.rows += read_rows(file, selection.split)
        if ".json" in suffixes:
            _add_entries(targets, [entry for file in files for entry in read_entries(file)], backend)
    except OSError as error:
        raise Prover3DError(f"Cannot read {error.filename}: {error.strerror}.") from None
    return targets


def _files(target: Path, selection: Selection) -> Iterator[Path]:
    if not target.is_dir():
        if target.exists() and target.suffix.lower() not in (".lean", ".jsonl", ".json"):
            raise Prover3DError(f"{target} is not a folder or a .lean, .jsonl or .json file.")
        target.stat()
        yield target
        return
    # Most files of a project have no hole, and reading one costs far less than elaborating it.
    sign = re.compile(rb"by" if selection.reprove else rb"sorry|admit")
    for folder, inner, names in os.walk(target):
        inner[:] = sorted(name for name in inner if not name.startswith(".") and name != "lake-packages")
        for name in sorted(names):
            wanted = name.endswith(".lean") and not name.startswith(".") and name != "lakefile.lean"
            if wanted and sign.search((file := Path(folder, name)).read_bytes()):
                yield file.resolve()


def _add_entries(targets: Targets, elements: list[Entry | Problem], backend: str) -> None:
    targets.rows += [element for element in elements if isinstance(element, Problem)]
    entries = list(dict.fromkeys(element for element in elements if isinstance(element, Entry)))
    project = targets.selection.project
    # Sampling first spares Lean the files that hold no theorem of the sample.
    entries = _sample(entries, targets.selection, lambda entry: (entry.full_name, entry.file_path))
    for entry in entries:
        file = Path(project or ".", entry.file_path).resolve()
        if backend == "leandojo":
            repository = (project or entry.url, entry.commit)
            line, name = entry.start[0], entry.full_name
            targets.rows.append(Problem(entry.file_path, line, name, _digest(entry), repository=repository))
        elif file.is_file():
            targets.entries.setdefault(str(file), []).append(entry)
        else:
            targets.rows.append(_missing(entry, str(file), "The checkout has no such file."))
    if backend != "leandojo" and entries and not targets.entries:
        raise Prover3DError(
            f"There is no {entries[0].file_path} in {project or Path.cwd()}. "
            f"Give a built checkout of {entries[0].url} at {entries[0].commit} with --project."
        )
    for name in targets.entries:
        targets.add(Path(name))
        targets.lean_files.append(name)


def _match(entry: Entry, file: str, listed: Sequence[Problem]) -> Problem:
    name = _PRIVATE.sub("", entry.full_name)
    if same := [problem for problem in listed if problem.theorem == name]:
        return min(same, key=lambda problem: abs(problem.line - entry.start[0]))
    unloadable = listed[0].error if listed else None
    return _missing(
        entry, file, unloadable or "The file has no theorem of this name that is proved with `by`."
    )


def _missing(entry: Entry, file: str, reason: str) -> Problem:
    return Problem(file, entry.start[0], entry.full_name, _digest(entry), error=reason)


def _digest(entry: Entry) -> str:
    return text_sha256(entry.commit, entry.file_path, entry.full_name)


def _identity(theorem: list[Problem]) -> tuple[str, str]:
    """Rows are never one theorem, whatever their names."""
    problem = theorem[0]
    return problem.label, problem.file if problem.hole else f"{problem.file}:{problem.line}"


def _sample(items: list[T], selection: Selection, identity: Callable[[T], tuple[str, str]]) -> list[T]:
    """Those of the N theorems with the smallest SHA-256 of salt and name. An identity is (name, place)."""
    if selection.sample is None:
        return items
    distinct = dict.fromkeys(map(identity, items))
    ranked = sorted(distinct, key=lambda theorem: text_sha256(selection.sample_salt + theorem[0]))
    chosen = set(ranked[: selection.sample])
    return [item for item in items if identity(item) in chosen]
