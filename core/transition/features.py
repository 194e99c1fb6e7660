"""The light model's view of a goal and a tactic: bags of hashed tags.

Stored weights are keyed by these hashes. A tag may be added, but none may change its meaning.
"""

import math
import re
import zlib
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from prover3d.core.generate.types import Candidate
from prover3d.core.lean.printed import split_goal

HASHES = 1 << 22
_MAX_TOKENS = 256

_TOKEN = re.compile(r"[^\W\d][\w'!?✝]*(?:\.[\w'!?]+)*|\d+|<;>|[+:<>=&|^*/-]{1,3}|\S")
_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_OPEN, _CLOSE = frozenset("([{⟨⦃"), frozenset(")]}⟩⦄")
_CONNECTIVES = ("↔", "→", "∨", "∧", "=", "≠", "≤", "<", "≥", ">", "∈", "∉", "⊆", "∣", "≍", "~", "¬")
_SYNTAX = frozenset(["only", "at", "with", "using", "generalizing", "fun", "rfl", "_", "in", "from", "to"])
_BEFORE_TACTIC = frozenset(["<;>", ";", "by", "try", "first", "repeat", "all_goals", "any_goals", "·", "=>"])
# How lemma names spell notation.
_SPELLING = {
    "+": "add", "-": "sub", "*": "mul", "/": "div", "%": "mod", "^": "pow", "=": "eq", "≠": "ne",
    "≤": "le", "≥": "le", "<": "lt", ">": "lt", "↔": "iff", "∧": "and", "∨": "or", "¬": "not",
    "∈": "mem", "∉": "mem", "⊆": "subset", "∪": "union", "∩": "inter", "∣": "dvd", "++": "append",
    "::": "cons", "∘": "comp", "∀": "forall", "∃": "exists", "0": "zero", "1": "one", "2": "two",
    "↑": "cast", "•": "smul", "∑": "sum", "∏": "prod", "∅": "empty", "if": "ite", "ℕ": "nat",
    "ℤ": "int", "ℝ": "real", "⊔": "sup", "⊓": "inf", "⊤": "top", "⊥": "bot", "&&": "and", "||": "or",
}  # fmt: skip


@lru_cache(maxsize=1 << 17)
def tag(text: str) -> int:
    return zlib.crc32(text.encode()) % HASHES


def _size(count: int) -> int:
    return int(2 * math.log2(count + 1))


def _is_name(token: str) -> bool:
    return token[0].isalpha()


@lru_cache(maxsize=1 << 16)
def _words(token: str) -> frozenset[str]:
    if token in _SPELLING:
        return frozenset([_SPELLING[token]])
    return frozenset(part.lower() for part in _PART.findall(token))


def _relation(tokens: list[str]) -> tuple[str, int]:
    """The loosest connective outside brackets and its place, or else the first token."""
    if not tokens or tokens[0] in ("∀", "∃"):
        return "".join(tokens[:1]), 0
    depth, outside = 0, dict[str, int]()
    for place, token in enumerate(tokens):
        depth += (token in _OPEN) - (token in _CLOSE)
        if depth == 0:
            outside.setdefault(token, place)
    return next(((sign, outside[sign]) for sign in _CONNECTIVES if sign in outside), (tokens[0], 0))


class _Tactic(NamedTuple):
    tags: tuple[int, ...]
    names: tuple[str, ...]
    """Its arguments. Whether one is a lemma or a local depends on the goal."""


@lru_cache(maxsize=1 << 16)
def _parse_tactic(text: str) -> _Tactic:
    names, shape, before = [], [], ";"
    for token in _TOKEN.findall(text)[:_MAX_TOKENS]:
        keyword = before in _BEFORE_TACTIC or before in ("+", "-") or token in _SYNTAX
        if _is_name(token) and not keyword and token not in _BEFORE_TACTIC:
            names.append(token)
            shape.append("$")
        else:
            shape.append(token)
        before = before if token == "(" else token
    head = shape[0] if shape else ""
    tags = [f"head {head}", f"form {' '.join(shape[:16])}", f"names {head} {_size(len(names))}"]
    tags += [f"word {word}" for word in dict.fromkeys(shape[1:]) if word not in ("$", "[", "]", ",")]
    return _Tactic(tuple(map(tag, tags)), tuple(dict.fromkeys(names))[:8])


@lru_cache(maxsize=1 << 16)
def _parse_name(name: str) -> tuple[str, frozenset[str], frozenset[str], tuple[int, ...]]:
    space, _, last = name.rpartition(".")
    words = _words(last)
    pieces = last.split("_")
    tags = [f"lemma {last}", f"first {pieces[0]}", f"last {pieces[-1]}"]
    tags += [f"part {word}" for word in sorted(words)]
    return last, _words(space), words, tuple(map(tag, tags))


