"""Having Lean judge each proof that the graph holds, and keeping the best verdict."""

from collections.abc import Sequence

from prover3d.core.lean.types import TacticRunner, Verdict
from prover3d.core.search.conclude import conclude
from prover3d.core.search.graph import Graph, Node


class Checker:
    def __init__(self, runner: TacticRunner, graph: Graph, roots: Sequence[Node]) -> None:
        self._runner, self._graph, self._roots = runner, graph, roots
        self._judged: object = None
        self.best: Verdict | None = None
        """Never a rejection."""
        self.steps = 0
        self.refusal: Verdict | None = None
        """The latest rejection."""

    @property
    def proved(self) -> bool:
        return self.best is not None and self.best.status == "proved" and not self.best.warnings

    @property
    def waiting(self) -> bool:
        """Whether the graph holds a proof that has had no verdict."""
        return not self.proved and all(root.closed for root in self._roots) and self._proofs() != self._judged

    def check(self, limit: float) -> Verdict:
        """Unless the verdict is a clean proof, the step at fault is given up, to make way for another."""
        verdict, steps, suspect = conclude(self._runner, self._roots, limit)
        if verdict.status == "rejected":
            self.refusal = verdict
        elif not self.best or _rank(verdict) < _rank(self.best):
            self.best, self.steps = verdict, steps
        if not verdict.finished:
            return verdict
        self._judged = self._proofs()
        if not self.proved and (
            verdict.status == "rejected" or all(root.status == "proved" for root in self._roots)
        ):
            self._judged = None
            self._graph.ban(suspect)
        return verdict

    def _proofs(self) -> object:
        return [(root.status, root.proof) for root in self._roots]


def _rank(verdict: Verdict) -> tuple[bool, int]:
    return verdict.status != "proved", len(verdict.warnings)
