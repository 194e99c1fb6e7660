"""Every rule, with its prior. `docs/rules.md` says how to add one.

In the functions, `g` is the goal and `it` the subject. If several rules give one tactic, the first is the one
whose name the transition model gets together with the step before.
"""

from prover3d.core.generate.rules import library, logic
from prover3d.core.generate.rules.algebra import factors, residues, values, witnesses
from prover3d.core.generate.rules.library import about, apply, bundles_of, simp_with
from prover3d.core.generate.rules.logic import assumptions, derivations, facts, introduced, target_branches
from prover3d.core.generate.rules.programs import cases, definitions
from prover3d.core.generate.rules.programs.cases import arms, is_recursive, variables, with_related
from prover3d.core.generate.rules.programs.definitions import defs, in_target, recursive, unfoldable
from prover3d.core.generate.rules.rule import Needs, Rule, Slow, each, lemma_list, one
from prover3d.core.generate.rules.stock import stock

_ORDER = {"LE.le", "LT.lt"}
_RELATIONS = _ORDER | {"Eq", "Not", "False", "And", "Or", "Iff", "Dvd.dvd"}
_COMPARISONS = _ORDER | {"Eq", "False"}
_PRODUCTS = {"HMul.hMul", "HPow.hPow"}
_ALGEBRA = _PRODUCTS | {"HAdd.hAdd", "HSub.hSub", "HDiv.hDiv", "Neg.neg", "Inv.inv"}
_CASTS = {"Nat.cast", "Int.cast"}
_NUMBERS = Needs(constants={"Nat", "Int", "Rat"})
_NONLINEAR = Needs(constants=_PRODUCTS)
_EXISTS = Needs({"Exists"})
_PROOFS = Needs(proofs=True)
_OBTAIN = Needs(tactics=["obtain ⟨a⟩ := h"])
_FUN_INDUCTION = Needs(tactics=["fun_induction f"])

# fmt: off
STOCK = [
    stock("simp",              0.2, routine=True),
    stock("simp_all",          0.0, routine=True),
    stock("grind",            -0.2, routine=True),
    stock("grind +locals",    -2.0),
    stock("rfl",              -0.3, _ORDER | {"Eq", "Iff", "HEq", "HasSubset.Subset"}, routine=True),
    stock("omega",            -0.2, (), {"Nat", "Int", "Fin"}, best_at=_RELATIONS, routine=True),
    stock("decide",           -1.8, routine=True),
    stock("decide +kernel",   -3.0, _RELATIONS, {"HPow.hPow", "Rat", "Nat.gcd", "Nat.lcm"}),
    stock("trivial",          -2.0),
    stock("constructor",      -2.2),
    stock("simp +contextual", -2.5, {"∀", "→", "Iff"}),
    stock("simp +arith",      -3.0, _RELATIONS, {"Nat", "Int"}),
    stock("simp [eq_comm]",   -3.4, {"Iff"}, {"Eq"}),
    stock("congr 1",          -2.4, {"Eq"}),
    stock("congr",            -3.0, {"Eq"}),
    stock("ac_rfl",           -2.8, {"Eq"}, _ALGEBRA),
    stock("funext x",         -3.2, {"Eq"}),
    stock("ext",              -2.2, {"Eq"}),
    stock("ext <;> simp",     -2.6, {"Eq"}),
    stock("ext <;> grind",    -3.0, {"Eq"}),
    stock("ext <;> simp_all", -3.2, {"Eq"}),
    stock("left",             -1.6, {"Or"}),
    stock("right",            -1.6, {"Or"}),
    stock("norm_cast",        -2.8, (), _CASTS),
    stock("push_cast",        -3.0, (), _CASTS),
    stock("infer_instance",   -4.5),
    stock("dsimp only",       -4.0),
    # The shipped model has met only Lean's own tactics, so it is told which of them each of these resembles.
    stock("aesop",            -1.0, routine=True, shown_as="grind"),
    stock("tauto",            -2.4, (), {"And", "Or", "Iff", "Not"}, routine=True, shown_as="grind"),
    stock("norm_num",         -1.4, (), {"OfNat.ofNat"}, best_at=_RELATIONS, routine=True, shown_as="simp"),
    stock("ring",             -0.8, {"Eq"}, _ALGEBRA, routine=True, shown_as="grind"),
    stock("ring_nf",          -2.6, _RELATIONS, _ALGEBRA, shown_as="simp"),
    stock("abel",             -2.6, {"Eq"}, _ALGEBRA, shown_as="grind"),
    stock("field_simp",       -1.8, _RELATIONS, {"HDiv.hDiv", "Inv.inv"}, routine=True, shown_as="simp"),
    stock("linarith",         -0.8, (), _ORDER | _ALGEBRA, best_at=_COMPARISONS, routine=True,
                                    shown_as="omega"),
    stock("nlinarith",        -1.8, _COMPARISONS, _PRODUCTS, routine=True, shown_as="grind"),
    stock("positivity",       -1.4, _ORDER | {"Not"}, {"OfNat.ofNat"}, routine=True, shown_as="omega"),
    stock("gcongr",           -1.8, _ORDER | {"HasSubset.Subset"}, routine=True, shown_as="constructor"),
    stock("order",            -2.0, _COMPARISONS, _ORDER, shown_as="omega"),

    stock("assumption",       -1.2, proofs=True, routine=True),
    stock("contradiction",    -2.6, proofs=True),
    stock("simp at *",        -3.0, proofs=True),
    stock("simp [*]",         -1.4, proofs=True),
    stock("subst_vars",       -2.8, proofs=True),
    stock("solve_by_elim",    -3.0, proofs=True),
]

