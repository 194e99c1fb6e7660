"""What a search learns from the tactics that it has run."""

import functools
import math
import re
from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from prover3d.core.generate.types import Candidate
from prover3d.core.lean.types import Outcome, Status
from prover3d.core.search.graph import Node

_CLOSERS = 4
_MALFORMED = ("invalid `grind` theorem", "invalid pattern", "Invalid field", "Unknown constant")


def _family(tactic: str) -> str:
    """The tactic that does the last and heaviest part of the work."""
    return tactic.rpartition("; ")[2].rpartition(" <;> ")[2].partition(" ")[0]


@functools.lru_cache(maxsize=1 << 14)
def _arguments(tactic: str) -> tuple[str, ...]:
    """What it has in square brackets."""
    listed = re.findall(r"\[([^\]]*)\]", tactic)
    return tuple(each for inside in listed for each in inside.split(", ") if each != "*")


@functools.lru_cache(maxsize=1 << 14)
def _uses(tactic: str) -> tuple[str, ...]:
    """A lemma that makes `simp` loop does so in `simp_all` too, but not in `grind`."""
    return tuple(f"{_family(tactic)[:4]} {each}" for each in _arguments(tactic))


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
        self._runs[_family(tactic)] += 1
        self._timeouts[_family(tactic)] += outcome.status == "timeout"
        if outcome.status == "timeout" or "maximum recursion depth" in outcome.message:
            self._stalls.update(_uses(tactic))
        else:
            self._finished.update(_uses(tactic))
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
        above = dict.fromkeys((each.tactic for each in edge.parent.candidates.all), "untried")
        above |= {tactic: outcome.status for tactic, outcome in edge.parent.ran.items()}
        spent = {each.lstrip("← ") for step in node.lineage() for each in _arguments(step.outcome.tactic)}
        return tuple(
            replace(each, traits=(*each.traits, *shared, *self._traits(each.tactic, above, spent)))
            for each in candidates
        )

    def _traits(self, tactic: str, above: dict[str, str], spent: set[str]) -> list[str]:
        """`above` is how each candidate fared at the parent, and `spent` what the steps so far used."""
        family, traits = _family(tactic), [f"parent:{above.get(tactic, 'absent')}"]
        if again := [each.lstrip("← ") in spent for each in _arguments(tactic)]:
            traits.append(f"spent:{any(again)}:{all(again)}")
        if tactic in self._latest:
            traits.append(f"elsewhere:{self._latest[tactic]}")
        if self._timeouts[family]:
            traits.append(f"timeouts:{round(math.log2(self._runs[family] / self._timeouts[family]))}")
        if stalls := sum(self._stalls[each] for each in _uses(tactic) if each not in self._finished):
            traits.append(f"stalls:{min(stalls.bit_length(), 3)}")
        return traits
