"""Steps from the earlier proofs in the file, taken from the most similar goals and adapted to this one."""

import functools
import itertools
import math
import re
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from prover3d.core.lean import protocol
from prover3d.core.lean.protocol import Local, Shape
from prover3d.core.lean.source import Positions
from prover3d.core.lean.types import Environment
from prover3d.core.library.analogy import Topic, analogues, topic
from prover3d.core.library.scope import Scope
from prover3d.core.library.steps import AdaptedStep, usable
from prover3d.core.library.traits import bucket, first_symbol
from prover3d.core.library.words import IDENTIFIER, name_words, roots

_NEIGHBOURS = 48
_WITH_ANALOGUES = 16
_THEOREM = re.compile(r"^(?:@\[.*\] )?(?:\w+ )?(?:theorem|lemma)\s+(\S+)", re.MULTILINE)
_GENERALISING = re.compile(r" generalizing((?: (?!with\b)[\w']+)+)")
_ARM = re.compile(r"^ {0,2}(\|[^\n]*?=>)", re.MULTILINE)


class _Context(Struct, frozen=True, cache_hash=True):
    locals: tuple[tuple[str, str, str], ...]
    """The name, role and head of each."""


class _EarlierStep(NamedTuple):
    text: str
    line: int
    head: str
    context: _Context
    topic: Topic
    features: frozenset[str]


# Equal contexts are mostly one object, which is quicker to look up.
_shared = functools.lru_cache(maxsize=1 << 12)(_Context)


def _features(key: str, locals_: Sequence[Local], name: tuple[str, ...]) -> frozenset[str]:
    target = re.sub(r"#\d+", "#", key).split("\t")[:-1]
    found = {*target, *map(" ".join, itertools.pairwise(target)), f"⊢{target[0]}", " ".join(target)}
    found.update(f"name {word}" for word in (*name, *map("_".join, itertools.pairwise(name))))
    for local in locals_:
        found.add(f"{local.role} {local.head}")
        if local.statement:
            found.update(_hypothesis_features(local.statement.conclusion))
    return frozenset(found)


@functools.lru_cache(maxsize=1 << 10)
def _hypothesis_features(key: str) -> list[str]:
    return [f"h {symbol}" for symbol in key.split("\t") if "#" not in symbol]


def _context(locals_: Iterable[Local]) -> _Context:
    return _shared(tuple((local.name, local.role, local.head) for local in locals_))


