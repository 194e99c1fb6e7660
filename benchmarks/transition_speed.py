"""Milliseconds that a transition model takes for one goal. It needs no Lean.

python benchmarks/transition_speed.py paper --device cuda      ByT5-small's size, with random weights
python benchmarks/transition_speed.py recorded RUN_DIR...      a trained model, on recorded goals
"""

import argparse
import statistics
import time
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

from prover3d.core.generate.types import Candidate
from prover3d.core.search.events import NodeAdded, Proposed
from prover3d.core.transition.load import Predictor, load_model
from prover3d.core.transition.types import TransitionModel
from prover3d.sessions.records import read_record
from prover3d.sessions.records.transitions import RecordedExpansions

BYT5_SMALL = {
    "d_model": 1472,
    "d_kv": 64,
    "d_ff": 3584,
    "num_heads": 6,
    "num_layers": 12,
    "num_decoder_layers": 4,
    "feed_forward_proj": "gated-gelu",
}
WARM_UP = 2
Goals = Iterable[tuple[str, Sequence[Candidate]]]


def made_up_goals() -> Goals:
    """About 600 bytes each, with 64 tactics of 30 to 70 bytes."""
    for index in range(1_000_000):
        goal = "".join(f"h{i} : ∀ x ∈ s, f x ≤ g x + {index + i}\n" for i in range(16)) + "⊢ f a ≤ g a"
        yield goal, [Candidate(f"simp only [{'mul_comm, ' * (2 + i % 5)}h{i}]", -1) for i in range(64)]


def recorded_goals(runs: list[Path]) -> Goals:
    for record in RecordedExpansions(runs).records:
        events = list(read_record(record))
        texts = {event.node: event.text for event in events if isinstance(event, NodeAdded)}
        yield from {texts[e.node]: e.candidates for e in events if isinstance(e, Proposed)}.items()


def measure(model: TransitionModel, goals: Goals, count: int) -> None:
    times, sizes = [], []
    for goal, candidates in islice(goals, count + WARM_UP):
        started = time.perf_counter()
        model.predict(goal, "example", candidates)  # It returns host arrays, so the device has finished.
        times.append(1000 * (time.perf_counter() - started))
        sizes.append(len(candidates))
    times = times[WARM_UP:]
    print(
        f"{model.device}: median {statistics.median(times):.2f} ms, mean {statistics.mean(times):.2f} ms, "
        f"over {len(times)} goals with {statistics.mean(sizes):.0f} candidates on average"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("kind", choices=["paper", "recorded"])
    parser.add_argument("runs", nargs="*", type=Path)
    parser.add_argument("--model", help="a folder, for the shipped model")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--goals", type=int, default=200)
    options = parser.parse_args()
    if options.kind == "paper":
        from prover3d.core.devices import choose_device, moved
        from prover3d.core.transition.training.t5 import fresh_t5

        network = moved(fresh_t5("small-goal", BYT5_SMALL, goal_tokens=2300), choose_device(options.device))
        measure(Predictor(network, "memory"), made_up_goals(), options.goals)
    elif options.runs:
        measure(load_model(options.model, options.device), recorded_goals(options.runs), options.goals)
    else:
        parser.error("give the folders of some runs")


if __name__ == "__main__":
    main()
