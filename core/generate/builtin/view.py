"""A goal as the rules see it, and the sheet on which they write candidates."""

import functools
import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from prover3d.core.generate.builtin.paths import Term
from prover3d.core.generate.types import ROUTINE, Candidate
from prover3d.core.lean.protocol import Constant, Hypothesis, Shape

FROM_GOAL = "made from the goal"
IDENTIFIER = re.compile(r"(?<![\w.'?!])[^\W\d][\w'?!]*(?:\.[^\W\d][\w'?!]*)*")
_TACTIC_NAME = re.compile(r"(?:^|;>?|\bby|=>|[(·])\s*(\w+)", re.MULTILINE)
_GRIND_LIST = re.compile(r"\bgrind \[([^][]*)\]")


@dataclass(frozen=True)
class Local:
    name: str
    """One that can be typed, after `rename_i` if need be."""
    about: Hypothesis
    term: Term | None
    """A proof's conclusion."""

    @property
    def symbol(self) -> str:
        return f"#{self.about.index}/0\t"

    @property
    def plain(self) -> bool:
        """Whether it is a proof that takes no arguments."""
        statement = self.about.statement
        return statement is not None and not statement.premises and not statement.variables


class Goal:
    def __init__(self, shape: Shape, steps: tuple[str, ...], known: Callable[[str], Constant | None]) -> None:
        self.shape = shape
        self.steps = steps
        self.known = known
        self.target = Term(shape.target)
        self.symbols = set(self.target.symbols)
        self.constants = {*shape.constants, *(name for each in shape.hypotheses for name in each.constants)}
        self._taken = {each.name for each in shape.hypotheses if each.visible}
        self.locals = [self._local(each) for each in shape.hypotheses]
        self.proofs = [local for local in self.locals if local.term]
        self.all_symbols = self.symbols.union(*(local.term.symbols for local in self.locals if local.term))
        self.data = [local for local in self.locals if local.about.role == "data"]
        self.hidden = [local.name for local in self.locals if not local.about.visible]

    def fresh(self, wanted: list[str], freed: str = "") -> list[str]:
        """Names like the wanted ones, distinct and not in use."""
        taken, names = self._taken - {freed}, []
        for name in wanted:
            names.append(next(variant for variant in _variants(name) if variant not in taken))
            taken.add(names[-1])
        return names

    def _local(self, about: Hypothesis) -> Local:
        name = about.name
        if not about.visible:
            name = self.fresh([("ih" if "ih" in name else "h") if about.statement else name])[0]
            self._taken.add(name)
        return Local(name, about, Term(about.statement.conclusion) if about.statement else None)


def _variants(name: str) -> Iterator[str]:
    name = name if IDENTIFIER.fullmatch(name) and name != "_" else "x"
    yield from (name, f"{name}'")
    yield from (f"{name}{number}" for number in range(1, 1 << 30))


class Sheet:
    """Scores are logarithms of weights. A tactic that several rules propose gets the sum of their weights."""

    def __init__(self, goal: Goal, missing: set[str]) -> None:
        self._goal = goal
        self._missing = missing
        self.common: list[str] = []
        """Traits of the goal, which every candidate gets."""
        self._routine: set[str] = set()
        self._entries: dict[str, tuple[float, str, tuple[str, ...]]] = {}

    def add(
        self, tactic: str, score: float, origin: str, rule: str, *traits: str, routine: bool = False
    ) -> None:
        if self._missing and not self._missing.isdisjoint(_tactic_names(tactic)):
            return
        if routine:
            self._routine.add(tactic)
        self._put(tactic, score, origin, (f"rule:{rule}", *traits, *(f"{rule}:{trait}" for trait in traits)))

    def mend_grind_calls(self, refused_among: Callable[[set[str]], set[str]]) -> None:
        """Take out each parameter that `grind` would refuse, since one such fails the whole call."""
        calls = {tactic: names for tactic in self._entries if (names := _grind_parameters(tactic))}
        refused = refused_among(set().union(*calls.values()))

        def mended(call: re.Match[str]) -> str:
            return "grind" + lemma_list([name for name in call[1].split(", ") if name not in refused])

        for tactic in (tactic for tactic, names in calls.items() if names & refused):
            self._put(new := _GRIND_LIST.sub(mended, tactic), *self._entries.pop(tactic))
            if tactic in self._routine:
                self._routine.add(new)

    def _put(self, tactic: str, score: float, origin: str, traits: tuple[str, ...]) -> None:
        if old := self._entries.get(tactic):
            if old[0] > score:
                origin = old[1]
            traits = tuple(dict.fromkeys(old[2] + traits))[:40]
            score = max(score, old[0]) + math.log1p(math.exp(-abs(score - old[0])))
        self._entries[tactic] = (score, origin, traits)

    def best(self, n: int, *, with_routine: bool) -> list[Candidate]:
        routine = self._routine if with_routine else set()
        ranked = sorted(self._entries.items(), key=lambda entry: (entry[0] not in routine, -entry[1][0]))[:n]
        total = math.log(sum(math.exp(score) for _, (score, _, _) in ranked)) if ranked else 0.0
        steps = self._goal.steps
        last = IDENTIFIER.search(steps[-1].split("; ")[-1]) if steps else None
        after = f"after:{last[0] if last else ''}"
        common = (*self.common, after, f"depth:{min(len(steps), 5)}")
        return [
            Candidate(
                self._named(tactic),
                score - total,
                origin,
                (*traits, f"{traits[0]}:{after}", *common, *[ROUTINE] * (tactic in routine)),
            )
            for tactic, (score, origin, traits) in ranked
        ]

    def _named(self, tactic: str) -> str:
        """Give names to the inaccessible hypotheses that the tactic uses."""
        hidden = self._goal.hidden
        if not hidden:
            return tactic
        words = {word.partition(".")[0] for word in IDENTIFIER.findall(tactic)}
        names = " ".join(name if name in words else "_" for name in hidden)
        names = re.sub(r"^(_( |$))+", "", names)
        return f"rename_i {names}; {tactic}" if names else tactic


@functools.lru_cache(maxsize=1 << 14)
def _tactic_names(tactic: str) -> list[str]:
    return _TACTIC_NAME.findall(tactic)


@functools.lru_cache(maxsize=1 << 14)
def _grind_parameters(tactic: str) -> set[str]:
    return {name for listed in _GRIND_LIST.findall(tactic) for name in listed.split(", ")}


def bucket(value: float, *bounds: float) -> int:
    return sum(value > bound for bound in bounds)


def lemma_list(names: list[str]) -> str:
    return f" [{', '.join(names)}]" if names else ""
