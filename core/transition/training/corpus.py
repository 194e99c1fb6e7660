"""A source of expansions, encoded once into files that training reads in any order."""

import hashlib
from array import array
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from prover3d.core.errors import Prover3DError
from prover3d.core.generate.types import RULE, Candidate
from prover3d.core.transition.batch import LABEL, Batch, Indices, Labels, Ragged, label
from prover3d.core.transition.network import Network
from prover3d.core.transition.types import Expansion

Unit = Literal["module", "theorem"]
_ENOUGH_MODULES = 10
_TEST_SHARE, _CALIBRATION_SHARE = 0.1, 0.07


@dataclass(frozen=True)
class Split:
    """Rows of a corpus. No module, or no theorem, is in two parts."""

    train: Indices
    calibration: Indices
    test: Indices


@dataclass(frozen=True)
class Corpus:
    """N candidates at G goals."""

    goals: list[Ragged]
    tactics: list[Ragged]
    labels: Labels  # (N,)
    goal_of: Indices  # (N,), ascending
    theorem_of: Indices  # (G,)
    group_of: Indices  # (G,), into `groups`
    groups: list[str]
    unit: Unit
    """What the groups are."""
    rules: frozenset[str]
    """The names of the rules that made its candidates."""

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.labels.tobytes() + self.group_of.tobytes()).hexdigest()

    def batch(self, rows: Indices) -> Batch:
        """`rows` must ascend."""
        goals, goal_of = np.unique(self.goal_of[rows], return_inverse=True)
        return Batch([c.take(goals) for c in self.goals], [c.take(rows) for c in self.tactics], goal_of)

    def ran(self, rows: Indices) -> Indices:
        return np.compress(self.labels["ran"][rows], rows)

    def shuffled(self, rows: Indices, together: int, rng: np.random.Generator) -> Indices:
        """In a random order, but for runs of up to `together` tactics at one goal."""
        rows = rows[np.argsort(self.goal_of[rows] + rng.random(len(rows)))]
        goals = self.goal_of[rows]
        run = np.cumsum((np.arange(len(rows)) - np.searchsorted(goals, goals)) % together == 0)
        return rows[np.argsort(rng.permutation(run[-1] + 1)[run], kind="stable")]

    def spread(self, rows: Indices, owner_of: Indices, values: int) -> NDArray[np.int32]:
        """For each value, how many owners (theorems or groups) have it in one of these rows."""
        counts = np.zeros(values, np.int32)
        last = np.full(values, -1, np.int32)
        for owner, part in enumerate(runs_by(rows, owner_of[self.goal_of[rows]])):
            for piece in np.array_split(part, len(part) // 50_000 + 1):
                batch = self.batch(piece)
                seen = np.concatenate([column.values for column in (*batch.goals, *batch.tactics)])
                counts[seen[last[seen] != owner]] += 1  # NumPy adds once for a repeated index.
                last[seen] = owner
        return counts

    def split(self) -> Split:
        """By a hash of the names, so that every architecture and seed is tested on the same groups."""
        if len(self.groups) < 3:
            raise Prover3DError(
                f"Training needs 3 {self.unit}s, one each to learn from, calibrate on and test on, "
                f"and the records have {len(self.groups)}. Record more attempts."
            )
        group = self.group_of[self.goal_of]
        sizes = np.bincount(group, self.labels["ran"]) / self.labels["ran"].sum()
        left = sorted(
            range(len(sizes)), key=lambda index: hashlib.sha256(self.groups[index].encode()).digest()
        )
        parts = []
        for share, spare in ((_TEST_SHARE, 2), (_CALIBRATION_SHARE, 1)):
            taken: list[int] = []
            total = 0.0
            for index in left:
                if total < share and total + sizes[index] < 1.5 * share and len(left) - len(taken) > spare:
                    taken.append(index)
                    total += sizes[index]
            parts.append(taken or [min(left, key=lambda index: sizes[index])])
            gone = set(parts[-1])
            left = [index for index in left if index not in gone]
        test, calibration, train = (np.flatnonzero(np.isin(group, part)) for part in (*parts, left))
        return Split(self.ran(train), self.ran(calibration), test)


def runs_by(rows: Indices, keys: Indices) -> list[Indices]:
    """The rows that share each key, in their order."""
    order = np.argsort(keys, kind="stable")
    return np.split(rows[order], np.flatnonzero(np.diff(keys[order])) + 1)


class _ColumnFile:
    """A file with no name, so that the system frees it however the process ends."""

    def __init__(self, folder: Path, stack: ExitStack) -> None:
        self._file = stack.enter_context(TemporaryFile(dir=folder))  # noqa: SIM115 (the stack closes it)
        self._lengths = array("q", [0])

    def add(self, rows: Iterable[Iterable[int]]) -> None:
        values = array("i")
        for row in rows:
            before = len(values)
            values.extend(row)
            self._lengths.append(len(values) - before)
        self._file.write(values)

    def mapped(self) -> Ragged:
        self._file.write(bytes(4))  # An empty file cannot be mapped.
        self._file.flush()
        return Ragged(np.asarray(np.memmap(self._file, np.int32, "r")), np.cumsum(self._lengths))


def _rows(expansion: Expansion) -> tuple[list[Candidate], list[str], Labels]:
    """Untried candidates teach nothing. They are kept where a useful tactic is to be ranked among them."""
    ran = expansion.transitions
    untried = expansion.untried if any(transition.useful for transition in ran) else ()
    blank = np.zeros(len(untried), LABEL)
    blank["logp"] = [candidate.logp for candidate in untried]
    return (
        [*(transition.candidate for transition in ran), *untried],
        [f"{transition.status}\n{transition.output}" for transition in ran] + [""] * len(untried),
        np.concatenate([label(ran), blank]),
    )


def build_corpus(
    source: Iterable[Expansion],
    network: Network,
    folder: Path,
    unit: Unit | None,
    on_read: Callable[[int], None],
) -> Corpus:
    """Into files on the disk of `folder`. With no `unit`, groups are modules if there are enough of them."""
    labels: list[Labels] = []
    names: list[tuple[str, str]] = []
    files: list[_ColumnFile] = []
    traits: set[str] = set()
    count = 0
    with ExitStack() as stack:
        for expansion in source:
            if not expansion.transitions:
                continue
            candidates, outputs, own = _rows(expansion)
            goal, tactics = network.encode(expansion.goal, expansion.theorem, candidates, outputs)
            columns = [*goal, *tactics]
            files = files or [_ColumnFile(folder, stack) for _ in columns]
            for file, column in zip(files, columns, strict=True):
                file.add(column)
            labels.append(own)
            traits.update(*(candidate.traits for candidate in candidates))
            names.append((expansion.module, expansion.theorem))
            on_read(count := count + len(expansion.transitions))
        if not labels:
            raise Prover3DError("No tactic ran in these records. Record attempts with 'prover3d batch'.")
        mapped = [file.mapped() for file in files]
    modules = [module for module, _ in names]
    # By name alone, so that copies of a theorem in two files stay on one side.
    theorems = [theorem for _, theorem in names]
    unit = unit or ("module" if len(set(modules)) >= _ENOUGH_MODULES else "theorem")
    groups, group_of = _numbered(modules if unit == "module" else theorems)
    goal_of = np.repeat(np.arange(len(labels)), [len(own) for own in labels])
    goals, rest = mapped[: len(goal)], mapped[len(goal) :]
    # A trait with a second colon pairs the rule with something else.
    rules = {trait.removeprefix(RULE) for trait in traits if trait.startswith(RULE) and trait.count(":") == 1}
    return Corpus(
        goals,
        rest,
        np.concatenate(labels),
        goal_of,
        _numbered(theorems)[1],
        group_of,
        groups,
        unit,
        frozenset(rules),
    )


def _numbered(names: list[str]) -> tuple[list[str], Indices]:
    numbers: dict[str, int] = {}
    indices = np.array([numbers.setdefault(name, len(numbers)) for name in names])
    return list(numbers), indices