class GoalFeatures:
    """The tags of one printed goal, and of tactics at it. A local stands for its kind, never its name."""

    def __init__(self, text: str) -> None:
        goal = split_goal(text)
        self._locals: dict[str, str] = {}
        statements: dict[str, list[str]] = {}
        for hypothesis in goal.hypotheses:
            names, _, statement = hypothesis.partition(":")
            tokens = _TOKEN.findall(statement)[:_MAX_TOKENS]
            relation = _relation(tokens)[0]
            kind = "<local>" if relation.partition(".")[0] in self._locals else f"<{relation}>"
            for name in names.split():
                self._locals[name], statements[name] = kind, tokens
        target = _TOKEN.findall(goal.target)[:_MAX_TOKENS]
        self._statements = statements
        self._target = target
        self._in_target = {piece for token in target for piece in token.split(".")}
        self._numbers: dict[str, int] = {}
        self._named: dict[str, tuple[int, ...]] = {}

        shape = self._anonymous(target)
        context = dict.fromkeys(token for tokens in statements.values() for token in self._anonymous(tokens))
        self._target_words = frozenset[str]().union(*(_words(token) for token in shape if token[0] != "<"))
        self._target_words |= {_SPELLING["<"]} if "<" in shape else set()
        self._all_words = self._target_words.union(*map(_words, context))
        self.target = [*map(tag, self._target_tags(target, shape)), tag(f"goals {min(goal.goals, 4)}")]
        self.context = [tag(f"context {token}") for token in context][:_MAX_TOKENS]
        self.context += [tag(f"has {kind}") for kind in dict.fromkeys(self._locals.values())]
        facts = sum(kind[1:-1] in (*_CONNECTIVES, "∀", "∃") for kind in self._locals.values())
        self.context += [tag(f"locals {_size(len(self._locals))}"), tag(f"facts {_size(facts)}")]
        self.context += [tag(f"assumed {target in statements.values()}")]

    def _anonymous(self, tokens: Iterable[str]) -> list[str]:
        shape = []
        for token in tokens:
            root, *fields = token.split(".")
            if root in self._locals:
                shape += [self._locals[root], *fields]
            elif len(root.rstrip("'✝₀₁₂₃₄_0123456789")) == 1 and _is_name(root) and root not in _SPELLING:
                shape += ["<bound>", *fields]
            else:
                shape += [root, *fields]
        return [token for token in shape if token not in ("(", ")", "")]

    def _target_tags(self, target: list[str], shape: list[str]) -> list[str]:
        relation, place = _relation(target)
        left, right = target[:place], target[place + 1 :]
        tags = [f"relation {''.join(self._anonymous([relation] if relation else []))}"]
        tags += [f"size {_size(len(target))}", f"sides {_size(len(left)) // 2} {_size(len(right)) // 2}"]
        tags += [f"same {left == right} {sorted(left) == sorted(right)} {set(right) <= set(left)}"]
        tags += [f"left {token}" for token in self._anonymous(left[:1])]
        tags += [f"right {token}" for token in self._anonymous(right[:1])]
        tags += [f"target {token}" for token in dict.fromkeys(shape)]
        return tags + [f"pair {a} {b}" for a, b in dict.fromkeys(pairwise(shape[:48]))]

    def _name_tags(self, name: str) -> tuple[int, ...]:
        root, _, field = name.partition(".")
        if root in self._locals:
            statement = self._statements[root]
            shared = sum(token in self._target for token in statement) * 4 // max(len(statement), 1)
            tags = [f"local {self._locals[root]}", f"local in target {root in self._in_target}"]
            return tuple(map(tag, [*tags, f"local shares {shared}", f"field {field}"]))
        if len(root.rstrip("'₀₁₂₃₄_0123456789")) <= 1:
            return (tag("new name"),)
        last, space, words, own = _parse_name(name)
        return (
            *own,
            tag(f"overlap {min(len(words & self._target_words), 4)} {min(len(words - self._all_words), 4)}"),
            tag(f"occurs {last in self._in_target} {bool(space)} {space <= self._all_words}"),
        )

    def tactic(self, candidate: Candidate) -> tuple[tuple[int, ...], list[int], list[int], list[int]]:
        """Bags of its syntax, its arguments and what the generator says of it, then its names as numbers."""
        parsed = _parse_tactic(candidate.tactic)
        arguments: list[int] = []
        for name in parsed.names:
            if name not in self._named:
                self._named[name] = self._name_tags(name)
            arguments += self._named[name]
        hints = list(map(tag, candidate.traits))
        if math.isfinite(candidate.logp):
            hints += _score_tags(int(-3 * min(max(candidate.logp, -40), 0)), bool(hints))
        numbers = [self._numbers.setdefault(name, len(self._numbers)) for name in parsed.names]
        return parsed.tags, arguments, hints, numbers


@lru_cache(maxsize=1024)
def _score_tags(step: int, with_traits: bool) -> tuple[int, ...]:
    # Generators without traits score on another scale, so their scores get tags of their own.
    return tuple(tag(f"score {with_traits} {width} {step // width}") for width in (1, 3, 7))
