"""Proving the holes of a file in order, each with the proofs before it in place."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from msgspec.structs import replace

from prover3d.core.edit.draft import Draft
from prover3d.core.lean.document import LeanFile
from prover3d.core.lean.types import Hole, PassedOver
from prover3d.core.prover import Prover
from prover3d.core.search.events import Event, Result
from prover3d.core.settings import Settings


def prove_in_order(
    prover: Prover, file: LeanFile, holes: Sequence[Hole], *, conditional: bool = False
) -> Iterator[tuple[Hole, Result, bool]]:
    """Each hole, its result, and whether its proof was kept: a conditional one only with `conditional`.

    So a proof that rests only on holes filled before it is proved, and can learn from their steps.
    """
    draft = Draft(file)
    for hole in holes:
        result = prove_into(prover, draft, hole, conditional=conditional)
        yield hole, result, hole in draft.proofs


def prove_into(
    prover: Prover,
    draft: Draft,
    hole: Hole,
    *,
    conditional: bool,
    on_event: Callable[[Event], None] | None = None,
    settings: Settings | None = None,
) -> Result:
    """Search at a hole of the draft's original, and put the proof in the draft."""
    result = prover.attempt(draft.file, draft.moved(hole), on_event, settings)
    if result.proof and (conditional or result.status == "proved"):
        draft.put({hole: result.proof})
    return replace(result, line=hole.line, column=hole.column)


def hidden_sorries(file: LeanFile, proofs: Mapping[Hole, str], line: int | None = None) -> list[PassedOver]:
    """With these proofs in place, each `sorry` that Lean still finds and no open hole explains.

    With `line`, only in the declaration around it.
    """
    holes, draft = file.holes(line), Draft(file, proofs)
    explained = {hole.command for hole in holes if hole not in proofs}
    if line is None:
        found = draft.file.unfinished()
    else:
        wanted = {hole.command or 0 for hole in holes}
        found = [
            each for each in draft.file.unfinished(max(wanted, default=-1) + 1) if each.command in wanted
        ]
    return [
        PassedOver(
            *file.positions.place(draft.backward(each.offset)),
            "`stop` gives up on the rest of the proof. Put `sorry` in its place"
            if each.is_stop
            else "a `sorry` comes in here through a macro, a tactic or another declaration's statement",
            counts=True,
        )
        for each in found
        if each.is_stop or each.command not in explained
    ]