ALGEBRA = [
    Rule("squares",        -1.6, values.squares,
                                 Needs(_ORDER, _PRODUCTS, tactics=["nlinarith"], lemmas=["sq_nonneg"]),
                                 shown_as="grind-with"),
    Rule("evaluate",       -0.5, one(lambda g: not g.in_target and not g.shape.binders and "decide +kernel"),
                                 _NUMBERS),
    Rule("sign",           -3.0, values.signs, _NONLINEAR),
    Rule("values-omega",   -2.6, each(values.enumerations, lambda it, g: f"{it.split} <;> omega",
                                      plus=lambda it: 1.4 * it.stated), _NONLINEAR),
    Rule("values-grind",   -2.6, each(values.enumerations, lambda it, g: f"{it.split} <;> grind",
                                      plus=lambda it: 1.4 * it.stated), _NONLINEAR),
    Rule("small-or-large", -2.0, values.small_or_large, _NONLINEAR),
    Rule("remainders",     -2.0, residues.remainders, _NONLINEAR),
    Rule("period",         -1.0, residues.periods, _NONLINEAR),
    Rule("residues",       -1.4, residues.residues, _NONLINEAR),
    Rule("bounded",        -2.0, values.bounded, Needs(constants={"Nat"}, proofs=True)),
    Rule("growth",         -2.2, one(factors.growth), _NONLINEAR),
    Rule("growth-omega",   -1.4, one(lambda g: factors.growth(g) and f"{factors.growth(g)}\nomega"),
                                 _NONLINEAR),
    Rule("bound",          -0.6, factors.bounds, _NONLINEAR),
    Rule("divisors",       -1.0, factors.divisors, _NONLINEAR),
    Rule("in-a-field",     -1.0, values.in_a_field, Needs({"Eq"}, {"Rat", "Real"})),
    Rule("first-values",   -3.0, values.first_values, _NUMBERS),
    Rule("found-witness",   0.5, Slow(witnesses.for_target), _EXISTS, routine=True, shown_as="witness"),
    Rule("found-instance",  0.5, Slow(witnesses.against_hypothesis), Needs({"False"}, proofs=True),
                                 routine=True, shown_as="instantiate"),
]

