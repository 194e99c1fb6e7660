"""Steps from the imports: the source of the proofs of lemmas that are named and stated like this theorem."""

import functools
import re
import textwrap
from contextlib import suppress
from pathlib import Path

from prover3d.core.lean import protocol
from prover3d.core.lean.protocol import Lemma
from prover3d.core.lean.types import Environment, State
from prover3d.core.library.analogy import analogues, topic
from prover3d.core.library.keys import symbols_of
from prover3d.core.library.lemmas import Library
from prover3d.core.library.scope import Scope
from prover3d.core.library.steps import AdaptedStep, usable
from prover3d.core.library.traits import bucket
from prover3d.core.library.words import name_words

_LEMMAS = 5
_STEPS_A_PROOF = 4
# Strings and comments come first, so that the words in them do not count. Nor does a macro's `$name`.
_LANDMARK = re.compile(
    r"""'"'|"(?:[^"\\]|\\[\s\S])*"|--.*|/-[\s\S]*?-/"""
    r"|^[ \t]*(?:@\[.*\] )?(?:\w+ )*?(?P<scope>namespace|section|mutual|end)"
    r"(?: +(?P<path>[^\s$-]+))?(?= *(?:--|$))"
    r"|\b(?:theorem|lemma)\s+(?P<name>[^\s:({\[]+)",
    re.MULTILINE,
)
_PROOF = re.compile(r"(?:.|\n )*?:=(?![^()\n]*\))((?:.|\n )*)")


def imported_steps(
    environment: Environment, theorem: str | None, state: State, library: Library, scope: Scope
) -> list[AdaptedStep]:
    words = name_words(theorem)
    if not (akin := library.akin(words)):
        return []
    key = environment.shape(state).key
    ours, rarity = symbols_of(key), functools.cache(library.rarity)

    def likeness(lemma: Lemma) -> float:
        theirs = symbols_of(lemma.statement.conclusion)
        shared, every = (sum(map(rarity, sorted(some))) for some in (ours & theirs, ours | theirs))
        return shared / max(every, 1.0)

    lemmas = sorted(akin, key=likeness, reverse=True)[:_LEMMAS]
    modules = environment.ask(protocol.FindModules([lemma.name for lemma in lemmas]))
    steps = []
    for rank, (lemma, module) in enumerate(zip(lemmas, modules, strict=True)):
        near, theirs = likeness(lemma), topic(lemma.statement.conclusion, name_words(lemma.name))
        for place, text in enumerate(_steps(_source(module, environment.source_folders), lemma.name)):
            variants = analogues(text, theirs, topic(key, words), scope)
            for each in variants[:2] or [text]:
                traits = (
                    f"near:{bucket(near, 0.3, 0.5, 0.7)}",
                    f"whole:{not place}",
                    f"changed:{each != text}",
                )
                evidence = 2.5 * near - 0.2 * rank - 0.6 * bool(place)
                origin = f"from the proof of {lemma.name}"
                steps.append(AdaptedStep(each, "imported", origin, near / 2, evidence, traits))
    return steps


@functools.lru_cache(maxsize=32)
def _source(module: str, folders: tuple[str | Path, ...]) -> str:
    """Nothing if it was installed without its source."""
    for folder in folders:
        with suppress(OSError, ValueError):
            return Path(folder, f"{module.replace('.', '/')}.lean").read_text(encoding="utf-8")
    return ""


@functools.lru_cache(maxsize=32)
def _declarations(source: str) -> dict[str, int]:
    """Where each theorem's statement starts, by its full name."""
    scopes: list[str] = []  # One for each part of a name that `end` closes. A section's are empty.
    starts = {}
    for found in _LANDMARK.finditer(source):
        parts = (found["path"] or "").split(".")
        if found["scope"] == "end":
            del scopes[-len(parts) :]
        elif found["scope"]:
            scopes += parts if found["scope"] == "namespace" else [""] * len(parts)
        elif found["name"]:
            name = ".".join(filter(None, [*scopes, *found["name"].split(".")]))
            starts[name.rpartition("_root_.")[2]] = found.end()
    return starts


def _steps(source: str, name: str) -> list[str]:
    """The whole proof, then its first steps. A lemma that a macro made has none."""
    start = _declarations(source).get(name)
    declared = None if start is None else _PROOF.match(source, start)
    if declared is None:
        return []
    tactics = re.match(r"\s*by\b", declared[1])
    first, _, rest = declared[1][tactics.end() if tactics else 0 :].partition("\n")
    whole = f"{first.strip()}\n{textwrap.dedent(rest)}".strip()
    if not tactics:
        return list(filter(usable, ["exact " + whole.replace("\n", "\n  ")]))
    parts = re.split(r"\n(?=[^\s|])", whole)[:_STEPS_A_PROOF]
    return list(filter(usable, dict.fromkeys([whole, *parts])))
