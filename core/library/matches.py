"""The lemmas that match a goal, its subterms or its hypotheses, and how well."""

import functools
import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from operator import attrgetter
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from prover3d.core.lean.protocol import Hypothesis, Lemma, Shape, Statement
from prover3d.core.library.index import Index, Place
from prover3d.core.library.keys import STAR, arity, is_instance, name_of, parse_key
from prover3d.core.library.lemmas import Library
from prover3d.core.library.relevance import Relevance

Use = Place | Literal["left-at"]
"""`left-at` is a lemma whose left side matches within a hypothesis."""

_KEPT: dict[Use, int] = {"goal": 22, "left": 26, "right": 8, "left-at": 10, "bound": 5, "premise": 8}
_ROWS_A_PATTERN = 120
_SUBTERMS = 120
_LOGIC = frozenset(["Eq", "Iff", "Not", "Ne", "And", "Or", "Exists", "True", "False", "OfNat.ofNat"])
_FORM = _LOGIC | {"*", "∀", "→", "λ", "let", "HEq"}
_VAGUE_KEPT = 4
_ANY_EQUATION = "Eq/3\t" + 3 * STAR
_REWRITING: tuple[Place, ...] = ("left", "right", "bound")


class Match(Struct, eq=False, gc=False):
    lemma: Lemma
    score: float
    strength: float
    """The summed rarity of the symbols that matched."""
    vague: bool
    """Whether the pattern has only logic, types and literals, so that it matches most goals."""
    foreign: int
    """How many of the lemma's constants the goal lacks."""
    hypothesis: str | None


class Matches(NamedTuple):
    every: dict[Use, list[Match]]
    best: dict[Use, list[Match]]
    """The best few, in order. Those for `goal` end with the rest of `exact`."""
    exact: list[Match]
    """Those that fit the target, and whose premises all fit hypotheses. The closest fits come first."""


class _Pattern(Struct, eq=False):
    strength: float
    vague: bool
    most_foreign: float
    """For a lemma that nothing nearby speaks for. One that fits any goal only makes idle steps."""
    lemmas: list[tuple[Lemma, frozenset[str]]]
    """Each with its constants other than logic."""
    constants: frozenset[str]
    names: frozenset[str]
    """Those of all the lemmas."""


class Matcher:
    """It remembers its look-ups, so it serves one hole."""

    def __init__(self, library: Library, relevance: Relevance) -> None:
        self._library, self._relevance = library, relevance
        self._rarity = functools.cache(library.rarity)
        self._lookup = functools.cache(self._look_up)
        self._scored = functools.lru_cache(maxsize=1 << 12)(self._score)
        self._patterns: dict[tuple[Index, Place, str], _Pattern] = {}

    def matches(self, shape: Shape, constants: set[str], cited: Mapping[str, int], depth: int) -> Matches:
        """`cited` has how much similar proofs lean on each lemma. `depth` counts the steps so far."""
        found: dict[Use, dict[str, Match]] = {use: {} for use in _KEPT}
        seen: set[tuple[Use, _Pattern]] = set()
        for place, key, hypothesis in _queries(shape):
            use: Use = "left-at" if hypothesis and place == "left" else place
            for pattern in self._lookup(place, key):
                if (use, pattern) in seen:
                    continue
                seen.add((use, pattern))
                # Only what bears on these lemmas, so that other goals can have the same answer.
                citations = (
                    tuple((name, cited[name]) for name in pattern.names & cited.keys()) if cited else ()
                )
                strongest = found[use]
                for name, match in self._scored(
                    pattern, hypothesis, pattern.constants & constants, citations
                ):
                    if name not in strongest or strongest[name].strength < match.strength:
                        strongest[name] = match
        every = {use: list(each.values()) for use, each in found.items()}
        best = {use: _leading(each, _KEPT[use]) for use, each in every.items()}
        # A pattern does not say which of its variables are equal, so the closest fit need not be right.
        exact = _exact(every, shape, 4 if depth <= 1 else 2)
        best["goal"] += [match for match in exact if match not in best["goal"]]
        return Matches(every, best, exact)

    def _score(
        self,
        pattern: _Pattern,
        hypothesis: str | None,
        constants: frozenset[str],
        citations: tuple[tuple[str, int], ...],
    ) -> list[tuple[str, Match]]:
        found, cited, strength, vague = [], dict(citations), pattern.strength, pattern.vague
        for lemma, own in pattern.lemmas:
            foreign, name = len(own - constants), lemma.name
            if foreign <= pattern.most_foreign or lemma.line or name in cited:
                score = 1.5 * math.log(1 + strength) - 0.9 * math.log(1 + foreign) - 2.0 - 0.5 * vague
                score += 0.35 * (math.log(1 + cited.get(name, 0)) - len(lemma.statement.premises))
                score += self._relevance.standing(lemma).score
                found.append((name, Match(lemma, score, strength, vague, foreign, hypothesis)))
        return found

    def _look_up(self, place: Place, key: str) -> list[_Pattern]:
        found = []
        for index in (self._library.local, self._library.imported):
            for text, rows in index.trees[place].matches(parse_key(key)):
                if text != _ANY_EQUATION or place == "goal":
                    if (index, place, text) not in self._patterns:
                        self._patterns[index, place, text] = self._pattern(
                            place, text, _plainest(index, rows)
                        )
                    found.append(self._patterns[index, place, text])
        return found

    def _pattern(self, place: Place, text: str, lemmas: list[Lemma]) -> _Pattern:
        symbols = parse_key(text).symbols
        strength = sum(self._rarity(symbol) for symbol in symbols if symbol != STAR)
        telling = [symbol for symbol in symbols if name_of(symbol) not in _FORM]
        vague = not any(map(arity, telling))
        if place in ("right", "bound"):
            most_foreign: float = -1 if vague else 1
        else:
            most_foreign = math.inf if telling else 0 if place == "left" else -1
        own = [frozenset(each.constants) - _LOGIC for each in lemmas]
        constants, names = frozenset[str]().union(*own), frozenset(each.name for each in lemmas)
        return _Pattern(strength, vague, most_foreign, list(zip(lemmas, own, strict=True)), constants, names)


