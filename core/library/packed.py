"""Lists and maps that are read from their bytes one item at a time, so that opening them costs nothing."""

import bisect
import itertools
from array import array
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Generic, Protocol, TypeVar

from msgspec import msgpack

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)

_WORD = 8


class Column(Protocol[T_co]):
    """A list, or a `PackedList`."""

    def __len__(self) -> int: ...

    def __getitem__(self, index: int, /) -> T_co: ...

    def __iter__(self) -> Iterator[T_co]: ...


def pack(items: Column[object]) -> bytes:
    """The number of items, where each starts, where the last ends, and then the items."""
    encoded = list(map(msgpack.Encoder().encode, items))
    starts = itertools.accumulate(map(len, encoded), initial=_WORD * (len(encoded) + 2))
    return b"".join([array("Q", [len(encoded), *starts]).tobytes(), *encoded])


class PackedList(dict[int, T]):
    """What `pack` made. It is a `dict` of the items read so far, so that reading one again runs no Python."""

    def __init__(self, data: memoryview, kind: Any = Any) -> None:
        self._data, self._decode = data, msgpack.Decoder(kind).decode
        self._count = data[:_WORD].cast("Q")[0]
        self._starts = data[_WORD : _WORD * (self._count + 2)].cast("Q")

    def __missing__(self, index: int) -> T:
        item: T = self._decode(self._data[self._starts[index] : self._starts[index + 1]])
        self[index] = item
        return item

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[T]:  # type: ignore[override]
        return map(self.__getitem__, range(self._count))


class SortedMap(Generic[T]):
    """From strings, in two columns."""

    def __init__(self, keys: Column[str], values: Column[T]) -> None:
        self.keys, self.values = keys, values
        self._count = len(keys)

    @classmethod
    def of(cls, entries: Mapping[str, T]) -> "SortedMap[T]":
        keys: Sequence[str] = sorted(entries)
        return cls(keys, [entries[key] for key in keys])

    def get(self, key: str, default: T) -> T:
        place = self.find_prefix(key)
        return self.values[place] if place is not None and self.keys[place] == key else default

    def find_prefix(self, prefix: str) -> int | None:
        """The place of the first key that starts so."""
        place = bisect.bisect_left(self.keys, prefix, 0, self._count)
        return place if place < self._count and self.keys[place].startswith(prefix) else None

    def starting(self, prefix: str) -> Iterator[str]:
        first = self.find_prefix(prefix)
        keys = (self.keys[place] for place in range(self._count if first is None else first, self._count))
        return itertools.takewhile(lambda key: key.startswith(prefix), keys)
