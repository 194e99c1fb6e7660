"""Rules as data, and what the shipped model knows of them."""

from prover3d.core import Prover, Query, Settings
from prover3d.core.generate.rules.generator import BuiltinGenerator
from prover3d.core.generate.rules.rule import Needs, Rule, one
from prover3d.core.generate.rules.table import RULES, UNTRAINED
from prover3d.core.generate.types import RULE
from prover3d.core.lean.terms import App
from prover3d.core.paths import model_folder
from prover3d.core.transition.features import tag
from prover3d.core.transition.light import LightNetwork
from prover3d.core.transition.stored import read_config


def test_each_rule_has_a_name_of_its_own():
    assert len({rule.name for rule in RULES}) == len(RULES)


def test_the_rules_are_those_that_the_shipped_model_was_trained_with():
    """After adding or renaming a rule, train again, give it `shown_as`, or list it in `UNTRAINED`."""
    config = read_config(model_folder(None))
    labels = {rule.label for rule in RULES}
    assert labels - UNTRAINED == set(config.rules) and labels >= UNTRAINED
    hashes = LightNetwork.load(config, model_folder(None)).hashes
    assert {label for label in labels if tag(RULE + label) in hashes} == set(config.rules)


def test_a_rule_runs_only_where_its_needs_are_met(lean_file):
    needs = {
        "met": Needs({"LE.le"}, {"Int", "Nat"}, proofs=True, tactics=["omega"], lemmas=["Nat.le_refl"]),
        "target": Needs(target={"Eq"}),
        "constant": Needs(constants={"List"}),
        "tactic": Needs(tactics=["positivity"]),
        "lemma": Needs(lemmas=["sq_nonneg"]),
    }
    rules = [Rule(name, 0.0, one(f"exact {name}"), each, shown_as="apply") for name, each in needs.items()]
    rules.append(
        Rule("ill-typed", 0.0, one(lambda goal: f"exact {goal.text(App('Nat.succ', (goal.target,)))}"))
    )
    generator = BuiltinGenerator(rules=rules)
    with Prover(Settings(filter="topk"), generator=generator) as prover:
        file = prover.open(lean_file("example (a b : Nat) (h : b > a) : b ≥ a := by\n  sorry\n"))
        with file.enter(file.holes()[0]) as runner:
            generator.prepare(runner)
            (candidate,) = generator.propose(Query(runner.roots[0], 10))
    assert (candidate.tactic, candidate.logp, candidate.traits[0]) == ("exact met", 0.0, "rule:apply")
