"""A write that fails leaves the old file, and nothing beside it."""

import resource

import pytest

from prover3d.core.atomic import write_whole


def test_a_disk_that_fills_up_leaves_the_folder_as_it_was(lean_file):
    file, limits = lean_file("old"), resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(OSError, match="too large"):
        resource.setrlimit(resource.RLIMIT_FSIZE, (8, limits[1]))
        try:
            write_whole(file, b"more than eight bytes")
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert file.read_text() == "old" and list(file.parent.iterdir()) == [file]


def test_a_mode_stays_that_the_umask_would_narrow(lean_file):
    file = lean_file("old")
    file.chmod(0o777)
    write_whole(file, b"new")
    assert (file.read_text(), file.stat().st_mode & 0o777) == ("new", 0o777)
