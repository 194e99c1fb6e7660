import json
import os
import signal
import subprocess
import sys

import pytest
from msgspec.structs import replace

from prover3d.core.filling import prove_in_order
from prover3d.core.generate.listed import ListGenerator
from prover3d.core.lean.source import fill
from prover3d.core.prover import Prover
from prover3d.core.settings import Settings

# A shell starts background jobs with Ctrl-C ignored, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)  # Likewise under `nohup`.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@pytest.fixture(scope="session", autouse=True)
def private_folders(tmp_path_factory):
    """Keep the user's records and preferences out of the tests. The cache is shared, since Lean is in it."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PROVER3D_DATA", str(tmp_path_factory.mktemp("data")))
        patch.setenv("PROVER3D_CONFIG", str(tmp_path_factory.mktemp("config")))
        yield


@pytest.fixture(scope="session")
def prover():
    with Prover(Settings(time=10)) as prover:
        yield prover


@pytest.fixture
def lean_file(tmp_path):
    def write(text, name="Test.lean"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        return path

    return write


@pytest.fixture(scope="session")
def cli():
    def run(*args, **options):
        command = [sys.executable, "-m", "prover3d.app", *map(str, args)]
        return subprocess.run(command, capture_output=True, text=True, timeout=600, **options)

    return run


class Listed:
    """A prover whose `list:` of tactics can change, so that many tests share one Lean."""

    slow = False

    def __init__(self, folder, **settings):
        self.folder = folder
        self.prover = Prover(Settings(**{"filter": "topk", "time": 20} | settings), generator=self)
        self.offer(["done"])

    def prepare(self, runner):
        pass

    def propose(self, query):
        return self._list.propose(query)

    def offer(self, tactics):
        (self.folder / "tactics.txt").write_text("\n".join(tactics), encoding="utf-8")
        self._list = ListGenerator(self.folder / "tactics.txt")

    def open(self, text):
        return self.prover.open(self.folder / "Test.lean", text)

    def attempt(self, text, tactics, on_event=None, **settings):
        """The result at the last hole."""
        self.offer(tactics)
        file = self.open(text)
        return self.prover.attempt(file, file.holes()[-1], on_event, self.settings(**settings))

    def settings(self, **changes):
        return replace(self.prover.settings, **changes)

    def proofs(self, file, tactics):
        """A proof for every hole, or a failed assertion."""
        self.offer(tactics)
        results = list(prove_in_order(self.prover, file, file.holes()))
        assert [result for _, result, kept in results if not kept] == []
        return {hole: result.proof for hole, result, _ in results}

    def filled(self, text, tactics):
        return fill(text, self.proofs(self.open(text), tactics))


@pytest.fixture(scope="session")
def listed(tmp_path_factory):
    listed = Listed(tmp_path_factory.mktemp("listed"))
    with listed.prover:
        yield listed


@pytest.fixture
def listed_with(tmp_path):
    """For the settings that belong to a Lean process."""
    made = []
    yield lambda **settings: made.append(Listed(tmp_path, **settings)) or made[-1]
    for each in made:
        each.prover.close()


@pytest.fixture(scope="session")
def plain_lean(listed):
    """The errors and warnings that Lean itself gives for a file, as `(severity, first line)`."""
    toolchain = listed.open("").toolchain

    def compile(path):
        done = subprocess.run([toolchain.lean, "--json", path], env=toolchain.env, capture_output=True)
        rows = [json.loads(line) for line in done.stdout.splitlines() if line.startswith(b"{")]
        found = [(row["severity"], row["data"].partition("\n")[0]) for row in rows if "severity" in row]
        found = [each for each in found if each[0] != "information"]
        assert (done.returncode != 0) == any(severity == "error" for severity, _ in found)
        return found

    return compile
