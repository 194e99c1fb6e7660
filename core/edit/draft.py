"""A file with some of its holes filled, and the way between its positions and the original's."""

from collections.abc import Mapping

from msgspec.structs import replace

from prover3d.core.lean.document import LeanFile
from prover3d.core.lean.source import fill
from prover3d.core.lean.types import Hole


class Draft:
    """Every hole that is given to it is one of `original`."""

    def __init__(self, original: LeanFile, proofs: Mapping[Hole, str] | None = None) -> None:
        self.original = self.file = original
        self.proofs: dict[Hole, str] = {}
        self._growth: list[tuple[int, int]] = []
        """Where each proof starts in the original, and how many bytes it adds, in order."""
        if proofs:
            self.put(proofs)

    def put(self, proofs: Mapping[Hole, str]) -> None:
        self.proofs |= proofs
        self.file = self.original.edited(fill(self.original.raw, self.proofs))
        for hole, proof in proofs.items():
            start, stop = self.original.positions.span(hole)
            self._growth.append((start, len(proof.encode()) - (stop - start)))
        self._growth.sort()

    def forward(self, offset: int) -> int:
        """Where a byte of the original now is."""
        return offset + sum(growth for start, growth in self._growth if start < offset)

    def backward(self, offset: int) -> int:
        """Where a byte that is in no proof came from."""
        for start, growth in self._growth:
            offset -= growth * (start < offset)
        return offset

    def moved(self, hole: Hole) -> Hole:
        start, stop = (
            self.file.positions.place(self.forward(at)) for at in self.original.positions.span(hole)
        )
        return replace(hole, line=start[0], column=start[1], end_line=stop[0], end_column=stop[1])
