"""Make the shipped transition model: `python benchmarks/train_shipped.py WORK_DIR`.

It attempts theorems of Lean's own library and the problems in `problems/`, then trains on the records.
The first round draws at random, and later ones use the model of the round before. Run it again to resume.
"""

import argparse
import re
import subprocess
import sys
from pathlib import Path

from prover3d.core.toolchain.find import find_toolchain

# Of these modules, those that `grind`'s own theory does not build on are given it as an extra import.
# The early rounds use only the first list.
EARLY = """
    Data.List.Perm Data.List.MapIdx Data.List.MinMaxOn Data.List.Scan.Lemmas Data.List.Sort.Lemmas
    Data.List.Zip Data.List.Impl Data.Array.Erase Data.Vector.MapIdx Data.Nat.Fold Data.Nat.Lcm Data.Fin.Fold
    Data.Sum.Lemmas Data.Char.Ordinal Data.Order.MinMaxOn Data.String.Lemmas.Basic Data.Dyadic.Basic
    Grind.Ordered.Field Omega.IntList
"""
LATE = """
    Data.List.Erase Data.List.Find Data.List.Count Data.List.Sublist Data.List.Nat.Modify Data.List.Nat.Range
    Data.List.Lex Data.List.Pairwise Data.List.Monadic Data.List.MinMaxIdx Data.List.OfFn Data.List.Basic
    Data.Array.Count Data.Array.MinMax Data.Vector.Zip Data.Vector.Algebra Data.Nat.Bitwise.Lemmas
    Data.Int.Gcd Data.Fin.Lemmas Data.Option.Monadic Data.Order.Lemmas Data.Ord.Basic Data.Rat.Lemmas
    Data.String.Termination Data.String.Lemmas.Iterate Data.Iterators.PostconditionMonad
    Data.Range.Polymorphic.UpwardEnumerable Grind.Ordered.Module Grind.Ring.Field Internal.Order.Basic
"""
# For each round: its modules, how many of their theorems it attempts, and how. Exploring finds the other ways
# to close easy goals. The last round spends its time on the theorems that need several steps.
ROUNDS = [
    (EARLY, 200, "--time 1 --explore --filter random -n 128"),
    (EARLY, 350, "--time 1.2 --explore --theta 1.5 -n 320"),
    (EARLY + LATE, 1900, "--time 3 -n 320"),
]


def imported_by(module: str, sources: Path, found: set[str]) -> set[str]:
    if module not in found:
        found.add(module)
        text = (sources / f"{module.replace('.', '/')}.lean").read_text(encoding="utf-8")
        for other in re.findall(r"^(?:public )?(?:meta )?import (?:all )?(Init\S*)", text, re.MULTILINE):
            imported_by(other, sources, found)
    return found


def copy_modules(names: str, folder: Path) -> list[Path]:
    sources = find_toolchain(folder).sources
    below_grind = imported_by("Init.Grind", sources, set())
    copies = []
    for module in (f"Init.{name}" for name in names.split()):
        text = (sources / f"{module.replace('.', '/')}.lean").read_text(encoding="utf-8")
        if module not in below_grind:
            text = text.replace("\nprelude\n", "\nprelude\nimport Init.Grind\n", 1)
        copies.append(folder / f"{module.replace('.', '')}.lean")
        copies[-1].write_text(text, encoding="utf-8")
    return copies


def prover3d(*arguments: object) -> None:
    subprocess.run([sys.executable, "-m", "prover3d.app", *map(str, arguments)], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    library = options.work / "library"
    library.mkdir(parents=True, exist_ok=True)
    problems = Path(__file__).parent / "problems"
    for number, (modules, size, searching) in enumerate(ROUNDS):
        runs, model = options.work / "runs", options.work / f"model-{number}"
        earlier = ["--model", options.work / f"model-{number - 1}"] if number else []
        common = ["--headless", "--jobs", options.jobs, *searching.split(), *earlier]
        sample = ["--reprove", "--sample", size, "--sample-salt", f"train-{number}"]
        prover3d(
            "batch", *copy_modules(modules, library), *sample, *common, "--out", runs / f"library-{number}"
        )
        prover3d("batch", problems, *common, "--out", runs / f"problems-{number}")
        if not (model / "model.safetensors").exists():
            prover3d("train", runs, "--out", model)
    print(f"Copy config.json and model.safetensors from {model} to core/transition/weights.")


if __name__ == "__main__":
    main()
