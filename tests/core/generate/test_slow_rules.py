"""Slow rules: their processes, and the search for numbers."""

import itertools
import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import partial

import psutil
import pytest

from prover3d.core import Prover, Query, Settings
from prover3d.core.generate.rules.algebra.evaluation import Compiler
from prover3d.core.generate.rules.generator import BuiltinGenerator
from prover3d.core.generate.rules.processes import ProcessPool

NEVER = threading.Event()
FOREVER = partial(pow, 7, 10**12)  # It holds the GIL.


@pytest.fixture
def pool():
    with closing(ProcessPool()) as pool:
        yield pool


def test_a_process_is_kept_for_later_work_and_ends_with_its_pool(pool):
    (pid,) = pool.run(os.getpid, 60, NEVER)
    assert pool.run(partial(print, "noise"), 60, NEVER) == [None]
    assert pool.run(os.getpid, 60, NEVER) == [pid] != [os.getpid()]
    pool.close()
    assert not psutil.pid_exists(pid)


@pytest.mark.parametrize("cancel", [False, True])
def test_work_is_killed_at_its_limit_or_when_it_is_cancelled(pool, cancel):
    (pid,), cancelled = pool.run(os.getpid, 60, NEVER), threading.Event()
    if cancel:
        threading.Timer(0.1, cancelled.set).start()
    assert pool.run(FOREVER, 3600 if cancel else 0.1, cancelled) == []
    assert not psutil.pid_exists(pid) and pool.run(int, 60, NEVER) == [0]


def test_work_that_runs_at_once_has_a_process_each(pool):
    with ThreadPoolExecutor(2) as threads:
        busy = threads.submit(pool.run, partial(time.sleep, 3600), 3600, cancelled := threading.Event())
        assert pool.run(int, 60, NEVER) == [0]
        cancelled.set()
        assert busy.result() == []


def test_a_death_gives_nothing_and_a_bug_is_raised(pool):
    assert pool.run(partial(os._exit, 1), 60, NEVER) == []
    with pytest.raises(RuntimeError, match="ZeroDivisionError"):
        pool.run(partial(divmod, 1, 0), 60, NEVER)


def test_a_busy_process_does_not_outlive_a_killed_parent():
    script = (
        "import functools, os, threading, time\n"
        f"from {ProcessPool.__module__} import ProcessPool\n"
        "pool, never = ProcessPool(), threading.Event()\n"
        "print(*pool.run(os.getpid, 60, never), flush=True)\n"
        "threading.Timer(0.2, os._exit, [0]).start()\n"
        "pool.run(functools.partial(time.sleep, 3600), 3600, never)\n"
    )
    pid, deadline = int(subprocess.check_output([sys.executable, "-c", script])), time.monotonic() + 30
    with suppress(psutil.NoSuchProcess):
        while psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    """What the slow rules offer at a statement's goal, each with its outcome. None if none suits it."""
    generator, path = BuiltinGenerator(), tmp_path_factory.mktemp("slow") / "Test.lean"

    def offered(text):
        file = prover.open(path, f"{text} := by\n  sorry\n")
        with file.enter(file.holes()[0]) as runner:
            generator.prepare(runner)
            generator.propose(query := Query(runner.roots[0], 320))
            if not (rules := generator.slow_rules(query)):
                return None
            tactics = [each.tactic for rule in rules for each in rule.run(60, NEVER)()]
            return {each: next(runner.run(query.state, [each], lambda: 20)).status for each in tactics}

    with Prover(Settings(filter="topk"), generator=generator) as prover, closing(generator):
        yield offered


SUM = "def total : Nat → Nat\n  | 0 => 0\n  | n + 1 => total n + n + 1\n"


@pytest.mark.parametrize(
    ("text", "tactic"),
    [
        ("example : ∃ a b : Nat, a * a + b * b = 1105 ∧ b = a + 1", "exact ⟨23, 24, by grind⟩"),
        ("example : ∃ a : Int, a ^ 3 + a = -1342", "exact ⟨-11, by grind⟩"),
        ("example (n k : Nat) (h : n = 2 * k) : ∃ m, n * n = 4 * m", "exact ⟨k * k, by grind⟩"),
        ("example (a b : Rat) (h : a < b) : ∃ c, a < c ∧ c < b", "exact ⟨(a + b) / 2, by grind⟩"),
        ("example (top : Int) (h : ∀ x, x - 3 ≤ top) : False", "exact absurd (h (top + 1 + 3)) (by grind)"),
    ],
)
def test_numbers_are_found_that_close_the_goal(found, text, tactic):
    assert found(text).get(tactic) == "solved", found(text)


def test_a_definition_is_run_by_its_equations(found):
    assert found(f"{SUM}example : ∃ n, total n = 5050")["refine ⟨100, ?_⟩"] == "progress"


def test_a_search_for_what_does_not_exist_ends_by_its_counts(found):
    assert found("example (n : Nat) : ∃ a b : Nat, 2 ^ a ^ b + n < n") == {}


def test_a_claim_that_cannot_be_evaluated_starts_nothing(found):
    assert found("example (f : Nat → Nat) : ∃ n, f n = 0") is None
    assert found("example : ∃ n : Nat, (List.range n).length = 3") is None


def test_a_search_proves_a_goal_with_what_a_slow_rule_finds(prover, lean_file):
    file = prover.open(lean_file("example : ∃ a b : Nat, a * a + b * b = 1105 ∧ b = a + 1 := by\n  sorry\n"))
    assert "23, 24" in prover.attempt(file, file.holes()[0]).proof


def test_python_and_lean_agree_on_arithmetic(listed):
    cases = [f"({a} : Nat) {sign} {b}" for a, sign, b in itertools.product((0, 7), "-/%^", (0, 2, 9))]
    cases += [f"({a} : Int) {sign} {b}" for a, sign, b in itertools.product((-7, 7), "-/%", (-2, 0, 2))]
    cases += [f"({a} : Rat) / {b} * 6" for a, b in itertools.product((-7, 7), (0, 2))]

    def at_hole(claims, look):
        file = listed.open(f"example : {' ∧ '.join(claims)} := by\n  sorry\n")
        with file.enter(file.holes()[0]) as runner:
            return look(runner)

    term = at_hole(
        [*(f"{each} = 0" for each in cases), "True"], lambda at: at.environment.shape(at.roots[0]).target
    )
    claims = []
    for case in cases:
        equation, term = term.args
        claims.append(f"{case} = {Compiler(lambda _: ()).compile(equation.args[0], ())({})}")
    assert at_hole(claims, lambda at: at.check(["and_intros <;> decide +kernel"], 60).status) == "proved"
