"""The paper's table of transition models, at small size: python benchmarks/variants.py RUN_DIR... --out DIR

Every model is tested on the same rows of the same held-out modules. Each T5 variant sees the same number of
transitions. Finished models in DIR are kept, so the script can be stopped and run again. It needs no Lean.
"""

import argparse
import time
from pathlib import Path
from typing import get_args

import msgspec

from prover3d.core.transition.stored import Variant
from prover3d.core.transition.training.loop import REPORT, Plan, Report, train
from prover3d.sessions.records.transitions import RecordedExpansions

COLUMNS = {
    "BLEU": "bleu",
    "ROUGE-L": "rouge_l",
    "Top-4": "top_4",
    "F1": "f1",
    "TPR": "tpr",
    "TNR": "tnr",
    "Success AUC": "success_auc",
    "Log-time MSE": "log_time_mse",
    "Calibration error": "calibration_error",
    "Effect AUC": "effect_auc",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="+", type=Path)
    parser.add_argument("--out", required=True, type=Path)
    parser.add_argument("--examples", type=int, default=10_000, help="transitions that each T5 variant sees")
    parser.add_argument("--test", type=int, default=2000, help="rows to calibrate on, and to test on")
    parser.add_argument("--decoded", type=int, default=100, help="test rows whose outputs are written")
    parser.add_argument("--t5", help="a checkpoint to start from")
    parser.add_argument("--device", default="auto")
    options = parser.parse_args()
    source = RecordedExpansions(options.runs, print)

    def row(name: str, **choices: object) -> Report:
        folder, started = options.out / name, time.process_time()
        if not (folder / REPORT).exists():
            plan = Plan(split="module", test_limit=options.test, decoded=options.decoded, **choices)
            train(source, folder, plan, options.device)
        report = msgspec.json.decode((folder / REPORT).read_bytes(), type=Report)
        values = (report.metrics.get(key) for key in COLUMNS.values())
        cells = " | ".join("" if value is None else f"{value:.2f}" for value in values)
        print(f"| {name} | {cells} | {time.process_time() - started:.0f} |", flush=True)
        return report

    print(f"| Model | {' | '.join(COLUMNS)} | CPU seconds |\n{'|---' * (len(COLUMNS) + 2)}|")
    light = row("light")
    epochs = options.examples / light.transitions["train"]
    row("light-as-few", epochs=epochs)
    for variant in get_args(Variant):
        row(variant, variant=variant, t5=options.t5, epochs=epochs)
    print(f"\nTransitions: {light.transitions}. Modules: {light.groups}.")
    print({name: light.metrics[name] for name in ("success_rate", "log_time_variance")})


if __name__ == "__main__":
    main()
