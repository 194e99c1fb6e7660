"""Making a found proof one that a person would keep: no dead steps and no idle arguments."""

from __future__ import annotations

import itertools
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass

from prover3d.core.lean.types import Outcome, State, TacticRunner
from prover3d.core.search.graph import Node
from prover3d.core.search.script import RENAMING, Step

_LEMMA_LIST = re.compile(r"\b(?:simp|simp_all|simpa|grind|dsimp|norm_num)(?: only| \+\w+)* \[")
_GENERALISING = re.compile(r" generalizing [^<\n]*?(?= <;>| with\b)")


@dataclass(frozen=True)
class Proof(Step):
    """A step with what it was run on."""

    children: tuple[Proof, ...]
    state: State | None = None
    outcome: Outcome | None = None

    def walk(self) -> Iterator[Proof]:
        yield self
        for child in self.children:
            yield from child.walk()


def proof_of(node: Node) -> Proof:
    assert node.proof, "only a closed node has a proof"
    outcome = node.proof.outcome
    return Proof(outcome.tactic, tuple(map(proof_of, node.proof.children)), node.state, outcome)


class Polisher:
    """Every change is run in Lean before it is kept. Out of time, it keeps what it has."""

    def __init__(self, runner: TacticRunner, seconds: float) -> None:
        self._runner = runner
        self._deadline = time.monotonic() + seconds

    def polish(self, proof: Proof) -> Proof:
        assert proof.state
        proof = Proof(proof.tactic, tuple(map(self.polish, proof.children)), proof.state, proof.outcome)
        while simpler := next(
            filter(None, (self._replay(proof.state, other) for other in _simpler(proof))), None
        ):
            proof = simpler
        return proof

    def squeeze(self, proof: Proof) -> Proof:
        """What some linters ask for: no `<;>` for one goal, and `simp only` where goals are left."""
        proof = Proof(proof.tactic, tuple(map(self.squeeze, proof.children)), proof.state, proof.outcome)
        while " <;> " in proof.tactic:
            plain = Proof(proof.tactic.replace(" <;> ", "; ", 1), proof.children, None, proof.outcome)
            if (replayed := self._replay(proof.state, plain)) is None:
                break
            proof = replayed
        asking = re.sub(r"\b(simp|simp_all)\b(?! only|\?)", r"\1?", proof.tactic, count=1)
        if proof.children and asking != proof.tactic:
            return self._replay(proof.state, Proof(asking, proof.children, None, proof.outcome)) or proof
        return proof

    def _replay(self, state: State | None, proof: Proof) -> Proof | None:
        assert state and proof.outcome
        if state == proof.state:
            return proof
        limit = min(self._deadline - time.monotonic(), 0.2 + 3 * proof.outcome.seconds)
        if limit <= 0:
            return None
        (outcome,) = self._runner.run(state, [proof.tactic], lambda: limit)
        no_worse = (
            set(outcome.rests_on) <= set(proof.outcome.rests_on)
            and outcome.recursive <= proof.outcome.recursive
        )
        if not outcome.succeeded or not no_worse or len(outcome.states) not in (0, len(proof.children)):
            return None
        children = []
        for child_state, child in zip(outcome.states, proof.children, strict=False):
            if (replayed := self._replay(child_state, child)) is None:
                return None
            children.append(replayed)
        return Proof(outcome.tactic, tuple(children), state, outcome)


def _simpler(proof: Proof) -> Iterator[Proof]:
    yield from proof.children
    tactics = [
        _GENERALISING.sub("", proof.tactic, count=1),
        *_without_an_argument(proof.tactic),
        RENAMING.sub("", proof.tactic),
    ]
    yield from (
        Proof(tactic, proof.children, None, proof.outcome) for tactic in tactics if tactic != proof.tactic
    )


def _without_an_argument(tactic: str) -> Iterator[str]:
    for opening in _LEMMA_LIST.finditer(tactic):
        depth, cuts = 0, [opening.end() - 1]
        for index in range(opening.end(), len(tactic)):
            depth += (tactic[index] in "([{⟨") - (tactic[index] in ")]}⟩")
            if depth < 0 or (depth == 0 and tactic[index] == ","):
                cuts.append(index)
            if depth < 0:
                break
        arguments = [tactic[start + 1 : stop].strip() for start, stop in itertools.pairwise(cuts)]
        for index in range(len(arguments)):
            kept = arguments[:index] + arguments[index + 1 :]
            yield tactic[: cuts[0] - 1] + (f" [{', '.join(kept)}]" if kept else "") + tactic[cuts[-1] + 1 :]
