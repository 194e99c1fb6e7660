import itertools
import random
from collections import defaultdict

import pytest

from prover3d.core.errors import Prover3DError
from prover3d.sessions.runs.dispatch import Dispatcher, FileQueue
from prover3d.sessions.runs.jobs import Done, Fatal, Lost, ProbeJob, Source, Unloadable
from prover3d.sessions.runs.manifest import Problem
from prover3d.sessions.runs.watch import Watcher


class ShuffledPool:
    """Runners that finish in a random order."""

    def __init__(self, size, answer=lambda job: Done(), seed=0):
        self.size, self.answer, self.rng = size, answer, random.Random(seed)
        self.busy, self.history = {}, defaultdict(list)

    def idle(self):
        return [runner for runner in range(self.size) if runner not in self.busy]

    def submit(self, runner, job):
        self.busy[runner] = job
        self.history[runner].append(place(job))

    def wait(self, timeout):
        runner = self.rng.choice(list(self.busy))
        return [(runner, self.answer(self.busy.pop(runner)))]


def place(job):
    return job.problem.file, job.problem.line


def queues(**sizes):
    def jobs(file, size):
        return (ProbeJob(Source(file, ""), Problem(file, line, None, "")) for line in range(size))

    return {file: FileQueue(jobs(file, size), size) for file, size in sizes.items()}


def run(pool, **sizes):
    return [(place(job), reply) for job, reply in Dispatcher(pool, Watcher()).run(queues(**sizes))]


@pytest.mark.parametrize("seed", range(10))
def test_a_runner_goes_through_a_file_once_and_in_order(seed):
    pool = ShuffledPool(3, seed=seed)
    assert len(run(pool, a=40, b=3, c=9, d=1)) == 53
    assert {jobs[0][0] for jobs in pool.history.values()} == {"a", "b", "c"}
    for jobs in pool.history.values():
        visits = [list(visit) for _, visit in itertools.groupby(jobs, lambda job: job[0])]
        assert len(visits) == len({file for file, _ in jobs})
        assert all(visit == sorted(visit) for visit in visits)


def test_runners_share_one_big_file():
    pool = ShuffledPool(2)
    run(pool, a=100)
    assert min(map(len, pool.history.values())) > 30 and len(pool.history) == 2


@pytest.mark.parametrize("seed", range(10))
def test_every_job_is_answered_once_however_runners_die(seed):
    rng = random.Random(seed)
    pool = ShuffledPool(3, lambda job: Lost("killed") if rng.random() < 0.3 else Done(), seed)
    places = sorted(where for where, _ in run(pool, a=20, b=20))
    assert places == [(file, line) for file in "ab" for line in range(20)]


def test_a_job_that_kills_every_runner_becomes_an_error():
    answers = dict(run(ShuffledPool(1, lambda job: Lost("killed") if job.problem.line == 1 else Done()), a=3))
    assert "3 runners died" in answers["a", 1].reason and answers["a", 2] == Done()


def test_a_run_stops_with_no_result_when_the_first_five_fail_to_load():
    pool, answers = ShuffledPool(1, lambda job: Unloadable("no Mathlib")), []
    with pytest.raises(Prover3DError, match=r"first 5 all failed to load.*\na:0: no Mathlib$"):
        answers.extend(Dispatcher(pool, Watcher()).run(queues(a=100)))
    assert answers == [] and len(pool.history[0]) == 5


@pytest.mark.parametrize(("size", "good"), [(1, 4), (4, 0), (4, 3)])
def test_a_run_goes_on_if_one_of_the_first_loads_however_slowly(size, good):
    for seed in range(20):
        pool = ShuffledPool(size, lambda job: Done() if job.problem.line == good else Unloadable("bad"), seed)
        assert len(run(pool, a=30)) == 30


def test_a_fault_of_the_set_up_stops_the_run():
    with pytest.raises(Prover3DError, match="no such model"):
        run(ShuffledPool(2, lambda job: Fatal("no such model")), a=3)


def test_jobs_are_made_only_as_runners_need_them():
    endless = queues(a=10**12)
    assert len(list(itertools.islice(Dispatcher(ShuffledPool(2), Watcher()).run(endless), 10))) == 10
    assert endless["a"].left == 10**12 - 12
