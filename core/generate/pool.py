"""Several generators as one: their scores on one scale, and the slow ones on a thread of their own."""

import heapq
import itertools
import math
import re
from collections.abc import Sequence, Sized
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import NamedTuple

import numpy as np

from prover3d.core.errors import Prover3DError
from prover3d.core.generate.listed import ListGenerator
from prover3d.core.generate.types import Candidate, Generator, HasSlowRules, Query, SlowRule
from prover3d.core.lean.types import TacticRunner

_FENCED = re.compile(r"\s*```(?:lean4?)?(.*?)(?:```.*)?", re.DOTALL)


def gather(generator: Generator, query: Query) -> list[Candidate]:
    """The likeliest N of its candidates, in its order. One that yields them may never end, so the first N."""
    given = generator.propose(query)
    if isinstance(generator, ListGenerator):
        return list(given)
    candidates = list(given if isinstance(given, Sized) else itertools.islice(given, query.n))
    for candidate in candidates:
        if not (isinstance(candidate, Candidate) and math.isfinite(candidate.logp)):
            raise Prover3DError(f"A generator gave {candidate!r}. Give a Candidate with a finite logp.")
    best = heapq.nlargest(query.n, range(len(candidates)), key=lambda at: candidates[at].logp)
    return [candidates[at] for at in sorted(best)]


class Proposal(NamedTuple):
    candidates: tuple[Candidate, ...]
    """Distinct, and the likeliest first."""
    generated: int
    """How many there were before repeats were merged."""
    slow_rules: tuple[SlowRule, ...]


class GeneratorPool:
    def __init__(self, generators: Sequence[Generator]) -> None:
        self._fast = [generator for generator in generators if not generator.slow]
        self._slow = [generator for generator in generators if generator.slow]
        self._with_rules = [generator for generator in self._fast if isinstance(generator, HasSlowRules)]
        self._thread = ThreadPoolExecutor(1)
        self._pending: dict[str, Future[list[list[Candidate]]]] = {}
        self.slow = bool(self._slow)

    def prepare(self, runner: TacticRunner) -> None:
        wait([future for future in self._pending.values() if not future.cancel()])
        self._pending.clear()
        for generator in self._fast + self._slow:
            generator.prepare(runner)

    def prefetch(self, query: Query) -> None:
        if self.slow and query.state.key not in self._pending:
            work = self._thread.submit(lambda: [gather(each, query) for each in self._slow])
            self._pending[query.state.key] = work

    def propose(self, query: Query, limit: float | None) -> Proposal | None:
        """None if the slow generators take more than `limit` seconds."""
        self.prefetch(query)
        if self.slow and not wait([self._pending[query.state.key]], limit).done:
            return None
        lists = [gather(each, query) for each in self._fast]
        slow_rules = tuple(rule for each in self._with_rules for rule in each.slow_rules(query))
        if self.slow:
            lists += self._pending.pop(query.state.key).result()
        merged: dict[str, Candidate] = {}
        for candidates in filter(None, lists):
            # Pooled generators each get an equal share of the probability. One alone keeps its own scores.
            total = np.logaddexp.reduce([each.logp for each in candidates]) if len(lists) > 1 else 0.0
            shift = float(total) + math.log(len(lists))
            for candidate in candidates:
                fenced = _FENCED.fullmatch(candidate.tactic)
                tactic, logp = (fenced[1] if fenced else candidate.tactic).strip(), candidate.logp - shift
                if tactic and (tactic not in merged or merged[tactic].logp < logp):
                    merged[tactic] = Candidate(tactic, logp, candidate.origin, candidate.traits)
        ranked = sorted(merged.values(), key=lambda candidate: -candidate.logp)
        return Proposal(tuple(ranked), sum(map(len, lists)), slow_rules)

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)
        for generator in self._with_rules:
            generator.close()
