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
    Data.List.Erase Data.List.Perm Data.List.MapIdx Data.List.Find Data.List.Zip Data.List.Count
    Data.List.Sublist Data.List.MinMaxOn Data.List.Scan.Lemmas Data.List.Nat.Modify Data.List.Nat.Range
    Data.List.Lex Data.List.Pairwise Data.List.Monadic Data.List.Impl Data.List.Sort.Lemmas Data.Array.Erase
    Data.Array.Count Data.Array.Extract Data.Array.Find Data.Vector.Zip Data.Vector.MapIdx Data.Nat.Fold
    Data.Nat.Lcm Data.Nat.Bitwise.Lemmas Data.Int.Gcd Data.Fin.Fold Data.Fin.Lemmas Data.Sum.Lemmas
    Data.Option.Monadic Data.ByteArray.Lemmas Data.Char.Ordinal Data.Order.MinMaxOn Data.Order.Lemmas
    Data.Rat.Lemmas Data.String.Lemmas.Basic Grind.Ordered.Field Grind.Ordered.Module Grind.Ring.Field
"""
# How many of the library's theorems each round attempts, and how. Exploring finds the other ways to close
# easy goals. The last round spends its time on the theorems that need several steps.
ROUNDS = [
    (250, "--time 1 --explore --filter random -n 96"),
    (350, "--time 1.2 --explore --theta 1.5"),
    (900, "--time 2.5"),
]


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
    for module in (f"Init.{name}" for name in MODULES.split()):
        text = (sources / f"{module.replace('.', '/')}.lean").read_text(encoding="utf-8")
        if module not in below_grind:
            text = text.replace("\nprelude\n", "\nprelude\nimport Init.Grind\n", 1)
        (folder / f"{module.replace('.', '')}.lean").write_text(text, encoding="utf-8")


def prover3d(*arguments: object) -> None:
    subprocess.run([sys.executable, "-m", "prover3d.app", *map(str, arguments)], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    options = parser.parse_args()
    library = options.work / "library"
    library.mkdir(parents=True, exist_ok=True)
    copy_modules(library)
    problems = Path(__file__).parent / "problems"
    for number, (size, searching) in enumerate(ROUNDS):
        runs, model = options.work / "runs", options.work / f"model-{number}"
        earlier = ["--model", options.work / f"model-{number - 1}"] if number else []
        common = ["--headless", "--jobs", 2, *searching.split(), *earlier]
        sample = ["--reprove", "--sample", size, "--sample-salt", f"train-{number}"]
        prover3d("batch", library, *sample, *common, "--out", runs / f"library-{number}")
        prover3d("batch", problems, *common, "--out", runs / f"problems-{number}")
        if not (model / "model.safetensors").exists():
            prover3d("train", runs, "--out", model)
    print(f"Copy config.json and model.safetensors from {model} to core/transition/weights.")


if __name__ == "__main__":
    main()
