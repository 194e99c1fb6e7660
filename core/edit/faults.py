"""What proofs would spoil in the file around them."""

import bisect
import itertools
from collections import Counter
from collections.abc import Iterator, Mapping

from prover3d.core.edit.draft import Draft
from prover3d.core.lean.document import LeanFile
from prover3d.core.lean.protocol import Declared
from prover3d.core.lean.types import Hole
from prover3d.core.lean.verdict import change, gist


def find_fault(draft: Draft) -> str | None:
    """Why the draft must not be written, if it must not."""
    for holes in _declarations(draft):
        before = _declared(draft, holes, filled=False)
        # A theorem's type is fixed before its proof is read, and a long proof is costly to check again.
        fixed = all(each.value is None for each in before.fingerprints)
        if not fixed and (changed := change(before, _declared(draft, holes, filled=True))):
            return f"that would change {changed}."
    return _new_error(draft)


def without_faults(file: LeanFile, proofs: Mapping[Hole, str]) -> tuple[Draft, dict[Hole, str]]:
    """A draft that may be written, and why each proof that it lacks is left out."""
    kept = sorted(proofs, key=file.positions.span)
    refused: dict[Hole, str] = {}

    def first(count: int) -> Draft:
        return Draft(file, {hole: proofs[hole] for hole in kept[:count]})

    while kept and (fault := find_fault(first(len(kept)))):
        counts = range(1, len(kept))
        culprit = bisect.bisect_left(counts, True, key=lambda count: find_fault(first(count)) is not None)
        fault = find_fault(first(culprit + 1)) or fault
        refused[kept.pop(culprit)] = fault
        while leaning := _leaning_on(first(len(kept)), {hole.theorem for hole in refused}):
            refused |= leaning
            kept = [hole for hole in kept if hole not in refused]
    return first(len(kept)), refused


def _leaning_on(draft: Draft, unproved: set[str | None]) -> dict[Hole, str]:
    """The proofs that use one of these theorems."""
    found: dict[Hole, str] = {}
    for holes in _declarations(draft):
        before, after = (set(_declared(draft, holes, filled=filled).rests_on) for filled in (False, True))
        if used := sorted(name for name in after - before if name in unproved):
            found |= dict.fromkeys(holes, f"it uses {used[0]}, whose proof is not written.")
    return found


def _declarations(draft: Draft) -> Iterator[list[Hole]]:
    holes = sorted(draft.proofs, key=draft.original.positions.span)
    for _, group in itertools.groupby(holes, lambda hole: hole if hole.command is None else hole.command):
        yield list(group)


def _declared(draft: Draft, holes: list[Hole], *, filled: bool) -> Declared:
    """What the holes' command declares, with their proofs or as it was."""
    original = draft.original.positions
    start, stop = original.span(holes[0])[0], original.span(holes[-1])[1]
    now = slice(draft.forward(start), draft.forward(stop))
    text = draft.file.positions.data[now] if filled else original.data[start:stop]
    return draft.file.declared(now.start, now.stop, text.decode())


def _new_error(draft: Draft) -> str | None:
    commands = draft.file.errors()
    if not any(commands):
        return None
    before = draft.original.errors()
    known = Counter((index, gist(error)) for index, errors in enumerate(before) for error in errors)
    for index, errors in enumerate(commands):
        for error in errors:
            known[index, gist(error)] -= 1
            if known[index, gist(error)] < 0:
                return f"line {draft.file.positions.place(error.offset)[0]} would get an error: {error.text}"
    return None
