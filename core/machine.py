"""How many workers this machine has room for."""

import functools
import os
from pathlib import Path

MOST_WORKERS = 8
_BYTES_A_WORKER = 512 << 20
"""For each beyond the first."""
_CGROUP = Path("/sys/fs/cgroup")


@functools.cache
def default_workers() -> int:
    """It is worked out once, so that all the files of a command get the same answer."""
    return workers_within(usable_cores(), available_memory())


def workers_within(cores: int, memory: int) -> int:
    return min(cores, 1 + memory // _BYTES_A_WORKER, MOST_WORKERS)


def usable_cores(cgroup: Path = _CGROUP) -> int:
    """Within this process's CPU affinity and its container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    match _limits(cgroup, "cpu.max", "cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"):
        case [quota, period]:
            return max(1, min(cores, quota // period))
    return cores


def available_memory(cgroup: Path = _CGROUP) -> int:
    """In bytes, within the container's limit."""
    import psutil

    available: int = psutil.virtual_memory().available
    return min([available, *_limits(cgroup, "memory.max", "memory/memory.limit_in_bytes")])


def _limits(cgroup: Path, *names: str) -> list[int]:
    """The numbers in those files that exist, of cgroup v2 or v1. `max` and -1 are no limit."""
    texts = [(cgroup / name).read_text() for name in names if os.access(cgroup / name, os.R_OK)]
    return [int(word) for text in texts for word in text.split() if word.isdecimal()]
