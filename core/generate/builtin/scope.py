"""What can be written at a hole: which tactics exist, and what names mean."""

from collections.abc import Iterable

from prover3d.core.generate.builtin.library import Library
from prover3d.core.lean.protocol import Constant, Lemma
from prover3d.core.lean.site import LeanSite

# These tactics parse in Lean's own early files, before the theory that they need is there.
_NEEDS = {"grind": "Lean.Grind.CommRing.Poly", "omega": "Lean.Omega.LinearCombo"}


class Scope:
    def __init__(self, site: LeanSite, library: Library, probes: list[str]) -> None:
        self._site = site
        self._library = library
        parts = site.entered.roots[0].namespace.replace("[anonymous]", "").split(".")
        self._prefixes = [".".join(parts[:size]) + "." for size in range(len(parts), 0, -1) if parts[0]]
        self._constants: dict[str, Constant] = {}
        # Within its own proof, these spellings mean the theorem itself.
        own = (site.hole.theorem or "").split(".")
        self._own = {".".join(own[start:]) for start in range(len(own))}
        parses = site.ask(list[bool], "parses", texts=probes)
        words = [probe.split()[0] for probe in probes]
        self.missing = set(words) - {word for word, exists in zip(words, parses, strict=True) if exists}
        self.learn(_NEEDS.values())
        self.missing |= {tactic for tactic, name in _NEEDS.items() if self._constants[name].kind == "other"}

    def learn(self, names: Iterable[str]) -> None:
        """Ask Lean about these constants, and about those that the definitions among them use."""
        while new := sorted(name for name in set(names) if name not in self._constants):
            found = self._site.ask(list[Constant], "constants", names=new)
            self._constants.update(zip(new, found, strict=True))
            names = [name for constant in found for name in constant.uses]

    def constant(self, name: str) -> Constant | None:
        return self._constants.get(name)

    def resolve(self, written: str) -> Lemma | None:
        for prefix in (*self._prefixes, ""):
            lemma = self._library.find(prefix + written)
            if lemma and not (prefix and lemma.protected and "." not in written):
                return lemma
        return None

    def knows(self, written: str) -> bool:
        """Whether it could name a lemma: in an open namespace, say, or as the field of a hypothesis."""
        return written not in self._own and bool(self._library.namesakes(written))

    def spell(self, named: Lemma | Constant) -> str:
        """The shortest way to write the name here."""
        for prefix in self._prefixes:
            short = named.name.removeprefix(prefix)
            usable = short != named.name and not (named.protected and "." not in short)
            if usable and self._means(short, named):
                return short
        return named.name if self._means(named.name, named) else f"_root_.{named.name}"

    def _means(self, written: str, named: Lemma | Constant) -> bool:
        return written not in self._own and (self.resolve(written) or named).name == named.name
