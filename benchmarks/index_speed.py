"""Time the built-in generator on an index of 400,000 lemmas: python benchmarks/index_speed.py [SIZE]

The index is that of `import Lean`, copied. A copy renames the constants that few lemmas have, as another
library would bring its own, and shares the common ones. The goals are those of `problems/Programs.lean`.
"""

import statistics
import sys
import time
import zlib
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path

from msgspec.structs import replace

from prover3d.core import Prover, Query, Settings
from prover3d.core.generate.rules.generator import BuiltinGenerator
from prover3d.core.lean.protocol import Lemma
from prover3d.core.library.index import Index

COMMON = 300


def copies(index: Index) -> Iterator[Lemma]:
    def renamed(key: str, copy: int) -> str:
        symbols = (f"{symbol}\t" for symbol in key.split("\t")[:-1])
        return "".join(
            each if index.frequency.get(each, 0) > COMMON else f"C{copy}.{each}" for each in symbols
        )

    yield from index.lemmas
    for copy in count():
        for lemma in index.lemmas:
            statement = replace(lemma.statement, conclusion=renamed(lemma.statement.conclusion, copy))
            yield replace(lemma, name=f"{lemma.name}{copy}", statement=statement)


def main() -> None:
    size = int(sys.argv[1]) if len(sys.argv) > 1 else 400_000
    problems = Path(__file__).parent / "problems" / "Programs.lean"
    generator = BuiltinGenerator(print, None)
    with Prover(Settings(filter="topk"), generator=generator) as prover:
        file = prover.open(problems, "import Lean\n" + problems.read_text(encoding="utf-8"))
        holes, library = file.holes(), generator.library
        for enlarged in (False, True):
            if enlarged:
                packed = memoryview(Index.of(islice(copies(library.imported), size)).packed())
                began = time.process_time()
                zlib.crc32(packed)
                library.imported = Index.from_packed(packed)
                print(
                    f"{len(packed) / 1e6:.0f} MB, checked and opened in {time.process_time() - began:.3f} s"
                )
            preparing, proposing = [], []
            for hole in holes:
                with file.enter(hole) as runner:
                    began = time.perf_counter()
                    generator.prepare(runner)
                    ready = time.perf_counter()
                    generator.propose(Query(runner.roots[0], Settings().n))
                    preparing.append(1000 * (ready - began))
                    proposing.append(1000 * (time.perf_counter() - ready))
            median, slow = statistics.median(proposing), statistics.quantiles(proposing, n=20)[-1]
            print(
                f"{len(library.imported.lemmas):,} lemmas: a first goal's candidates in {median:.1f} ms "
                f"(95th percentile {slow:.1f}), after {statistics.median(preparing):.0f} ms to prepare"
            )


if __name__ == "__main__":
    main()