DEFINITIONS = [
    Rule("simp_all-def",        -2.0, each(definitions.definitions, lambda it, g: f"simp_all [{it.name}]")),
    Rule("grind-def",           -2.4, each(definitions.definitions, lambda it, g: f"grind [{it.name}]",
                                           routine=lambda it: it.alone)),
    Rule("simp-def",            -1.4, each(in_target, lambda it, g: f"simp [{it.name}]",
                                           routine=lambda it: it.alone)),
    Rule("unfold",              -2.0, each(in_target, lambda it, g: f"unfold {it.name}")),
    Rule("simp-only-def",       -2.6, each(in_target, lambda it, g: f"simp only [{it.name}]")),
    Rule("unfold-split",        -3.0, each(in_target, lambda it, g: f"unfold {it.name}; split <;> simp_all")),
    Rule("rw-def",              -3.0, each(in_target, lambda it, g: f"rw [{it.name}]")),
    Rule("fun_cases-simp",      -3.3, each(in_target, lambda it, g: f"fun_cases {it.name} <;> simp_all"),
                                      Needs(tactics=["fun_cases f"])),
    Rule("unfold-grind",        -3.3, each(in_target, lambda it, g: f"unfold {it.name}; grind")),
    Rule("fun_induction",       -2.2, each(recursive, lambda it, g: f"fun_induction {it.name}"),
                                      _FUN_INDUCTION),
    Rule("fun_induction-simp",  -2.4, each(recursive,
                                           lambda it, g: f"fun_induction {it.name} <;> simp_all [{it.name}]"),
                                      _FUN_INDUCTION),
    Rule("fun_induction-grind", -2.8, each(recursive,
                                           lambda it, g: f"fun_induction {it.name} <;> grind [{it.name}]",
                                           routine=lambda it: it.first_induction), _FUN_INDUCTION),
    Rule("simp-def-at",         -3.0, definitions.in_hypotheses),
    Rule("simp-defs",           -2.6, definitions.all_at_once("simp")),
    Rule("simp_all-defs",       -2.6, definitions.all_at_once("simp_all")),
    Rule("grind-defs",          -2.6, definitions.all_at_once("grind")),
]

CONNECTIVES = [
    Rule("show",               3.0, logic.settled),
    Rule("intro-all",          0.6, one(lambda g: introduced(g) and f"intro {' '.join(introduced(g))}"),
                                    routine=True),
    Rule("intro-one",         -1.6, one(lambda g: introduced(g)[1:] and f"intro {introduced(g)[0]}")),
    Rule("intro-not",         -0.6, one(lambda g: f"intro {g.new('h')}"), Needs({"Not"})),
    Rule("intro-subset",      -0.4, one(lambda g: f"intro {g.new('x', 'hx')}"), Needs({"HasSubset.Subset"})),
    Rule("intro-defined",     -2.2, one(lambda g: logic.is_defined(g) and f"intro {g.new('x', 'hx')}")),
    Rule("by_contra",         -3.6, one(lambda g: logic.is_atomic(g) and f"by_contra {g.new('h')}"),
                                    Needs(tactics=["by_contra h"])),
    Rule("constructor-logic",  0.0, one("constructor"), Needs({"And", "Iff"})),
    Rule("constructor-simp",  -2.6, one("constructor <;> simp_all"), Needs({"And", "Iff"})),
    Rule("witness",           -2.0, logic.plain_witnesses, _EXISTS),
    Rule("witness-nearby",    -2.2, logic.nearby_witnesses, _EXISTS, shown_as="witness"),
    Rule("witness-rfl",       -1.8, one("exact ⟨_, rfl⟩"), _EXISTS),
    Rule("witness-by-proof",  -2.8, logic.witnesses_by_proof, _EXISTS),
    Rule("split",             -0.4, one(lambda g: target_branches(g) and "split")),
    Rule("split-simp",        -1.0, one(lambda g: target_branches(g) and "split <;> simp_all")),
    Rule("split-rfl",         -2.4, one(lambda g: target_branches(g) and "split <;> rfl")),
    Rule("split-simp-defs",   -1.6, one(lambda g: target_branches(g) and defs(g)
                                                  and f"split <;> simp_all{defs(g)}")),
]

