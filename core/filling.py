"""Proving the holes of a file in order, each with the proofs before it in place."""

from collections.abc import Iterator, Sequence

import msgspec

from prover3d.core.lean.document import LeanFile
from prover3d.core.lean.source import fill
from prover3d.core.lean.types import Hole
from prover3d.core.prover import Prover
from prover3d.core.search.events import Result


def prove_in_order(
    prover: Prover, file: LeanFile, holes: Sequence[Hole], *, conditional: bool = False
) -> Iterator[tuple[Hole, Result, bool]]:
    """Each hole, its result, and whether its proof was kept: a conditional one only with `conditional`.

    So a proof that rests only on holes filled before it is proved, and can learn from their steps.
    """
    current, shift = file, 0
    for hole in holes:
        start, stop = file.positions.span(hole)
        place = current.positions.place
        moved = Hole(hole.file, *place(start + shift), *place(stop + shift), hole.theorem, hole.kind)
        result = msgspec.structs.replace(prover.attempt(current, moved), line=hole.line, column=hole.column)
        kept = result.status == "proved" or (conditional and result.status == "conditional")
        yield hole, result, kept
        if kept and result.proof:
            current = current.edited(fill(current.raw, {moved: result.proof}))
            shift += len(result.proof.encode()) - (stop - start)
