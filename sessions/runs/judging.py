"""From the results at a theorem's holes to the result for the theorem."""

from collections.abc import Sequence

from msgspec.structs import replace

from prover3d.core.edit.draft import Draft
from prover3d.core.errors import LoadError
from prover3d.core.lean.document import LeanFile
from prover3d.core.lean.types import Hole
from prover3d.core.search.events import Result
from prover3d.sessions.runs.manifest import Problem

_SUMS = (
    "seconds", "tactics_run", "candidates_generated", "steps", "generate_seconds", "filter_seconds",
    "tactic_seconds", "check_seconds", "restarts", "restart_seconds",
)  # fmt: skip


def row_holes(file: LeanFile, problem: Problem) -> list[Hole]:
    """The holes of the theorem that a row names, or else those of every theorem after its header."""
    holes, ending = file.holes(), f".{problem.theorem or ''}"
    own = {at: command for at, command in enumerate(file.commands()) if command.start >= problem.header_bytes}
    wanted: Sequence[int | None] = (
        [at for at, command in own.items() if any(f".{name}".endswith(ending) for name in command.names)]
        or [at for at, command in own.items() if command.is_theorem]
        or [hole.command for hole in holes]
    )
    holes = [hole for hole in holes if hole.command in wanted]
    if not holes or holes[-1].command != wanted[-1]:
        raise LoadError("Lean finds no hole in this row's theorem: it has a proof, or does not elaborate.")
    if all(hole.kind == "data" for hole in holes if hole.command == wanted[-1]):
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