def _queries(shape: Shape) -> list[tuple[Place, str, str | None]]:
    """Where to look each key up, and the hypothesis that it is from."""
    target = parse_key(shape.key)
    queries: list[tuple[Place, str, str | None]] = [("goal", shape.key, None)]
    if len(sides := target.sides()) == 2:
        swapped = "".join(target.symbols[: sides[0]]) + target.at(sides[1]) + target.at(sides[0])
        queries.append(("goal", swapped, None))
    queries += [(place, key, None) for key in _subterms(shape.key) for place in _REWRITING]
    for each in [each for each in shape.hypotheses if each.statement][-6:]:
        if each.statement and each.plain:
            queries.append(("premise", each.statement.conclusion, each.name))
            queries += [("left", key, each.name) for key in _subterms(each.statement.conclusion)[:16]]
    return queries


def _exact(every: dict[Use, list[Match]], shape: Shape, kept: int) -> list[Match]:
    direct = {match.lemma.name: match for match in every["goal"]}
    strength = {name: match.strength for name, match in direct.items()}
    first = parse_key(shape.key).symbols[0]
    for match in every["premise"]:
        # Unification may see through a difference below the head, such as `f ∘ g` for `fun x => f (g x)`.
        if match.lemma.statement.conclusion.startswith(first):
            direct.setdefault(match.lemma.name, replace(match, hypothesis=None))
            strength[match.lemma.name] = strength.get(match.lemma.name, 0.0) + match.strength
    ranked = sorted(direct.values(), key=lambda match: (-strength[match.lemma.name], match.foreign))
    facts = [each for each in shape.hypotheses if each.plain]
    outright = (match for match in ranked if not match.lemma.statement.premises)
    supplied = (match for match in ranked if facts and suppliers(match.lemma.statement, facts))
    return [*itertools.islice(outright, kept), *itertools.islice(supplied, kept)]


def suppliers(statement: Statement, facts: Sequence[Hypothesis]) -> list[str]:
    """The name of another fact for each of the premises, or none if there are not such."""
    names: list[str] = []
    for premise in statement.premises:
        for fact in facts:
            if fact.statement and fact.name not in names and is_instance(fact.statement.conclusion, premise):
                names.append(fact.name)
                break
        else:
            return []
    return names


def concludes(lemma: Lemma, shape: Shape) -> bool:
    """Whether it matches the target as that stands, with no swap of sides."""
    return is_instance(shape.key, lemma.statement.conclusion)


@functools.lru_cache(maxsize=1 << 14)
def shrinks(conclusion: str) -> bool:
    """Whether rewriting with a lemma can end: its left side is not found again in its right."""
    key = parse_key(conclusion)
    if not key.sides():
        return True
    left, right = key.sides()
    places = (at for at in range(right, key.ends[right]) if key.symbols[at] == key.symbols[left])
    return not any(is_instance(key.at(at), key.at(left)) for at in places)


def _leading(matches: Iterable[Match], count: int) -> list[Match]:
    ranked = sorted(matches, key=attrgetter("score"), reverse=True)
    surplus = set([match for match in ranked if match.vague][_VAGUE_KEPT:])
    return list(itertools.islice((match for match in ranked if match not in surplus), count))


def _plainest(index: Index, rows: list[int]) -> list[Lemma]:
    lemmas = [index.lemmas[row] for row in rows]
    if len(lemmas) > _ROWS_A_PATTERN:
        lemmas.sort(key=lambda lemma: len(lemma.constants))
    return lemmas[:_ROWS_A_PATTERN]


@functools.lru_cache(maxsize=1 << 10)
def _subterms(text: str) -> list[str]:
    key = parse_key(text)
    inner = (at for at, symbol in enumerate(key.symbols) if symbol[0] not in "#*" and arity(symbol))
    return list(dict.fromkeys(map(key.at, inner)))[:_SUBTERMS]
