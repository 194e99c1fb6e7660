"""Make the shipped transition model: `python benchmarks/train_shipped.py WORK_DIR`.

It attempts theorems of Lean's own library and the problems in `problems/`, then trains on the records.
The first round draws at random, and later ones use the model of the round before. Run it again to resume.
"""

import argparse
import re
import subprocess
import sys
from pathlib import Path

from prover3d.core.lean.toolchain import find_toolchain

# Of these modules, those that `grind`'s own theory does not build on are given it as an extra import.
MODULES = """
    Init.Data.List.Erase Init.Data.List.Perm Init.Data.List.MapIdx Init.Data.List.Find Init.Data.List.Zip
    Init.Data.List.Count Init.Data.List.Sublist Init.Data.List.MinMaxOn Init.Data.List.Scan.Lemmas
    Init.Data.List.Nat.Modify Init.Data.List.Nat.Range Init.Data.List.Lex Init.Data.Array.Erase
    Init.Data.Array.Count Init.Data.Array.Extract Init.Data.Vector.Zip Init.Data.Nat.Fold Init.Data.Nat.Lcm
    Init.Data.Fin.Fold Init.Data.Sum.Lemmas Init.Data.Option.Monadic Init.Data.ByteArray.Lemmas
    Init.Data.Order.MinMaxOn Init.Data.Rat.Lemmas Init.Data.String.Lemmas.Basic Init.Grind.Ordered.Field
""".split()


def imported_by(module: str, sources: Path, found: set[str]) -> set[str]:
    if module not in found:
        found.add(module)
        text = (sources / f"{module.replace('.', '/')}.lean").read_text(encoding="utf-8")
        for other in re.findall(r"^(?:public )?(?:meta )?import (?:all )?(Init\S*)", text, re.MULTILINE):
            imported_by(other, sources, found)
    return found


def copy_modules(folder: Path) -> None:
    sources = find_toolchain(folder).lean.parent.parent / "src" / "lean"
    below_grind = imported_by("Init.Grind", sources, set())
    for module in MODULES:
        text = (sources / f"{module.replace('.', '/')}.lean").read_text(encoding="utf-8")
        if module not in below_grind:
            text = text.replace("\nprelude\n", "\nprelude\nimport Init.Grind\n", 1)
        (folder / f"{module.replace('.', '')}.lean").write_text(text, encoding="utf-8")


def prover3d(*arguments: object) -> None:
    subprocess.run([sys.executable, "-m", "prover3d.app", *map(str, arguments)], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--sample", type=int, default=500, help="library theorems in each round")
    parser.add_argument("--rounds", type=int, default=2)
    options = parser.parse_args()
    library = options.work / "library"
    library.mkdir(parents=True, exist_ok=True)
    copy_modules(library)
    problems = Path(__file__).parent / "problems"
    for number in range(options.rounds):
        runs, model = options.work / "runs", options.work / f"model-{number}"
        picking = ["--model", options.work / f"model-{number - 1}"] if number else ["--filter", "random"]
        common = ["--headless", "--jobs", 2, "--time", 1.5, "--tactic-time", 0.4, "-k", 24, *picking]
        sample = ["--reprove", "--sample", options.sample, "--sample-salt", f"train-{number}"]
        prover3d("batch", library, *sample, *common, "--out", runs / f"library-{number}")
        prover3d("batch", problems, *common, "--out", runs / f"problems-{number}")
        if not (model / "model.safetensors").exists():
            prover3d("train", runs, "--out", model)
    print(f"Copy config.json and model.safetensors from {model} to core/transition/weights.")


if __name__ == "__main__":
    main()