HYPOTHESES = [
    Rule("apply-hyp",          -3.0, each(assumptions,
                                          lambda it, g: logic.concludes(it, g) and f"apply {it.name}",
                                          plus=lambda it: 1.8 * (not it.plain or it.head == "Not"))),
    Rule("simpa",              -3.4, each(assumptions, lambda it, g: f"simpa using {it.name}",
                                          plus=lambda it: 1.6 * it.shared)),
    Rule("simpa-defs",         -4.2, each(assumptions,
                                          lambda it, g: defs(g) and f"simpa{defs(g)} using {it.name}",
                                          plus=lambda it: 1.6 * it.shared)),
    Rule("rw-hyp",             -1.0, each(assumptions, lambda it, g: it.rewrites[0] and f"rw [{it.name}]")),
    Rule("simp-hyp",           -1.4, each(assumptions, lambda it, g: it.rewrites[0] and f"simp [{it.name}]")),
    Rule("rw-hyp-back",        -1.8, each(assumptions, lambda it, g: it.rewrites[1] and f"rw [← {it.name}]"),
                                     shown_as="rw-hyp← "),
    Rule("simp-hyp-back",      -2.6, each(assumptions,
                                          lambda it, g: it.rewrites[1] and f"simp [← {it.name}]"),
                                     shown_as="simp-hyp← "),
    Rule("instantiate",        -3.6, logic.instances),
    Rule("simp-at",            -2.6, each(facts, lambda it, g: f"simp at {it.name}")),
    Rule("obtain",             -0.8, each(logic.pairs, logic.obtain), _OBTAIN),
    Rule("obtain-rfl",         -2.0, each(logic.pairs, lambda it, g: logic.obtain(it, g, "rfl")), _OBTAIN),
    Rule("obtain-member",      -3.0, each(facts, lambda it, g: it.head == "Membership.mem" and
                                          f"obtain ⟨{g.new('w', 'hw', between=', ')}, rfl⟩ := {it.name}"),
                                     _OBTAIN),
    Rule("obtain-defined",     -2.8, each(logic.defined_facts, logic.obtain), _OBTAIN),
    Rule("cases-member",       -3.2, each(facts,
                                          lambda it, g: it.head == "Membership.mem" and f"cases {it.name}")),
    Rule("rcases",             -0.8, each(facts, lambda it, g: it.head == "Or" and
                                          f"rcases {it.name} with {it.name} | {it.name}"),
                                     Needs(tactics=["rcases h with a"])),
    Rule("subst",              -1.2, each(facts, lambda it, g: it.head == "Eq" and it.solves_variable and
                                          f"subst {it.name}")),
    Rule("cases-eq",           -3.6, each(facts, lambda it, g: it.head == "Eq" and f"cases {it.name}")),
    Rule("cases-hyp",          -1.8, each(derivations, lambda it, g: f"cases {it.name}")),
    Rule("cases-hyp-simp",     -2.6, each(derivations,
                                          lambda it, g: f"cases {it.name} <;> simp_all{defs(g)}")),
    Rule("induction-hyp",      -1.8, each(derivations,
                                          lambda it, g: is_recursive(it.type) and f"induction {it.name}")),
    Rule("induction-hyp-simp", -2.4, each(derivations, lambda it, g: is_recursive(it.type) and
                                          f"induction {it.name} <;> simp_all")),
    Rule("split-at",           -1.4, each(facts, lambda it, g: it.branches and f"split at {it.name}")),
]

