"""From the results at a theorem's holes to the result for the theorem."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from prover3d.core.errors import LoadError
from prover3d.core.lean.document import LeanFile
from prover3d.core.lean.draft import Draft
from prover3d.core.lean.types import Hole
from prover3d.core.search.events import Result

_SUMS = (
    "seconds", "tactics_run", "candidates_generated", "steps", "generate_seconds", "filter_seconds",
    "tactic_seconds", "check_seconds", "restarts", "restart_seconds",
)  # fmt: skip


def row_holes(file: LeanFile, name: str | None) -> list[Hole]:
    """The holes of the theorem that a row names. If it has none of that name, all of the row's."""
    holes = file.holes()
    if name and re.search(rf"\b(?:theorem|lemma)\s+(?:\S+\.)?{re.escape(name)}(?![\w'.])", file.text):
        named = {hole.command for hole in holes if f".{hole.theorem}".endswith(f".{name}")}
        named = named or {hole.command for hole in holes if f".{name}." in f".{hole.theorem}"}
        holes = [hole for hole in holes if hole.command in named]
    if not holes:
        raise LoadError("Lean finds no hole in this row's theorem: it has a proof, or does not elaborate.")
    if all(hole.kind == "data" for hole in holes):
        raise LoadError("This row's statement is not a proposition.")
    return [hole for hole in holes if hole.kind != "data"]


def for_theorem(last: Result) -> Result:
    """The result at the hole that was filled last answers for the whole declaration."""
    if last.status == "proved" and last.theorem_proved is False:
        return replace(last, status="conditional", rests_on=last.theorem_rests_on)
    return last


def for_row(draft: Draft, holes: Sequence[Hole], results: Sequence[Result]) -> Result:
    """One result for a row. `results` ends at the first hole that got no proof."""
    sums = {name: round(sum(getattr(result, name) for result in results), 4) for name in _SUMS}
    if results[-1].proof is None:
        where = f"at hole {len(results)} of {len(holes)}: " if holes[1:] else ""
        return replace(results[-1], reason=where + results[-1].reason, **sums)
    lasts = {hole.command: result for hole, result in zip(holes, results, strict=True)}.values()
    worst = for_theorem(next((each for each in lasts if not each.theorem_proved), results[-1]))
    rests_on = tuple(dict.fromkeys(name for each in lasts for name in each.theorem_rests_on))
    span = draft.original.positions.span
    proof = draft.file.positions.data[span(holes[0])[0] : draft.forward(span(holes[-1])[1])].decode()
    return replace(worst, proof=proof, rests_on=rests_on, theorem_rests_on=rests_on, **sums)
