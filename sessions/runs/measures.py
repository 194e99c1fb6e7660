"""The paper's measures of one attempt, as sums, so that a report need not open any record."""

import math
from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct

from prover3d.core.search.events import Event, Predicted, Proposed, Ran, Revised

_SHORTEST = 1e-5


class Bin(Struct, frozen=True, array_like=True):
    """Tactics with like predictions. `predicted` and `observed` are sums over them."""

    key: int
    count: int
    predicted: float
    observed: float


class Measures(Struct, frozen=True, omit_defaults=True):
    nodes: int = 0
    """Goals at which a tactic ran."""
    fertile_nodes: int = 0
    """Goals at which a tactic succeeded."""
    success: float = 0.0
    """Successes / tactics run, summed over `nodes`."""
    unique_subgoals: float = 0.0
    """Distinct open results / successes, summed over `fertile_nodes`."""
    unique_responses: float = 0.0
    """Distinct results and error messages / tactics run, summed over `nodes`."""
    error_bins: tuple[Bin, ...] = ()
    """By tenths of the predicted chance of an error."""
    time_bins: tuple[Bin, ...] = ()
    """By halves of log10 of the predicted seconds. The sums are of log10 too."""


def measure(events: Iterable[Event]) -> Measures:
    predictions: dict[int, Predicted | Revised | None] = {}
    by_node: dict[int, list[Ran]] = defaultdict(list)
    errors, times = [], []
    for event in events:
        if isinstance(event, Proposed):
            predictions[event.node] = event.predicted
        elif isinstance(event, Revised):
            predictions[event.node] = event
        elif isinstance(event, Ran):
            by_node[event.node].append(event)
            if event.candidate is not None and (predicted := predictions.get(event.node)):
                chance = predicted.error[event.candidate]
                errors.append(Bin(min(int(chance * 10), 9), 1, chance, float(not _succeeded(event))))
                expected = _log(predicted.seconds[event.candidate])
                times.append(Bin(math.floor(expected * 2), 1, expected, _log(event.seconds)))

    fertile, success, subgoals, responses = 0, 0.0, 0.0, 0.0
    for runs in by_node.values():
        results = [frozenset(ran.children) for ran in runs if _succeeded(ran)]
        messages = {(ran.status, ran.message) for ran in runs if not _succeeded(ran)}
        success += len(results) / len(runs)
        responses += (len(set(results)) + len(messages)) / len(runs)
        if results:
            fertile += 1
            subgoals += len(set(filter(None, results))) / len(results)
    return Measures(
        nodes=len(by_node),
        fertile_nodes=fertile,
        success=round(success, 4),
        unique_subgoals=round(subgoals, 4),
        unique_responses=round(responses, 4),
        error_bins=merge(errors),
        time_bins=merge(times),
    )


def merge(bins: Iterable[Bin]) -> tuple[Bin, ...]:
    """One bin for each key, in order."""
    sums: dict[int, list[float]] = defaultdict(lambda: [0, 0.0, 0.0])
    for item in bins:
        total = sums[item.key]
        total[0] += item.count
        total[1] += item.predicted
        total[2] += item.observed
    return tuple(
        Bin(key, int(count), round(predicted, 3), round(observed, 3))
        for key, (count, predicted, observed) in sorted(sums.items())
    )


def _succeeded(ran: Ran) -> bool:
    return ran.status in ("solved", "progress")


def _log(seconds: float) -> float:
    return math.log10(max(seconds, _SHORTEST))
