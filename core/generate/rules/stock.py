"""Rules for tactics that take no arguments."""

from collections.abc import Collection

from prover3d.core.generate.rules.goal import Goal, per_goal
from prover3d.core.generate.rules.rule import Needs, Offer, Rule
from prover3d.core.library.traits import first_symbol

_ORIGIN = "a stock tactic"
_UNSUITED = 3.0
"""What a tactic loses at a target that it is not `best_at`."""


def stock(
    tactic: str,
    prior: float,
    target: Collection[str] = (),
    constants: Collection[str] = (),
    *,
    best_at: Collection[str] = (),
    proofs: bool = False,
    routine: bool = False,
    shown_as: str | None = None,
) -> Rule:
    """A rule that is named as its tactic. `best_at` is for one that may also refute a hypothesis."""

    def propose(goal: Goal) -> list[Offer]:
        suits = not best_at or goal.head in best_at
        return [Offer(tactic, _ORIGIN, 0.0 if suits else -_UNSUITED, _traits(goal)[proofs])]

    return Rule(tactic, prior, propose, Needs(target, constants, proofs, [tactic]), routine, shown_as)


def unseen(rule: Rule) -> Offer:
    """A stock rule's tactic, for a goal of which nothing is known."""
    return Offer(rule.name, _ORIGIN, 0.0, ("proofs:0" if rule.needs.proofs else "on:*",))


@per_goal
def _traits(goal: Goal) -> tuple[tuple[str], tuple[str]]:
    """For a tactic that works on the target, and for one that needs proofs."""
    return (f"on:{first_symbol(goal.shape.key)}",), (f"proofs:{min(len(goal.proofs), 3)}",)
