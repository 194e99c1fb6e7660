"""From a closed graph to Lean's verdict, and from a bad verdict to the step at fault."""

import time
from collections.abc import Sequence

from prover3d.core.lean.types import TacticRunner, Verdict
from prover3d.core.search.graph import Edge, Node
from prover3d.core.search.polish import Polisher, Proof, proof_of
from prover3d.core.search.script import lines, render

_POLISH_SECONDS = 3.0


def conclude(runner: TacticRunner, roots: Sequence[Node], limit: float) -> tuple[Verdict, int, Edge]:
    """The best verdict in `limit` seconds, its number of steps, and the edge to give up for a better."""
    found = [proof_of(root) for root in roots]
    # The check runs every step again, so a slow proof that was found at the last moment needs that time too.
    again = sum(step.outcome.seconds for proof in found for step in proof.walk() if step.outcome)
    deadline = time.monotonic() + limit + 2 * again
    polisher = Polisher(runner, min(limit / 2, _POLISH_SECONDS))

    def check(proofs: list[Proof]) -> tuple[Verdict, list[Proof]]:
        return runner.check(
            [render(proof) for proof in proofs], max(0.1, deadline - time.monotonic())
        ), proofs

    verdict, proofs = check([polisher.polish(proof) for proof in found])
    if verdict.status == "rejected" and verdict.finished and proofs != found:
        verdict, proofs = check(found)
    if verdict.warnings and (squeezed := [polisher.squeeze(proof) for proof in proofs]) != proofs:
        tidier = check(squeezed)
        if tidier[0].status == verdict.status and len(tidier[0].warnings) < len(verdict.warnings):
            verdict, proofs = tidier
    return verdict, sum(1 for proof in proofs for _ in proof.walk()), _suspect(roots, proofs, verdict)


def _suspect(roots: Sequence[Node], proofs: list[Proof], verdict: Verdict) -> Edge:
    edges, waiting = [], list(roots)
    while waiting:
        if edge := waiting.pop().proof:
            edges.append(edge)
            waiting += edge.children
    at_fault = [edge for edge in edges if edge.outcome.recursive and verdict.status == "rejected"]
    script = lines(proofs[0])
    if len(proofs) == 1 and verdict.line is not None and 0 <= verdict.line < len(script):
        step = script[verdict.line][1]
        at_fault += [edge for edge in edges if isinstance(step, Proof) and edge.parent.state == step.state]
    return (at_fault or edges[-1:])[0]
