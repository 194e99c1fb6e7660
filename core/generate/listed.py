"""`list:FILE`: the same tactics at every goal."""

import math
from pathlib import Path

from prover3d.core.errors import Prover3DError
from prover3d.core.generate.types import Candidate, Query
from prover3d.core.lean.types import TacticRunner

MAX_TACTICS = 4096
_MAX_CHARACTERS = 4_000_000


class ListGenerator:
    """One tactic a line, the likeliest first. All are proposed, whatever N is: a person chose each."""

    slow = False

    def __init__(self, path: Path) -> None:
        try:
            with path.open(encoding="utf-8-sig") as file:
                text = file.read(_MAX_CHARACTERS + 1)
        except (OSError, ValueError) as error:
            raise Prover3DError(f"Cannot read the list of tactics {path} as UTF-8 text: {error}") from None
        if len(text) > _MAX_CHARACTERS:
            raise Prover3DError(f"{path} has over {_MAX_CHARACTERS:,} characters. Give a list of tactics.")
        lines = text.split("\n")
        tactics = [(number, line.strip()) for number, line in enumerate(lines, 1) if line.strip()]
        if not 0 < len(tactics) <= MAX_TACTICS:
            raise Prover3DError(
                f"{path} has {len(tactics)} tactics. Give from 1 to {MAX_TACTICS}, one a line."
            )
        total = sum(1 / rank for rank in range(1, len(tactics) + 1))
        self._candidates = [
            Candidate(tactic, -math.log(rank * total), f"line {number} of {path.name}")
            for rank, (number, tactic) in enumerate(tactics, 1)
        ]

    def prepare(self, runner: TacticRunner) -> None:
        """The list is the same at every hole."""

    def propose(self, query: Query) -> list[Candidate]:
        return self._candidates
