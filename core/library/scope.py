"""What can be written at a hole: which tactics exist, and what names mean."""

import functools
from collections.abc import Iterable, Mapping

from prover3d.core.lean import protocol
from prover3d.core.lean.protocol import Constant, Definition, Lemma
from prover3d.core.lean.types import Environment
from prover3d.core.library.keys import STAR, Key, arity, name_of
from prover3d.core.library.lemmas import Library

# These tactics parse in Lean's own early files, before the theory that they need is there.
_THEORIES = {"grind": "Lean.Grind.CommRing.Poly", "omega": "Lean.Omega.LinearCombo"}
_LOGIC = frozenset(
    ["Eq", "Iff", "Not", "And", "Or", "→", "HEq", "ite", "dite", "Exists", "ExistsUnique", "λ", "∀"]
)


class Scope:
    def __init__(self, environment: Environment, theorem: str | None, library: Library) -> None:
        self._environment = environment
        self._library = library
        parts = environment.namespace.split(".")
        self._prefixes = [".".join(parts[:size]) + "." for size in range(len(parts), 0, -1) if parts[0]]
        self._constants: dict[str, Constant] = {}
        self._local_names: dict[str, tuple[str, ...] | None] = {}
        self._has_field: dict[tuple[str, str], bool] = {}
        self._grind_takes: dict[str, bool] = {}
        # Within its own proof, these spellings mean the theorem itself.
        own = (theorem or "").split(".")
        self._own = {".".join(own[start:]) for start in range(len(own))}
        self._spellings: dict[str, str] = {}
        self.resolve = functools.cache(self._resolve)
        self.knows = functools.cache(self._knows)
        self.definition = functools.cache(self._definition)

    def missing_tactics(self, examples: list[str]) -> set[str]:
        """The first words that only those of these tactics have which cannot be used here."""
        words = [example.split()[0] for example in examples]
        parses = self._environment.ask(protocol.TryParsing(examples))
        self.learn(_THEORIES.values())
        early = {tactic for tactic, name in _THEORIES.items() if self._constants[name].kind == "other"}
        return early | (set(words) - {word for word, exists in zip(words, parses, strict=True) if exists})

    def missing_lemmas(self, names: list[str]) -> set[str]:
        unknown = self.local_names(f"exact {name}" for name in names)
        return {name for name in names if unknown[f"exact {name}"] != ()}

    def learn(self, names: Iterable[str]) -> None:
        """Ask Lean about these constants, and about those that the definitions among them use."""
        while new := sorted({name for name in names if name not in self._constants}):
            found = self._environment.ask(protocol.DescribeConstants(new))
            self._constants.update(zip(new, found, strict=True))
            names = [name for constant in found for name in constant.uses]

    def local_names(self, tactics: Iterable[str]) -> Mapping[str, tuple[str, ...] | None]:
        """For each tactic, its identifiers that name no constant; or None if it does not parse."""
        if new := sorted({tactic for tactic in tactics if tactic not in self._local_names}):
            found = self._environment.ask(protocol.FindLocalNames(new))
            self._local_names.update(zip(new, found, strict=True))
        return self._local_names

    def lacking_fields(self, pairs: set[tuple[str, str]]) -> set[tuple[str, str]]:
        """Those pairs of a type and a name for which `x.name` means nothing."""
        if new := sorted(pairs - self._has_field.keys()):
            self._has_field.update(zip(new, self._environment.ask(protocol.HaveFields(new)), strict=True))
        return {pair for pair in pairs if not self._has_field[pair]}

    def refused_by_grind(self, names: set[str]) -> set[str]:
        """Reducible definitions, and lemmas in which it finds no pattern."""
        if new := sorted(name for name in names if name not in self._grind_takes):
            for name, takes in zip(new, self._environment.ask(protocol.GrindTakes(new)), strict=True):
                lemma = self.resolve(name)
                self._grind_takes[name] = takes and (lemma is None or _has_pattern(lemma))
        return {name for name in names if not self._grind_takes[name]}

    def constant(self, name: str) -> Constant | None:
        return self._constants.get(name)

    def _definition(self, name: str) -> Definition | None:
        return self._environment.ask(protocol.ReadDefinition(name))

    def _resolve(self, written: str) -> Lemma | None:
        for prefix in (*self._prefixes, ""):
            lemma = self._library.find(prefix + written)
            if lemma and not (prefix and lemma.protected and "." not in written):
                return lemma
        return None

    def _knows(self, written: str) -> bool:
        """Whether it could name a lemma: in an open namespace, say, or as the field of a hypothesis."""
        return written not in self._own and bool(self._library.namesakes(written))

    def spell(self, named: Lemma | Constant) -> str:
        """The shortest way to write the name here."""
        if isinstance(named, Constant) and named.written not in self._own:
            return named.written
        if named.name not in self._spellings:
            self._spellings[named.name] = self._shortest(named)
        return self._spellings[named.name]

    def _shortest(self, named: Lemma | Constant) -> str:
        for prefix in self._prefixes:
            short = named.name.removeprefix(prefix)
            usable = short != named.name and not (named.protected and "." not in short)
            if usable and self._means(short, named) and not self._is_keyword(short):
                return short
        return named.name if self._means(named.name, named) else f"_root_.{named.name}"

    def _is_keyword(self, word: str) -> bool:
        """As the `forall` of `List.forall` is."""
        return word.isalpha() and self.local_names([f"rw [{word}]"])[f"rw [{word}]"] is None

    def _means(self, written: str, named: Lemma | Constant) -> bool:
        if not self._prefixes:
            return written not in self._own
        return written not in self._own and (self.resolve(written) or named).name == named.name


def _has_pattern(lemma: Lemma) -> bool:
    """A guess, since Lean takes long to say: it has no variable, or an operation outside every binder."""
    keys = (lemma.statement.conclusion, *lemma.statement.premises)
    return not any(STAR in key for key in keys) or any(_has_operation(Key(key)) for key in keys)


def _has_operation(key: Key) -> bool:
    at = 0
    while at < len(key.symbols):
        name = name_of(key.symbols[at])
        if name not in _LOGIC and arity(key.symbols[at]):
            return True
        at = key.ends[at] if name in ("λ", "∀") else at + 1
    return False
