"""Runs on a real Ray cluster of two nodes, on loopback."""

import secrets
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from prover3d.sessions.runs.folder import read_results

# Two runners on the node with a GPU, and models that note each process that loads them.
SHARING = """
import os, sys
import numpy as np
from prover3d.app.cli.main import main
from prover3d.core.generate.types import Candidate
from prover3d.core.transition.types import Predictions
from prover3d.sessions.runs import cluster

notes = sys.argv.pop(1)

class Model:
    device = "cuda:0"
    def propose(self, query):
        return [Candidate("rfl", -1.0), Candidate("skip", -2.0), Candidate("done", -3.0)]
    def predict(self, goal, theorem, candidates):
        n = len(candidates)
        return Predictions(np.eye(n), np.full(n, 0.25), np.full(n, 0.01), np.full(n, 0.1))

def load(settings):
    with open(notes, "a") as file:
        print(os.getpid(), file=file)
    return Model(), Model()

pool = cluster.RayPool
cluster.RayPool = lambda *arguments: pool(*arguments, load=load)
main()
"""


class Cluster:
    def __init__(self, temp):
        self.temp, self.nodes, self.address = temp, [], None

    def add(self, cpus, gpus=0):
        command = [sys.executable, Path(__file__).with_name("loopback.py"), self.temp, str(cpus), str(gpus)]
        node = psutil.Popen(
            command + ([self.address] if self.address else []),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        self.nodes.append(node)
        self.address = node.stdout.readline().strip()
        assert self.address.startswith("127.0.0.1:")
        return node

    def kill(self, node):
        self.nodes.remove(node)
        for process in [*node.children(recursive=True), node]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        node.communicate()


@pytest.fixture(scope="module")
def cluster():
    # Ray's sockets need a short path. The token keeps other users of this machine out of the cluster.
    with pytest.MonkeyPatch.context() as patch, tempfile.TemporaryDirectory(dir="/tmp") as temp:
        patch.setenv("RAY_AUTH_MODE", "token")
        patch.setenv("RAY_AUTH_TOKEN", secrets.token_hex(32))
        made = Cluster(temp)
        try:
            made.add(cpus=2, gpus=1)
            yield made
        finally:
            for node in made.nodes[::-1]:
                made.kill(node)


@pytest.fixture
def arguments(cluster, tmp_path):
    (tmp_path / "tactics").write_text("sleep 150\nrfl\nomega\n")
    (tmp_path / "A.lean").write_text("".join(f"theorem t{n} : {n} = {n} := sorry\n" for n in range(40)))
    where = ["batch", tmp_path / "A.lean", "--headless", "--out", tmp_path / "run", "--ray", cluster.address]
    return [*where, "--generator", f"list:{tmp_path / 'tactics'}"]


def test_every_theorem_has_one_result_though_a_node_is_killed(cluster, arguments, tmp_path):
    doomed, folder = cluster.add(cpus=1), tmp_path / "run"
    command = [sys.executable, "-m", "prover3d.app", *arguments, "--filter", "topk"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as run:
        try:
            while not (
                any(child.name() == "lean" for child in doomed.children(recursive=True))
                and any(folder.glob("records/*.gz"))
            ):
                assert run.poll() is None, run.stderr.read()
                time.sleep(0.05)
            cluster.kill(doomed)
            said = run.communicate(timeout=120)[1]
        finally:
            run.kill()
    assert run.returncode == 0 and "A runner died" in said, said
    rows = read_results(folder)
    assert sorted(row.problem for row in rows) == list(range(40))
    assert all(row.status == "proved" and (folder / row.record).is_file() for row in rows)


def test_the_runners_of_a_node_share_one_copy_of_a_gpu_model(arguments, tmp_path):
    command = [sys.executable, "-c", SHARING, tmp_path / "loads", *arguments, "--jobs", "2", "-k", "2"]
    done = subprocess.run([*command, "--sample", "20"], capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    assert len((tmp_path / "loads").read_text().split()) == 1
    rows = read_results(tmp_path / "run")
    assert all(row.status == "proved" and row.candidates_generated == 3 for row in rows)
    bins = [one for row in rows for one in row.measures.error_bins]
    assert len(bins) == 20 and all(one.predicted == pytest.approx(0.75 * one.count) for one in bins)


def test_an_attempt_reserves_a_cpu_for_each_worker(cluster):
    code = f"""
import time
from prover3d.core.settings import Settings
from prover3d.sessions.runs.cluster import RayPool
pool = RayPool("{cluster.address}", Settings(workers=2), None, print)
import ray  # Only now: the pool first tells it to keep to loopback.
for _ in range(100):
    pool.wait(0.1) or time.sleep(0.1)
    if pool.idle() and not ray.available_resources().get("CPU"):
        break
print(pool.idle(), ray.available_resources().get("CPU", 0))
pool.close()
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=120)
    assert done.stdout.splitlines()[-1:] == ["[0] 0"], done.stdout + done.stderr


def test_an_address_that_is_no_head_node_is_refused(cli, tmp_path):
    (tmp_path / "A.lean").write_text("example : True := sorry")
    done = cli("batch", tmp_path / "A.lean", "--out", tmp_path / "run", "--ray", "local")
    assert done.returncode == 2 and "HOST:PORT" in done.stderr
