"""Keys, the lossy spelling of terms by which lemmas and proofs are looked up. See `core/lean/protocol.py`."""

import functools

from prover3d.core.lean.protocol import Shape

STAR = "*/0\t"


@functools.lru_cache(maxsize=1 << 16)
def arity(symbol: str) -> int:
    return int(symbol.rpartition("/")[2])


def name_of(symbol: str) -> str:
    return symbol.rpartition("/")[0]


class Key:
    """A key taken apart. `symbols[i:ends[i]]` is the subterm at i."""

    def __init__(self, text: str) -> None:
        self.symbols = symbols = [symbol + "\t" for symbol in text.split("\t")[:-1]]
        self.ends = ends = [0] * len(symbols)
        for index in reversed(range(len(symbols))):
            end = index + 1
            for _ in range(arity(symbols[index])):
                end = ends[end] if end < len(ends) else end
            ends[index] = end
        self.head = name_of(symbols[0])

    def arguments(self) -> list[int]:
        found, child = [], 1
        while child < self.ends[0]:
            found.append(child)
            child = self.ends[child]
        return found

    def sides(self) -> list[int]:
        """Where the two sides of an equation or equivalence start; nothing for another term."""
        return self.arguments()[-2:] if self.symbols[0] in ("Eq/3\t", "Iff/2\t") else []

    def at(self, index: int) -> str:
        """The key of a subterm."""
        return "".join(self.symbols[index : self.ends[index]])


parse_key = functools.lru_cache(maxsize=1 << 12)(Key)


@functools.lru_cache(maxsize=1 << 14)
def is_instance(text: str, pattern: str) -> bool:
    """Whether the key is the pattern with subterms in the place of its `*`s. A bare `*` has no instance."""
    key, at = parse_key(text), 0
    for symbol in parse_key(pattern).symbols:
        if at == len(key.symbols) or symbol not in (STAR, key.symbols[at]):
            return False
        at = key.ends[at] if symbol == STAR else at + 1
    return pattern != STAR


@functools.lru_cache(maxsize=1 << 14)
def symbols_of(text: str) -> frozenset[str]:
    """All but the variables."""
    return frozenset(f"{symbol}\t" for symbol in text.split("\t")[:-1] if symbol[0] != "#") - {STAR}


def goal_symbols(shape: Shape) -> frozenset[str]:
    """Those of the target and of each hypothesis' conclusion."""
    statements = (each.statement for each in shape.hypotheses if each.statement)
    return symbols_of(shape.key).union(*(symbols_of(each.conclusion) for each in statements))
