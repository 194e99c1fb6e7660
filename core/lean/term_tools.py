"""Looking into terms, matching them, and making new ones."""

import functools
import itertools
from collections.abc import Callable, Container, Iterator, Mapping

from msgspec.structs import replace

from prover3d.core.lean.terms import BLANK, App, Arrow, Call, Forall, Fun, Let, Num, ProofArg, Term, Var

OPERATORS = {
    "+": "HAdd.hAdd", "-": "HSub.hSub", "*": "HMul.hMul", "/": "HDiv.hDiv", "%": "HMod.hMod",
    "^": "HPow.hPow", "=": "Eq", "≠": "Ne", "≤": "LE.le", "<": "LT.lt", "∣": "Dvd.dvd",
    "∧": "And", "∨": "Or", "↔": "Iff",
}  # fmt: skip
_NORMAL_HEADS = {"GE.ge": "LE.le", "GT.gt": "LT.lt", "Ne": "Not"}
_FORMS: dict[type, str] = {Forall: "∀", Arrow: "→", Fun: "λ", Let: "let"}


def numeral(value: int, type: Term = BLANK) -> Term:
    return Num(value, type) if value >= 0 else App("Neg.neg", (Num(-value, type),))


def op(left: Term | int, sign: str, right: Term | int) -> App:
    """`op(x, "+", 1)` is `x + 1`."""
    return App(OPERATORS[sign], tuple(numeral(x) if isinstance(x, int) else x for x in (left, right)))


def normal(term: Term) -> Term:
    """With `a ≥ b` as `b ≤ a`, `a > b` as `b < a` and `a ≠ b` as `¬ a = b`, at the top only."""
    match term:
        case App("GE.ge" | "GT.gt" as name, (left, right), hidden):
            return App(_NORMAL_HEADS[name], (right, left), hidden)
        case App("Ne", (_, _) as sides, hidden):
            return App("Not", (App("Eq", sides, hidden),))
    return term


def head(term: Term) -> str:
    """The constant that heads its normal form, or `#x` for a variable. Else `∀`, `→`, `λ`, `let` or `*`."""
    if isinstance(term, App):
        return _NORMAL_HEADS.get(term.head, term.head)
    if isinstance(term, Call):
        return head(term.function)
    return f"#{term.name}" if isinstance(term, Var) else _FORMS.get(type(term), "*")


def sides(term: Term) -> tuple[Term, ...]:
    """The two sides of an equation or an equivalence; nothing for another term."""
    match term:
        case App("Eq" | "Iff", (_, _) as both):
            return both
    return ()


def conclusion(term: Term) -> tuple[Term, tuple[str, ...]]:
    """What stands after all of a statement's `∀`s and `→`s, and the names that they bind."""
    names: list[str] = []
    while isinstance(term, Forall | Arrow):
        if isinstance(term, Forall):
            names.append(term.name)
        term = term.body if isinstance(term, Forall) else term.conclusion
    return term, tuple(names)


def parts(term: Term) -> tuple[Term, ...]:
    """The terms right below it that a reader sees: no implicit argument, binder's type or proof's inside."""
    if isinstance(term, App):
        return term.args
    match term:
        case Call(function, args):
            return (function, *args)
        case Arrow(premise, result):
            return premise, result
        case Forall(body=body) | Fun(body=body):
            return (body,)
        case Let(value=value, body=body):
            return value, body
    return ()


@functools.lru_cache(maxsize=1 << 10)
def subterms(term: Term) -> tuple[Term, ...]:
    """The term, then its `parts` and theirs, from left to right."""
    found, waiting = [], [term]
    while waiting:
        found.append(term := waiting.pop())
        waiting += parts(term)[::-1]
    return tuple(found)


def mapped(term: Term, change: Callable[[Term], Term]) -> Term:
    """With `change` made to every term right below it, seen or not."""
    match term:
        case App(name, args, hidden):
            return App(name, tuple(map(change, args)), tuple(map(change, hidden)))
        case Call(function, args):
            return Call(change(function), tuple(map(change, args)))
        case Num(value, type):
            return Num(value, change(type))
        case Arrow(premise, result):
            return Arrow(change(premise), change(result))
        case Forall() | Fun():
            return replace(term, type=change(term.type), body=change(term.body))
        case Let(name, type, value, body, opaque):
            return Let(name, change(type), change(value), change(body), opaque)
        case ProofArg(proof):
            return ProofArg(change(proof))
    return term


def free_variables(term: Term) -> set[str]:
    found: set[str] = set()

    def visit(term: Term, bound: frozenset[str]) -> Term:
        if isinstance(term, Var) and term.name not in bound:
            found.add(term.name)
        elif isinstance(term, Forall | Fun | Let):
            visit(term.body, bound | {term.name})
            term = replace(term, body=BLANK)
        return mapped(term, lambda part: visit(part, bound))

    visit(term, frozenset())
    return found


def substitute(term: Term, values: Mapping[Term, Term]) -> Term:
    """With each key, a variable or any other subterm, replaced by its value. No binder captures either."""
    free = {name for each in (*values, *values.values()) for name in free_variables(each)}

    def visit(term: Term) -> Term:
        if term in values:
            return values[term]
        if isinstance(term, Forall | Fun | Let) and term.name in free:
            name = fresh_name(term.name, free | free_variables(term.body))
            term = replace(term, name=name, body=substitute(term.body, {Var(term.name): Var(name)}))
        return mapped(term, visit)

    return visit(term)


def match_term(pattern: Term, term: Term, variables: Container[str]) -> dict[str, Term] | None:
    """The values of `variables` that make the pattern look like the term, if there are such.

    Of the types, only the head of each constant's first is compared. The rest is for Lean to say.
    """
    values: dict[str, Term] = {}

    def fits(pattern: Term, term: Term, bound: dict[str, str]) -> bool:
        match pattern := normal(pattern), term := normal(term):
            case Var(name), _ if name in bound:
                return term == Var(bound[name])
            case Var(name), _ if name in variables:
                return values.setdefault(name, term) == term
            case App(one, _, (App(first), *_)), App(other, _, (App(second), *_)) if first != second:
                return False
            case App(one), App(other) if one != other:
                return False
            case Num(value), Num(another):
                return value == another
            case (Forall(one) | Fun(one) | Let(one), Forall(other) | Fun(other) | Let(other)):
                bound = bound | {one: other}
        ours, theirs = parts(pattern), parts(term)
        if type(pattern) is not type(term) or len(ours) != len(theirs):
            return False
        return all(map(fits, ours, theirs, itertools.repeat(bound))) if ours else _same_leaf(pattern, term)

    return values if fits(pattern, term, {}) else None


def _same_leaf(pattern: Term, term: Term) -> bool:
    return isinstance(pattern, App) or pattern == term


def fresh_name(wanted: str, taken: Container[str]) -> str:
    """The first of `x`, `x'`, `x1`, `x2` and so on that is not taken."""
    return wanted if wanted not in taken else next(name for name in _variants(wanted) if name not in taken)


def _variants(name: str) -> Iterator[str]:
    yield f"{name}'"
    yield from (f"{name}{number}" for number in itertools.count(1))
