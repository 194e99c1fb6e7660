"""Steps from the earlier proofs in the file, taken from the most similar goals and adapted to this one."""

import itertools
import math
import re
import textwrap
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from prover3d.core.generate.builtin.adapted import Adapted
from prover3d.core.generate.builtin.analogy import analogues
from prover3d.core.generate.builtin.paths import name_of
from prover3d.core.generate.builtin.relevance import name_words
from prover3d.core.generate.builtin.scope import Scope
from prover3d.core.generate.builtin.view import IDENTIFIER, Goal, bucket
from prover3d.core.lean import protocol
from prover3d.core.lean.protocol import Shape
from prover3d.core.lean.source import Positions
from prover3d.core.lean.types import Environment

_NEIGHBOURS = 48
_LONGEST = 500
_USELESS = re.compile(r"\b(sorry|admit)\b|^(·|\.\s|case\b|next\b|done$|skip$|rename_i\b[^\n;]*$)")
_THEOREM = re.compile(r"^(?:@\[.*\] )?(?:\w+ )?(?:theorem|lemma)\s+(\S+)", re.MULTILINE)
_GENERALISING = re.compile(r" generalizing((?: (?!with\b)[\w']+)+)")
_ARM = re.compile(r"^ {0,2}(\|[^\n]*?=>)", re.MULTILINE)


@dataclass(frozen=True)
class Precedent:
    text: str
    line: int
    shape: Shape
    name: tuple[str, ...]
    """The words of its theorem's name."""
    features: frozenset[str]


def _features(shape: Shape, name: tuple[str, ...]) -> frozenset[str]:
    target = re.sub(r"#\d+", "#", shape.target).split("\t")[:-1]
    found = {*target, *map(" ".join, itertools.pairwise(target)), f"⊢{target[0]}", " ".join(target)}
    found.update(f"name {word}" for word in (*name, *map("_".join, itertools.pairwise(name))))
    for hypothesis in shape.hypotheses:
        found.add(f"{hypothesis.role} {hypothesis.head}")
        if hypothesis.statement:
            found.update(
                f"h {symbol}" for symbol in hypothesis.statement.conclusion.split("\t") if "#" not in symbol
            )
    return frozenset(found)


class Precedents:
    def __init__(self) -> None:
        self._text = b""
        self._name: tuple[str, ...] = ()
        self._commands: list[tuple[int, list[Precedent]]] = []  # where each ends, and its steps
        self._steps: list[Precedent] = []
        self._postings: dict[str, tuple[float, np.typing.NDArray[np.intp]]] = {}
        self._norms = np.ones(0)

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
        self._name = tuple(name_words(theorem))
        self._text, self._commands = positions.data, self._commands[:kept]
        for end, rows in zip(ends[kept:], environment.ask(protocol.ListSteps(kept, count)), strict=True):
            steps = []
            declared = _THEOREM.search(
                positions.data[self._commands[-1][0] if self._commands else 0 : end].decode()
            )
            name = tuple(name_words(declared and declared[1]))
            for row in rows:
                line, column = positions.place(row.start)
                first, _, rest = positions.data[row.start : row.stop].decode().partition("\n")
                for text in _texts(first, rest, column, row.is_term):
                    steps.append(Precedent(text, line, row.shape, name, _features(row.shape, name)))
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

    def near(self, goal: Goal, scope: Scope) -> list[Adapted]:
        found: list[Adapted] = []
        total = len(self._steps)
        if not total:
            return found
        features = _features(goal.shape, self._name)
        own = sum(self._postings.get(feature, (math.log(1 + total),))[0] for feature in sorted(features))
        overlap = self._overlap(features)
        similarity = overlap / (own + self._norms - overlap)
        recency = np.exp((np.arange(total) - total) / 25)
        merit = similarity + 0.08 * recency
        seen: set[str] = set()
        for number in np.argsort(-merit, kind="stable")[: 3 * _NEIGHBOURS].tolist():
            step, near = self._steps[number], float(similarity[number])
            text = _renamed(step, goal)
            if text is None or text in seen:
                continue
            seen.add(text)
            score = -2.3 + 3.0 * float(merit[number]) - 0.55 * math.log(len(seen))
            traits = (
                f"near:{bucket(near, 0.1, 0.2, 0.3, 0.45, 0.65, 0.9)}",
                f"rank:{bucket(len(seen), 1, 3, 8, 20)}",
                f"recent:{bucket(float(recency[number]), 0.1, 0.5, 0.8)}",
                f"lines:{min(text.count(chr(10)), 3)}",
                f"head:{name_of(step.shape.target.partition(chr(9))[0]) == goal.target.head}",
            )
            worth = float(merit[number])
            found.append(Adapted(text, score, worth, f"from a proof at line {step.line}", "nearby", traits))
            if len(seen) <= 16:
                theirs, ours = (step.shape.target, step.name), (goal.shape.target, self._name)
                found += [
                    Adapted(
                        variant, score + 0.3, worth, f"by analogy with line {step.line}", "analogy", traits
                    )
                    for variant in analogues(text, theirs, ours, scope)
                ]
            if len(seen) == _NEIGHBOURS:
                break
        return found

    def _overlap(self, features: frozenset[str]) -> np.typing.NDArray[np.float64]:
        sums = np.zeros(len(self._steps))
        for feature in sorted(features & self._postings.keys()):
            weight, rows = self._postings[feature]
            sums[rows] += weight
        return sums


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


def usable(text: str) -> bool:
    return 0 < len(text) <= _LONGEST and not _USELESS.search(text)


def _renamed(step: Precedent, goal: Goal) -> str | None:
    """Put this goal's hypotheses for those of the step's goal that are missing here, if it has such."""
    here = {local.name for local in goal.locals}
    theirs = [each for each in step.shape.hypotheses if each.visible]
    shared = here & {each.name for each in theirs}
    spare = [local for local in goal.locals if local.name not in shared]
    names = {}
    for each in theirs:
        if each.name not in here:
            alike = [local for local in spare if local.about.role == each.role]
            exact = [local for local in alike if local.about.head == each.head]
            if match := next(iter(exact or (alike if each.statement or len(alike) == 1 else [])), None):
                names[each.name] = match.name
                spare.remove(match)

    def rename(word: re.Match[str]) -> str:
        first, dot, others = word[0].partition(".")
        return names.get(first, first) + dot + others

    def generalising(clause: re.Match[str]) -> str:
        kept = [name for name in clause[1].split() if name not in lacking]
        return f" generalizing {' '.join(kept)}" if kept else ""

    lacking = {each.name for each in theirs} - here - names.keys()
    text = _GENERALISING.sub(generalising, step.text) if lacking else step.text
    if lacking and any(word.partition(".")[0] in lacking for word in IDENTIFIER.findall(text)):
        return None
    return IDENTIFIER.sub(rename, text) if names else text
