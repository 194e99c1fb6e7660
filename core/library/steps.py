"""Steps that were written for another goal."""

import re
from collections import Counter
from collections.abc import Iterable

from msgspec import Struct

from prover3d.core.library.scope import Scope
from prover3d.core.library.words import identifiers

_LONGEST = 500
_USELESS = re.compile(r"\b(sorry|admit)\b|^(·|\.\s|case\b|next\b|done$|skip$|rename_i\b[^\n;]*$)")


class AdaptedStep(Struct, frozen=True, gc=False):
    text: str
    source: str
    """`nearby`, `analogy`, `imported` or `reused`."""
    origin: str
    merit: float
    """How like this goal its own was, from 0 to about 1."""
    evidence: float
    """What speaks for it among the steps from its source, in nats."""
    traits: tuple[str, ...] = ()


def usable(text: str) -> bool:
    return 0 < len(text) <= _LONGEST and not _USELESS.search(text)


def reused(closers: Iterable[str]) -> list[AdaptedStep]:
    """The tactics that have closed other goals of this search, the latest first."""
    return [
        AdaptedStep(text, "reused", "it closed another goal", 0.5, -0.4 * age, (f"age:{age}",))
        for age, text in enumerate(closers)
    ]


def citations(steps: list[AdaptedStep], scope: Scope) -> Counter[str]:
    """How much the steps lean on each lemma."""
    cited: Counter[str] = Counter()
    for step in steps:
        for lemma in filter(None, map(scope.resolve, dict.fromkeys(identifiers(step.text)))):
            cited[lemma.name] = cited.get(lemma.name, 0) + round(100 * step.merit)
    return cited
