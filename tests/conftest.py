import os
import subprocess
import sys

import pytest

from prover3d.core.prover import Prover
from prover3d.core.settings import Settings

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
