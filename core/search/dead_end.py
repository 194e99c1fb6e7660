"""Why a search that still has time has nothing left to run."""

from collections.abc import Sequence

from prover3d.core.search.graph import Node
from prover3d.core.search.policy import policy_for
from prover3d.core.settings import Settings


def why_stuck(roots: Sequence[Node], settings: Settings) -> str:
    """Each cause that held at some unproved goal, with the option that lifts it."""
    goals = _unproved(roots)
    causes, limit = [], settings.tactic_time
    if any(node.status == "open" and node.depth >= settings.max_depth for node in goals):
        causes.append(f"goals are left {settings.max_depth} steps deep; --max-depth allows more")
    if any(node.exhausted and not node.candidates.all_tried for node in goals):
        causes.append(
            f"the paper's preset runs only {settings.k} candidates at a goal; -k runs more"
            if policy_for(settings).one_visit
            else "the filter picks none of the candidates that are left; try another --filter"
        )
    suggestions = (
        f"`{tactic}` suggests `{outcome.tactic}`, which does not work in its place"
        for node in goals
        for tactic, outcome in node.ran.items()
        if outcome.status == "error" and outcome.tactic != tactic
    )
    causes += list(suggestions)[:1]
    if any(outcome.status == "timeout" for node in goals for outcome in node.ran.values()):
        causes.append(
            f"no candidate is left, but some were stopped after {limit:g} s; --tactic-time gives more"
        )
    only_lists = all(spec.startswith("list:") for spec in settings.generator)
    if not (causes or only_lists) and any(node.candidates.generated >= settings.n for node in goals):
        return "no candidate is left; -n asks for more"
    return ". Also, ".join(causes) or "no candidate is left, and the generator has no more; add a --generator"


def _unproved(roots: Sequence[Node]) -> list[Node]:
    found = dict.fromkeys(root for root in roots if root.status != "proved")
    waiting = list(found)
    while waiting:
        for edge in waiting.pop().edges:
            new = [child for child in edge.children if child.status != "proved" and child not in found]
            found |= dict.fromkeys(new)
            waiting += new
    return list(found)
