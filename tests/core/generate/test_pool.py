"""`-n` bounds every generator but a list."""

import itertools
import sys

import pytest

from prover3d.core import Candidate, Settings
from prover3d.core.generate.factory import make_generator
from prover3d.core.generate.pool import GeneratorPool
from prover3d.core.generate.types import Query
from prover3d.core.lean.types import State


class Many:
    slow = False

    def prepare(self, runner):
        pass

    def propose(self, query):
        return [Candidate(f"exact {number}", -number) for number in reversed(range(50))]


class Slow(Many):
    slow = True


class Endless(Many):
    def propose(self, query):
        for number in itertools.count():
            assert number < 50
            yield Candidate(f"exact {number}", -number)


@pytest.mark.parametrize("spec", ["py:mine:Many", "py:mine:Slow", "py:mine:Endless"])
def test_only_the_likeliest_n_are_kept(spec, monkeypatch):
    monkeypatch.setitem(sys.modules, "mine", sys.modules[__name__])
    pool = GeneratorPool([make_generator(spec, Settings(), print)])
    candidates, generated, _ = pool.propose(Query(State("key", "⊢ True"), 3), None)
    pool.close()
    assert ([each.tactic for each in candidates], generated) == (["exact 0", "exact 1", "exact 2"], 3)


def test_no_line_of_a_list_is_dropped(lean_file):
    path = lean_file("\n".join(f"exact {number}" for number in range(50)), "tactics")
    pool = GeneratorPool([make_generator(f"list:{path}", Settings(), print)])
    assert pool.propose(Query(State("key", "⊢ True"), 3), None)[1] == 50
