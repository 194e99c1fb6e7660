"""Dropping the steps from other proofs that name something which does not exist here."""

import functools
import re

from prover3d.core.lean.protocol import Shape
from prover3d.core.lean.term_tools import head
from prover3d.core.library.scope import Scope
from prover3d.core.library.steps import AdaptedStep
from prover3d.core.library.words import IDENTIFIER

_BINDING = re.compile(
    r"(?:\b(?:intros?|rintro|introv|ext1?|funext|fun|obtain|have|haveI|let|letI|set|with|rename_i|by_cases|by_contra"
    r"|choose|generalize|suffices|next|case|replace|wlog|match)\b|[λ∀∃∑∏⋃⋂⨆⨅|{])((?:(?!:=|=>|↦|;| : ).)*)"
    r"|([\w']+) : "
)
"""The stretches of a tactic in which it may bind a name."""
_DOTTED_LEAD = re.compile(r"(?:exact|refine|apply) \.([^\W\d][\w'?!]*)")


def well_formed(steps: list[AdaptedStep], shape: Shape, scope: Scope) -> list[AdaptedStep]:
    """Those that parse, and name only constants, what they bind, and hypotheses or their fields."""
    local_names = scope.local_names(step.text for step in steps)
    types = {each.name: each.head for each in shape.hypotheses}
    target = scope.constant(head(shape.target))
    kept = []
    for step in steps:
        if (names := local_names[step.text]) is None:
            continue
        free = _free(step.text, names)
        if all(parts[0] in types for parts in free):
            fields = {(types[parts[0]], parts[1]) for parts in free if parts[1:]}
            if target and target.kind == "inductive" and (lead := _DOTTED_LEAD.match(step.text)):
                fields.add((target.name, lead[1]))
            kept.append((step, fields))
    lacking = scope.lacking_fields({pair for _, fields in kept for pair in fields})
    return [step for step, fields in kept if lacking.isdisjoint(fields)]


@functools.lru_cache(maxsize=1 << 12)
def _free(tactic: str, names: tuple[str, ...]) -> list[list[str]]:
    """The components of each of the names that the tactic does not bind."""
    stretches = " ".join(map(" ".join, _BINDING.findall(tactic)))
    unwritten = {"this"} if re.search(r"\b(have|suffices|wlog|let)", tactic) else set()
    bound = {*IDENTIFIER.findall(stretches), *unwritten}
    return [parts for name in names if (parts := name.split("."))[0] not in bound]
