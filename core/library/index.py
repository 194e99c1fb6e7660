"""Lemmas indexed by what they match, by their symbols and by their names."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, Literal, get_args

from msgspec import Struct, msgpack

from prover3d.core.lean.protocol import Lemma
from prover3d.core.library.keys import STAR, Key
from prover3d.core.library.packed import Column, PackedList, SortedMap, pack
from prover3d.core.library.tree import DiscriminationTree

Place = Literal["goal", "left", "right", "bound", "premise"]
"""The part of a lemma that matches: its conclusion, a side of its equation, a side of its inequality, or its
first premise."""

_RARE = 80


class _Packed(Struct):
    lemmas: memoryview
    maps: dict[str, tuple[memoryview, memoryview]]


class Index:
    """A *row* is a lemma's place in `lemmas`."""

    def __init__(self, lemmas: Column[Lemma], maps: Mapping[str, SortedMap[Any]]) -> None:
        self.lemmas, self._maps = lemmas, maps
        self.trees = {place: DiscriminationTree(maps[place]) for place in get_args(Place)}
        self.frequency: SortedMap[int] = maps["frequency"]
        """In how many conclusions each symbol stands."""
        self.rare: SortedMap[list[int]] = maps["rare"]
        """The rows of those conclusions, for each symbol that stands in few."""
        self.last_names: SortedMap[list[int]] = maps["last_names"]
        """The rows of the lemmas whose names end in each component."""
        self.endings: SortedMap[list[str]] = maps["endings"]
        """Those components, by what follows their first word, less any primes."""

    @classmethod
    def of(cls, lemmas: Iterable[Lemma]) -> "Index":
        lemmas = list(lemmas)
        maps: dict[str, dict[str, Any]] = {place: defaultdict(list) for place in get_args(Place)}
        having, last_names, endings = defaultdict(list), defaultdict(list), defaultdict(list)
        for row, lemma in enumerate(lemmas):
            last_names[lemma.name.rpartition(".")[2]].append(row)
            key = Key(lemma.statement.conclusion)
            for symbol in set(key.symbols):
                having[symbol].append(row)
            for place, pattern in _patterns(lemma, key):
                if pattern != STAR:
                    maps[place][pattern].append(row)
        for name in last_names:
            endings[name.partition("_")[2].rstrip("'")].append(name)
        maps["frequency"] = {symbol: len(rows) for symbol, rows in having.items()}
        maps["rare"] = {symbol: rows for symbol, rows in having.items() if len(rows) <= _RARE}
        maps |= {"last_names": last_names, "endings": endings}
        return cls(lemmas, {name: SortedMap.of(entries) for name, entries in maps.items()})

    def packed(self) -> bytes:
        maps = {name: (pack(each.keys), pack(each.values)) for name, each in self._maps.items()}
        return msgpack.encode({"lemmas": pack(self.lemmas), "maps": maps})

    @classmethod
    def from_packed(cls, data: memoryview) -> "Index":
        """It reads from `data` as it is used."""
        packed = msgpack.decode(data, type=_Packed)
        maps = {
            name: SortedMap[Any](PackedList(one), PackedList(two)) for name, (one, two) in packed.maps.items()
        }
        return cls(PackedList(packed.lemmas, Lemma), maps)


def _patterns(lemma: Lemma, conclusion: Key) -> list[tuple[str, str]]:
    statement = lemma.statement
    found = [("goal", statement.conclusion)]
    found += zip(("left", "right"), map(conclusion.at, conclusion.sides()), strict=False)
    if conclusion.head in ("LE.le", "LT.lt"):
        found += [("bound", conclusion.at(side)) for side in conclusion.arguments()[1:]]
    if statement.premises and not statement.variables:
        found.append(("premise", statement.premises[0]))
    return found
