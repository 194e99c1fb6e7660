"""The index finds the same things in memory as from its bytes, and the same as a plain scan."""

import random

import pytest

from prover3d.core.lean.protocol import Lemma, Statement
from prover3d.core.library.index import Index
from prover3d.core.library.keys import STAR, Key, is_instance
from prover3d.core.library.lemmas import Library


def random_key(rng, depth):
    symbol = rng.choice([STAR, "a/0\t", "b/0\t", *["f/1\t", "g/2\t", "ff/2\t"] * 2 * bool(depth)])
    return symbol + "".join(random_key(rng, depth - 1) for _ in range(int(symbol[-2])))


def lemma(name, key="a/0\t"):
    return Lemma(name, Statement(key, (), 0), (), simp=False, protected=False, line=0)


@pytest.fixture(params=["in memory", "packed"])
def index_of(request):
    if request.param == "packed":
        return lambda lemmas: Index.from_packed(memoryview(Index.of(lemmas).packed()))
    return Index.of


def test_the_tree_finds_each_pattern_of_which_a_key_is_an_instance(index_of):
    rng = random.Random(0)
    patterns = [random_key(rng, 2) for _ in range(300)]
    index = index_of([lemma(f"l{row}", pattern) for row, pattern in enumerate(patterns)])
    total = 0
    for key in (random_key(rng, 3) for _ in range(100)):
        found = sorted(row for _, rows in index.trees["goal"].matches(Key(key)) for row in rows)
        assert found == [row for row, pattern in enumerate(patterns) if is_instance(key, pattern)]
        total += len(found)
    assert total > 100 and [each.statement.conclusion for each in index.lemmas] == patterns


def test_lemmas_are_akin_if_their_names_differ_in_one_word(index_of):
    names = [
        "A.add_comm",
        "A.mul_comm'",
        "A.mul_left_comm",
        "B.add_assoc",
        "B.add_comm",
        "B.sub_self",
        "comm",
    ]
    library = Library(print, None)
    library.imported = index_of(list(map(lemma, names)))
    found = [each.name for each in library.akin(("add", "comm"))]
    assert found == ["A.add_comm", "B.add_comm", "A.mul_comm'", "B.add_assoc"]
    assert library.find("B.add_comm").name == "B.add_comm" and library.find("C.add_comm") is None