LEMMAS = [
    Rule("apply",            -2.4, each(library.concluding, lambda it, g: apply(it))),
    Rule("apply-close",      -3.6, each(library.concluding,
                                        lambda it, g: it.conditional and f"apply {it.name} <;> assumption"),
                                   _PROOFS),
    Rule("apply-symm",       -4.0, each(library.concluding,
                                        lambda it, g: it.specific and f"symm; apply {it.name}"),
                                   Needs({"Eq", "Iff"})),
    Rule("fits",             -4.5, each(library.exact, lambda it, g: not it.swapped and apply(it)),
                                   routine=True, shown_as="apply"),
    Rule("fits-swapped",     -4.5, each(library.exact, lambda it, g: it.swapped and f"symm; apply {it.name}"),
                                   routine=True, shown_as="apply-symm"),
    Rule("fits-applied",     -4.5, each(library.supplied, lambda it, g: f"exact {it.applied}"),
                                   routine=True, shown_as="apply-close"),
    Rule("fits-assumptions", -4.5, each(library.supplied,
                                        lambda it, g: g.proofs[1:] and f"apply {it.name} <;> assumption"),
                                   routine=True, shown_as="apply-close"),
    Rule("rw-applied",       -2.2, each(library.rewriting,
                                        lambda it, g: it.applied and f"rw [{it.applied}]")),
    Rule("rw",               -2.6, each(library.rewriting, lambda it, g: f"rw [{it.name}]",
                                        plus=lambda it: -0.4 * it.simp - 0.8 * bool(it.applied))),
    Rule("simp-with",        -2.8, each(library.rewriting,
                                        lambda it, g: not it.simp and simp_with(it.name, g))),
    Rule("rw-back",          -3.3, each(library.rewriting_back,
                                        lambda it, g: f"rw [← {it.applied or it.name}]")),
    Rule("simp-back",        -3.9, each(library.rewriting_back,
                                        lambda it, g: it.specific and f"simp [← {it.name}]")),
    Rule("rw-at",            -3.5, each(library.rewriting_hypotheses,
                                        lambda it, g: f"rw [{it.name}] at {it.at}")),
    Rule("simp_all-at",      -3.7, each(library.rewriting_hypotheses,
                                        lambda it, g: not it.simp and f"simp_all [{it.name}]")),
    Rule("grind-bound",      -3.3, each(library.bounding, lambda it, g: f"grind [{it.name}]")),
    Rule("forward",          -3.6, each(library.following,
                                        lambda it, g: f"have {g.new('this')} := {it.name} {it.at}")),

    Rule("grind-about",      -3.0, each(about, lambda it, g: f"grind [{it.name}]")),
    Rule("simp-about",       -3.1, each(about, lambda it, g: not it.simp and simp_with(it.name, g))),
    Rule("simp-defs-about",  -3.7, each(about, lambda it, g: defs(g) and
                                        f"simp{lemma_list([*unfoldable(g), it.name])}")),
    Rule("apply-unfolding",  -4.2, each(about, lambda it, g: defs(g) and f"apply {it.name}")),
    Rule("simpa-defs-about", -4.3, each(about, lambda it, g: defs(g) and (it.applied or not it.conditional)
                                        and f"simpa{defs(g)} using {it.applied or f'{it.name} ..'}")),
    Rule("simpa-applied",    -2.9, each(about, lambda it, g: it.applied and f"simpa using {it.applied}")),
    Rule("forward-applied",  -3.4, each(about, lambda it, g: it.applied and
                                        f"have {g.new('this')} := {it.applied}")),
    Rule("simpa-about",      -3.9, each(about, lambda it, g: not it.conditional and
                                        f"simpa using {it.name}{' ..' * it.general}")),

    Rule("grind-with",       -2.6, each(bundles_of("best", "local", "cited", "about"),
                                        lambda it, g: f"grind [{it.names}]")),
    Rule("simp-with-many",   -2.7, each(bundles_of("rewrites", "local", "cited", "about", "commuting"),
                                        lambda it, g: simp_with(it.names, g))),
    Rule("simp_all-with",    -3.1, each(bundles_of("rewrites", "local", "cited", "about", "commuting"),
                                        lambda it, g: f"simp_all [{it.names}]"), _PROOFS),
    Rule("simp-only-many",   -3.2, each(bundles_of("rewrites", "cited"),
                                        lambda it, g: it.size > 1 and f"simp only [{it.names}]")),
    Rule("simp_all-both",    -3.2, each(bundles_of("rewrites", "best", "local", "cited", "about"),
                                        lambda it, g: defs(g) and it.size in (2, 3) and
                                        f"simp_all{lemma_list([*unfoldable(g), it.names])}")),
    Rule("grind-both",       -3.4, each(bundles_of("cited", "about"),
                                        lambda it, g: defs(g) and it.size in (2, 3) and
                                        f"grind{lemma_list([*unfoldable(g), it.names])}")),
]

