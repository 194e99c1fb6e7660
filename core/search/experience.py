"""What a search learns from the tactics that it has run."""

import functools
import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from prover3d.core.generate.types import Candidate
from prover3d.core.lean.types import Outcome, Status
from prover3d.core.search.graph import Node

_CLOSERS = 4
_LIST = re.compile(r"\[([^\]]*)\]")
_SPENT = {(some, every): f"spent:{some}:{every}" for some in (False, True) for every in (False, True)}
_MALFORMED = ("invalid `grind` theorem", "invalid pattern", "Invalid field", "Unknown constant")


class _Parts(NamedTuple):
    family: str
    """The tactic that does the last and heaviest part of the work."""
    names: frozenset[str]
    """What it has in square brackets."""
    uses: tuple[str, ...]
    """Each of those with its family. A lemma that makes `simp` loop does so in `simp_all`, not in `grind`."""


@functools.lru_cache(maxsize=1 << 14)
def _parts(tactic: str) -> _Parts:
    family = tactic.rpartition("; ")[2].rpartition(" <;> ")[2].partition(" ")[0]
    listed = [each for inside in _LIST.findall(tactic) for each in inside.split(", ") if each != "*"]
    names = frozenset(each.lstrip("← ") for each in listed)
    return _Parts(family, names, tuple(f"{family[:4]} {each}" for each in listed))


class Experience:
    """Tells the transition model, through traits, how a candidate has fared at other goals.

    It counts outcomes and never seconds, so that a budget counted in tactics still repeats.
    """

    def __init__(self) -> None:
        self._latest: dict[str, Status] = {}
        self._runs: Counter[str] = Counter()
        self._timeouts: Counter[str] = Counter()
        self._stalls: Counter[str] = Counter()
        self._finished: set[str] = set()
        self.closers: tuple[str, ...] = ()
        self.malformed: frozenset[str] = frozenset()

    def note(self, tactic: str, outcome: Outcome) -> None:
        if self._latest.get(tactic) != "solved":
            self._latest[tactic] = outcome.status
        family, _, uses = _parts(tactic)
        self._runs[family] += 1
        self._timeouts[family] += outcome.status == "timeout"
        if outcome.status == "timeout" or "maximum recursion depth" in outcome.message:
            self._stalls.update(uses)
        else:
            self._finished.update(uses)
        if outcome.message.startswith(_MALFORMED):
            self.malformed |= {tactic}
        if outcome.closes and not tactic.startswith("rename_i"):
            self.closers = tuple(dict.fromkeys([tactic, *self.closers]))[:_CLOSERS]

    def annotate(self, node: Node, candidates: Sequence[Candidate]) -> tuple[Candidate, ...]:
        if not node.depth:
            return tuple(candidates)
        edge = node.parents[0]
        growth = round(4 * math.log(len(node.state.text) / len(edge.parent.state.text)))
        shared = (
            f"growth:{min(max(growth, -3), 3)}",
            f"siblings:{min(len(edge.children), 3)}",
            f"waited:{(len(edge.parent.ran) // 8).bit_length()}",
            f"context:{node.state.context == edge.parent.state.context}",
        )
        above = dict.fromkeys((each.tactic for each in edge.parent.candidates.all), "parent:untried")
        above |= {tactic: f"parent:{outcome.status}" for tactic, outcome in edge.parent.ran.items()}
        spent = {name for step in node.lineage() for name in _parts(step.outcome.tactic).names}
        stalling = {use: count for use, count in self._stalls.items() if use not in self._finished}
        timeouts = {
            family: f"timeouts:{round(math.log2(self._runs[family] / count))}"
            for family, count in self._timeouts.items()
            if count
        }

        def traits(tactic: str) -> tuple[str, ...]:
            family, names, uses = _parts(tactic)
            found = [*shared, above.get(tactic, "parent:absent")]
            if names:
                found.append(_SPENT[not spent.isdisjoint(names), spent >= names])
            if tactic in self._latest:
                found.append(f"elsewhere:{self._latest[tactic]}")
            if family in timeouts:
                found.append(timeouts[family])
            if stalling and (stalls := sum(stalling.get(use, 0) for use in uses)):
                found.append(f"stalls:{min(stalls.bit_length(), 3)}")
            return tuple(found)

        return tuple(
            Candidate(each.tactic, each.logp, each.origin, each.traits + traits(each.tactic))
            for each in candidates
        )