class NearbyProofs:
    def __init__(self) -> None:
        self._text = b""
        self._name: tuple[str, ...] = ()
        self._commands: list[tuple[int, list[_EarlierStep]]] = []  # where each ends, and its steps
        self._steps: list[_EarlierStep] = []
        self._postings: dict[str, tuple[float, np.typing.NDArray[np.intp]]] = {}
        self._norms: np.typing.NDArray[np.float64] = np.ones(0)
        self._analogues = functools.cache(analogues)

    def prepare(self, environment: Environment, theorem: str | None) -> None:
        """Read the commands before the hole's own, and no others."""
        positions, count = Positions(environment.text), environment.commands_before
        ends = environment.ask(protocol.ListCommandEnds())[:count]
        kept = min(len(self._commands), count)
        while kept and (
            self._commands[kept - 1][0] != ends[kept - 1]
            or not positions.data.startswith(self._text[: ends[kept - 1]])
        ):
            kept -= 1
        self._name = name_words(theorem)
        self._analogues.cache_clear()
        self._text, self._commands = positions.data, self._commands[:kept]
        for end, rows in zip(ends[kept:], environment.ask(protocol.ListSteps(kept, count)), strict=True):
            steps = []
            declared = _THEOREM.search(
                positions.data[self._commands[-1][0] if self._commands else 0 : end].decode()
            )
            name = name_words(declared and declared[1])
            for row in rows:
                line, column = positions.place(row.start)
                first, _, rest = positions.data[row.start : row.stop].decode().partition("\n")
                key, locals_ = row.goal.key, row.goal.locals
                visible = _context(local for local in locals_ if local.visible)
                goal = first_symbol(key), visible, topic(key, name), _features(key, locals_, name)
                steps += [
                    _EarlierStep(text, line, *goal) for text in _texts(first, rest, column, row.is_term)
                ]
            self._commands.append((end, steps))
        self._steps = [step for _, steps in self._commands for step in steps]
        rows_of: dict[str, list[int]] = defaultdict(list)
        for number, step in enumerate(self._steps):
            for feature in step.features:
                rows_of[feature].append(number)
        total = len(self._steps)
        self._postings = {
            key: (math.log(1 + total / len(rows)), np.array(rows)) for key, rows in rows_of.items()
        }
        self._norms = self._overlap(frozenset(self._postings))

    def near(self, shape: Shape, scope: Scope) -> list[AdaptedStep]:
        found: list[AdaptedStep] = []
        total = len(self._steps)
        if not total:
            return found
        features = _features(shape.key, shape.hypotheses, self._name)
        own = sum(self._postings.get(feature, (math.log(1 + total),))[0] for feature in sorted(features))
        overlap = self._overlap(features)
        similarity = overlap / (own + self._norms - overlap)
        recency = np.exp((np.arange(total) - total) / 25)
        merits = similarity + 0.08 * recency
        best = np.argsort(-merits, kind="stable")[: 3 * _NEIGHBOURS]
        context, ours, head = (
            _context(shape.hypotheses),
            topic(shape.key, self._name),
            first_symbol(shape.key),
        )
        seen: set[str] = set()
        measures = (each[best].tolist() for each in (merits, similarity, recency))
        for number, merit, near, recent in zip(best.tolist(), *measures, strict=True):
            step = self._steps[number]
            text = _renamed(step.text, *_renaming(step.context, context))
            if text is None or text in seen:
                continue
            seen.add(text)
            evidence = 3.0 * merit - 0.55 * math.log(len(seen))
            traits = (
                f"near:{bucket(near, 0.1, 0.2, 0.3, 0.45, 0.65, 0.9)}",
                f"rank:{bucket(len(seen), 1, 3, 8, 20)}",
                f"recent:{bucket(recent, 0.1, 0.5, 0.8)}",
                f"lines:{min(text.count(chr(10)), 3)}",
                f"head:{step.head == head}",
            )
            found.append(
                AdaptedStep(text, "nearby", f"from a proof at line {step.line}", merit, evidence, traits)
            )
            for variant in (
                self._analogues(text, step.topic, ours, scope) if len(seen) <= _WITH_ANALOGUES else ()
            ):
                origin = f"by analogy with line {step.line}"
                found.append(AdaptedStep(variant, "analogy", origin, merit, evidence, traits))
            if len(seen) == _NEIGHBOURS:
                break
        return found

    def _overlap(self, features: frozenset[str]) -> np.typing.NDArray[np.float64]:
        """For each step, the summed weight of those of the features that it has."""
        if not (shared := [self._postings[feature] for feature in sorted(features & self._postings.keys())]):
            return np.zeros(len(self._steps))
        weights, rows = zip(*shared, strict=True)
        each = np.repeat(weights, list(map(len, rows)))
        return np.bincount(np.concatenate(rows), each, len(self._steps)).astype(np.float64, copy=False)


def _texts(first: str, rest: str, column: int, is_term: bool) -> list[str]:
    """The step moved to column 0, and for one with arms, also its skeleton."""
    if is_term or any(line[:column].strip() for line in rest.split("\n")):
        rest = textwrap.indent(textwrap.dedent(rest), "  ")
    else:
        rest = "\n".join(line[column:] for line in rest.split("\n"))
    text = f"{'exact ' if is_term else ''}{first}\n{rest}".rstrip()
    texts = [text]
    if first.endswith(" with") and (arms := _ARM.findall(rest)):
        texts.append(first + "".join(f" {arm} ?_" for arm in arms))
    return list(filter(usable, texts))


@functools.lru_cache(maxsize=1 << 12)
def _renaming(theirs: _Context, ours: _Context) -> tuple[frozenset[tuple[str, str]], frozenset[str]]:
    """Our hypotheses for those of theirs that are missing here, and those for which we have none."""
    here, there = {name for name, _, _ in ours.locals}, {name for name, _, _ in theirs.locals}
    spare = [local for local in ours.locals if local[0] not in there]
    names = {}
    for name, role, head in theirs.locals:
        if name not in here:
            alike = [local for local in spare if local[1] == role]
            exact = [local for local in alike if local[2] == head]
            if match := next(iter(exact or (alike if role == "proof" or len(alike) == 1 else [])), None):
                names[name] = match[0]
                spare.remove(match)
    return frozenset(names.items()), frozenset(there - here - names.keys())


@functools.lru_cache(maxsize=1 << 14)
def _renamed(text: str, renamed: frozenset[tuple[str, str]], lacking: frozenset[str]) -> str | None:
    """None if the step needs a hypothesis that is lacking."""
    names = dict(renamed)

    def rename(word: re.Match[str]) -> str:
        first, dot, others = word[0].partition(".")
        return names.get(first, first) + dot + others

    def generalising(clause: re.Match[str]) -> str:
        kept = [name for name in clause[1].split() if name not in lacking]
        return f" generalizing {' '.join(kept)}" if kept else ""

    text = _GENERALISING.sub(generalising, text) if lacking else text
    if not lacking.isdisjoint(roots(text)):
        return None
    return text if roots(text).isdisjoint(names) else IDENTIFIER.sub(rename, text)
