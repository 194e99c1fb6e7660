"""A made-up world with laws that a model can learn.

`rw` works if its lemma names the goal's operator, and leads to a proof. `simp` and `dsimp` always work, to
the same effect. `grind` always runs out of time. `exact` works when the generator says that it fits.
"""

import random

import pytest

from prover3d.core.generate.types import Candidate
from prover3d.core.transition.training.loop import Plan, train
from prover3d.core.transition.types import Expansion, Transition

OPERATORS = {"+": "add", "*": "mul", "-": "sub", "/": "div"}


def _expansion(rng, index):
    sign = rng.choice(list(OPERATORS))

    def ran(tactic, status, seconds, output, traits=("stock",), useful=False):
        seconds *= 1 if status == "timeout" else rng.lognormvariate(0, 0.2)
        return Transition(Candidate(tactic, -5 * rng.random(), "", traits), status, seconds, output, useful)

    transitions = [
        ran(f"rw [{word}_comm]", "progress", 4e-4, "⊢ b = a", useful=True)
        if other == sign
        else ran(f"rw [{word}_comm]", "error", 4e-4, "no match")
        for other, word in OPERATORS.items()
    ]
    transitions += [ran(tactic, "progress", 0.004, "⊢ False") for tactic in ("simp", "dsimp")]
    transitions += [ran("grind", "timeout", 1.0, "")]
    fits = rng.random() < 0.5
    transitions += [ran("exact foo", "progress" if fits else "error", 4e-4, "⊢ p", (f"fits:{fits}",))]
    goal = f"a b : Nat\n⊢ a {sign} b = {index % 5}"
    return Expansion(f"M{index % 12}.lean", f"t{index}", goal, True, tuple(transitions))


@pytest.fixture(scope="session")
def world():
    rng = random.Random(0)
    return [_expansion(rng, index) for index in range(240)]


@pytest.fixture(scope="session")
def light(world, tmp_path_factory):
    """The folder of a light model trained on the world, and its report."""
    folder = tmp_path_factory.mktemp("light")
    return folder, train(world, folder, Plan(epochs=12), "cpu")
