"""Steps that were written for another goal, and how well they fit this one."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from prover3d.core.generate.builtin.scope import Scope
from prover3d.core.generate.builtin.view import IDENTIFIER, Goal, Sheet, bucket

Fits = Mapping[str, set[str]]
"""By the last component of a lemma's name, the tables in which it matches the goal."""

_LEAD = re.compile(rf"(rwa?|erw|simp_rw|exact|apply|refine|unfold) [\[(@]*(← ?)?({IDENTIFIER.pattern})")
_MISFIT = 1.5
"""What a step loses if it starts with a lemma or a definition that does not fit."""


@dataclass(frozen=True)
class Adapted:
    text: str
    score: float
    merit: float
    """How like this goal its own was, from 0 to about 1."""
    origin: str
    rule: str
    traits: tuple[str, ...] = ()


def reused(closers: Iterable[str]) -> list[Adapted]:
    """The tactics that have closed other goals of this search, the latest first."""
    return [
        Adapted(text, -1.0 - 0.4 * age, 0.5, "it closed another goal", "reused", (f"age:{age}",))
        for age, text in enumerate(closers)
    ]


def citations(steps: list[Adapted], scope: Scope) -> Counter[str]:
    """How much the steps lean on each lemma."""
    cited: Counter[str] = Counter()
    for step in steps:
        for lemma in filter(None, map(scope.resolve, dict.fromkeys(IDENTIFIER.findall(step.text)))):
            cited[lemma.name] += round(100 * step.merit)
    return cited


def propose(goal: Goal, steps: list[Adapted], fits: Fits, scope: Scope, sheet: Sheet) -> None:
    present = {name.rpartition(".")[2] for name in goal.constants} | {local.name for local in goal.locals}
    for step in steps:
        names = [word.rpartition(".")[2] for word in IDENTIFIER.findall(step.text)]
        lemmas = [name in fits for name in names if name not in present and scope.knows(name)]
        traits = [f"fitting:{bucket(sum(lemmas) / len(lemmas), 0, 0.5, 0.99) if lemmas else 'none'}"]
        score = step.score
        if lead := _LEAD.match(step.text):
            tactic, name = lead[1], lead[3].rpartition(".")[2]
            table = "goal" if tactic in ("exact", "apply", "refine") else "right" if lead[2] else "left"
            table = "left-at" if table == "left" and "] at " in step.text.partition("\n")[0] else table
            fit = "present" if name in present else "unknown"
            if table in fits.get(name, ()):
                fit = "fits"
            elif name not in present and (scope.knows(name) or table != "goal"):
                fit, score = "misfit", score - _MISFIT
            traits.append(f"lead:{table}:{fit}")
        sheet.add(step.text, score, step.origin, step.rule, *step.traits, *traits)
