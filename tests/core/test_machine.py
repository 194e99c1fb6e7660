"""How many workers a search gets when nobody says."""

import os
import subprocess
import sys

import pytest

from prover3d.core import resolve_settings
from prover3d.core.machine import available_memory, default_workers, usable_cores, workers_within


@pytest.mark.parametrize(
    ("cores", "mebibytes", "workers"), [(4, 9000, 4), (64, 9000, 8), (4, 1100, 3), (4, 0, 1)]
)
def test_workers_stay_within_the_cores_and_the_memory(cores, mebibytes, workers):
    assert workers_within(cores, mebibytes << 20) == workers


@pytest.mark.parametrize(
    ("files", "limited"),
    [
        ({"cpu.max": "150000 100000\n", "memory.max": "4096\n"}, True),
        ({"cpu.max": "max 100000\n", "memory.max": "max\n"}, False),
        (
            {
                "cpu/cpu.cfs_quota_us": "5",
                "cpu/cpu.cfs_period_us": "10",
                "memory/memory.limit_in_bytes": "4096",
            },
            True,
        ),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, False),
    ],
)
def test_a_containers_limits_count(lean_file, tmp_path, files, limited):
    for name, text in files.items():
        lean_file(text, name)
    assert usable_cores(tmp_path) == (1 if limited else usable_cores(tmp_path / "none"))
    assert (available_memory(tmp_path) == 4096) == limited


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="this system has no CPU affinity")
def test_a_process_tied_to_one_core_gets_one_worker():
    code = "import os; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])\n"
    code += "from prover3d.core.machine import default_workers; print(default_workers())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "1\n"


def test_all_cores_are_taken_only_if_asked_for_and_nothing_says_otherwise(lean_file):
    assert resolve_settings({}).workers == 1
    assert resolve_settings({}, all_cores=True).workers == default_workers()
    assert resolve_settings({"max_tactics": 9}, all_cores=True).workers == 1
    assert resolve_settings({"max_tactics": 9, "workers": 3}, all_cores=True).workers == 3
    assert resolve_settings({}, lean_file("workers = 11", "prover3d.toml"), all_cores=True).workers == 11