STEPS = [
    Rule("nearby",   -2.3, library.steps_from("nearby")),
    Rule("analogy",  -2.0, library.steps_from("analogy")),
    Rule("imported", -3.6, library.steps_from("imported"), shown_as="borrowed"),
    Rule("reused",   -1.0, library.steps_from("reused")),
]

CASES = [
    Rule("by_cases",         -2.6, cases.propositions),
    Rule("cases",            -1.8, each(variables, lambda it, g:
                                        f"cases {it.name} with {arms(it, g, induction=False)}")),
    Rule("cases-simp",       -1.9, each(variables, lambda it, g: f"cases {it.name} <;> simp_all{defs(g)}")),
    Rule("cases-grind",      -2.8, each(variables, lambda it, g: it.in_target and
                                        f"cases {it.name} <;> grind{defs(g)}")),
    Rule("cases-all",        -2.2, cases.all_finite),
    Rule("cases-term",       -2.4, each(cases.scrutinees, lambda it, g: it.start)),
    Rule("cases-term-simp",  -2.4, each(cases.scrutinees, lambda it, g: f"{it.start} <;> simp_all{defs(g)}")),
    Rule("cases-term-grind", -2.4, each(cases.scrutinees, lambda it, g: f"{it.start} <;> grind{defs(g)}")),
    Rule("cases-terms",      -3.2, cases.two_scrutinees),
]

_WAYS = {"": cases.inductions, "-general": cases.general_inductions}
INDUCTION = [rule for way, starts in _WAYS.items() for rule in [
    Rule(f"induction{way}",                -1.0, each(starts, lambda it, g:
         f"{it.start} with {arms(it.variable, g, induction=True)}", routine=lambda it: it.strongest)),
    Rule(f"induction-simp{way}",           -1.4, each(starts, lambda it, g:
         f"{it.start} <;> simp_all{defs(g)}", routine=lambda it: it.obvious)),
    Rule(f"induction-grind{way}",          -2.2, each(starts, lambda it, g:
         f"{it.start} <;> grind{defs(g)}", routine=lambda it: it.strongest)),
    Rule(f"induction-simp-star{way}",      -2.0, each(starts, lambda it, g:
         f"{it.start} <;> simp{lemma_list([*unfoldable(g), '*'])}")),
    Rule(f"induction-simp_all-about{way}", -2.4, each(starts, lambda it, g: with_related(it, g, "simp_all"))),
    Rule(f"induction-grind-about{way}",    -2.4, each(starts, lambda it, g: with_related(it, g, "grind"))),
]]
# fmt: on

RULES = [*STOCK, *ALGEBRA, *DEFINITIONS, *CONNECTIVES, *HYPOTHESES, *LEMMAS, *STEPS, *CASES, *INDUCTION]

UNTRAINED = {"by_cases", "by_contra", "in-a-field", "intro-subset", "show", "sign", "witness-by-proof"}
"""The names of which the shipped model has learned nothing. It judges their tactics by all the rest."""
