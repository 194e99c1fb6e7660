"""How many terms of real goals survive printing: python benchmarks/round_trip.py FILE...

The files must be of a built project, or import only Lean. It takes a sample of their theorems, and walks a
few steps into each. The target and each proof among the hypotheses go to Python as terms, and come back as
text. A tactic then states that text and has Lean accept it for the original, and the new goal is read again.
"""

import argparse
import random
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from prover3d.core import Prover, Settings
from prover3d.core.lean.term_tools import mapped, substitute
from prover3d.core.lean.terms import Forall, Fun, Let, Term, Var
from prover3d.core.lean.types import State, TacticRunner

STEPS = [
    "intros",
    "constructor",
    "ext",
    "split",
    "simp",
    "simp_all",
    "apply Classical.byContradiction; intro",
]
EXACT = "with_reducible_and_instances exact"


def nameless(term: Term, depth: int = 0) -> Term:
    """With each bound variable named by its depth."""
    if isinstance(term, Forall | Fun | Let):
        term = replace(term, name=f"{depth}", body=substitute(term.body, {Var(term.name): Var(f"{depth}")}))
    return mapped(term, lambda part: nameless(part, depth + 1))


def after(runner: TacticRunner, state: State, tactic: str) -> State | None:
    (outcome,) = runner.run(state, [tactic], lambda: 10.0)
    return state if outcome.status == "unchanged" else outcome.states[-1] if outcome.states else None


def walk(runner: TacticRunner, rng: random.Random) -> Iterator[State]:
    state = runner.roots[0]
    yield state
    for _ in range(2):
        names = [each.name for each in runner.environment.shape(state).hypotheses if each.role == "data"]
        tactics = STEPS + [f"{tactic} {name}" for name in names[-2:] for tactic in ("induction", "cases")]
        found = (after(runner, state, tactic) for tactic in rng.sample(tactics, len(tactics)))
        if not (
            state := next((each for each in found if each not in (None, state) and each.goals == 1), None)
        ):
            return
        yield state


def round_trips(runner: TacticRunner, state: State) -> Iterator[tuple[str, str]]:
    """For each term of the goal, how it fared, and its text or else the goal's."""
    environment = runner.environment
    shape = environment.shape(state)
    hidden = " ".join(each.name for each in shape.hypotheses if not each.visible)
    for name, term in [("", shape.target), *((h.name, h.type) for h in shape.hypotheses if h.statement)]:
        if (text := environment.print_term(state, term)) is None:
            yield "no text", f"{name or '⊢'} in\n{state.text}"
            continue
        tactic = f"have again_ : {text} := by {EXACT} @{name}"
        if not name:
            tactic = f"suffices again_ : {text} by {EXACT} @again_"
        if not (new := after(runner, state, f"rename_i {hidden}; {tactic}" if hidden else tactic)):
            yield "another term", text
            continue
        back = environment.shape(new)
        same = nameless(back.hypotheses[-1].type if name else back.target) == nameless(term)
        yield "identical" if same else "equal for Lean", text


def sample(prover: Prover, path: Path, theorems: int, seed: int) -> Iterator[tuple[str, str]]:
    file, rng = prover.open(path), random.Random(seed)
    holes = file.theorems()
    for place in sorted(rng.sample(range(len(holes)), min(theorems, len(holes)))):
        with file.enter(holes[place]) as runner:
            for state in walk(runner, rng):
                yield from round_trips(runner, state)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--theorems", type=int, default=25, help="of each file")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--show", action="store_true", help="print the terms that did not come back")
    options, counts = parser.parse_args(), Counter[str]()
    with Prover(Settings(filter="topk")) as prover:
        for path in options.files:
            for result, text in sample(prover, path, options.theorems, options.seed):
                counts[result] += 1
                if options.show and result != "identical":
                    print(f"{result}: {text}\n")
    for result, count in counts.most_common():
        print(f"{result}: {count} of {counts.total()}, {count / counts.total():.1%}")


if __name__ == "__main__":
    main()
