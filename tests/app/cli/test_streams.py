"""Commands whose streams are closed, broken or not the terminal."""

import os
import pty
import select
import shlex
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

from prover3d.app.console import notice

PROVER3D = [sys.executable, "-m", "prover3d.app"]
HOLES = "theorem one : 1 = 1 := by\n  sorry\ntheorem two : 1 = 2 := by\n  sorry\n"


@pytest.fixture(scope="module")
def folder(tmp_path_factory, cli):
    folder = tmp_path_factory.mktemp("streams")
    (folder / "A.lean").write_text("theorem one : 1 = 1 := by\n  sorry\n")
    (folder / "tactics").write_text("rfl")
    (folder / "prover3d.toml").write_text('generator = ["list:tactics"]\nfilter = "topk"')
    assert cli("batch", "A.lean", "--out", "run", cwd=folder).returncode == 0
    return folder


def shell(folder, words, **options):
    # With buffers, as a user has them, a write can fail as late as the exit.
    env = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    command = f"{shlex.join(PROVER3D)} {words}"
    return subprocess.run(
        command, shell=True, cwd=folder, env=env, stderr=subprocess.PIPE, text=True, **options
    )


@pytest.mark.parametrize(
    "words", ["--help", "report run", "report run --json", "prove A.lean", "batch A.lean"]
)
def test_a_command_works_with_its_streams_closed(folder, words):
    assert shell(folder, f"{words} <&- >&- 2>&-").returncode == 0


@pytest.mark.parametrize("words", ["report run", "report run --json", "prove A.lean --json", "doctor"])
def test_a_reader_that_has_gone_ends_a_command_quietly(folder, words):
    gone, pipe = os.pipe()
    os.close(gone)
    done = shell(folder, words, stdout=pipe)
    os.close(pipe)
    assert (done.returncode, done.stderr) == (1, "")


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_disk_gets_one_line(folder):
    done = shell(folder, "report run >/dev/full")
    assert (done.returncode, done.stderr) == (2, "error: [Errno 28] No space left on device\n")


def test_a_notice_that_nobody_reads_stops_nothing(monkeypatch):
    gone, pipe = os.pipe()
    os.close(gone)
    with os.fdopen(pipe, "w") as broken:
        monkeypatch.setattr(sys, "stderr", broken)
        notice("Filled 1 of 1 hole")


def test_a_list_without_end_is_refused(folder):
    done = shell(folder, "prove A.lean --generator list:/dev/zero")
    assert done.returncode == 2 and done.stderr.startswith("error: /dev/zero has over")


@pytest.mark.parametrize(("before", "status"), [([], 130), (["nohup"], 1)])
def test_a_hangup_interrupts_unless_under_nohup_and_keeps_the_proofs(lean_file, before, status):
    file, tactics = lean_file(HOLES), lean_file("rfl\nsleep 3000", "tactics")
    options = ["--write", "--json", "--filter", "topk", "--generator", f"list:{tactics}"]
    with subprocess.Popen([*before, *PROVER3D, "prove", file, *options], stdout=subprocess.PIPE) as prove:
        assert b'"proved"' in prove.stdout.readline()
        time.sleep(0.5)
        prove.send_signal(signal.SIGHUP)
        assert prove.wait(120) == status
    assert file.read_text() == HOLES.replace("sorry", "rfl", 1)


@contextmanager
def explorer(folder, **options):
    """The explorer in a terminal, once it has drawn a goal there. Gives the process and the keyboard."""
    ours, theirs = pty.openpty()
    size = os.environ | {"COLUMNS": "120", "LINES": "40"}
    options = {"env": size, "stdin": theirs, "stdout": theirs, "stderr": theirs} | options
    process = subprocess.Popen([*PROVER3D, "tui", "A.lean"], cwd=folder, **options)
    os.close(theirs)
    try:
        with os.fdopen(ours, "r+b", buffering=0) as terminal:
            shown, end = b"", time.monotonic() + 60
            while b"1 picked" not in shown:
                assert time.monotonic() < end, shown[-500:]
                if select.select([terminal], [], [], 1)[0]:
                    shown += terminal.read(1 << 16)
            yield process, terminal
    finally:
        process.kill()
        process.wait()


def test_the_explorer_draws_in_the_terminal_when_errors_go_to_a_file(folder, tmp_path):
    with (tmp_path / "log").open("wb") as log, explorer(folder, stderr=log):
        assert b"\x1b" not in (tmp_path / "log").read_bytes()


def test_the_explorer_ends_quietly_with_its_terminal(folder, tmp_path):
    with (tmp_path / "log").open("wb") as log, explorer(folder, stderr=log) as (process, terminal):
        terminal.close()
        for sent in (signal.SIGHUP, signal.SIGCONT):  # as the system does
            process.send_signal(sent)
        process.wait(20)
    assert (tmp_path / "log").read_text() == ""
