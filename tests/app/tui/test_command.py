"""`prover3d tui` as a process."""

import os
import pty
import select
import subprocess
import sys
import time

import psutil
import pytest

from prover3d.sessions.records.replay import Replay
from prover3d.sessions.records.saved import list_saved

TUI = [sys.executable, "-m", "prover3d.app", "tui"]


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("Missing.lean:3", "There is no file Missing.lean"),
        ("notes.txt", "as the record of an attempt"),
        (".", "holds no run"),
        ("A.lean", "needs a terminal"),
    ],
)
def test_what_cannot_be_opened_gets_one_message(tmp_path, target, message):
    for name in ("notes.txt", "A.lean"):
        (tmp_path / name).write_text("example : True := sorry")
    done = subprocess.run([*TUI, target], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert message in done.stderr


def test_the_first_frame_waits_for_no_heavy_import():
    code = "import sys, prover3d.app.cli.tui, prover3d.app.tui.app; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"numpy", "torch", "scipy", "pynvml", "prover3d.core.prover"} & set(loaded.split())


def test_a_killed_explorer_leaves_its_record_and_no_process(opening):
    target = opening("theorem t (p : Prop) : p → p := by\n  sorry\n")
    ours, theirs = pty.openpty()
    options = ["--filter", "topk", "--generator", target.settings.generator[0], "--tactic-time", "60"]
    environment = os.environ | {"COLUMNS": "120", "LINES": "40"}
    explorer = subprocess.Popen(
        [*TUI, target.path, *options], stdin=theirs, stdout=theirs, stderr=theirs, env=environment
    )

    def see(text):
        shown, end = b"", time.monotonic() + 60
        while text.encode() not in shown:
            assert time.monotonic() < end and b"STOPPED" not in shown, shown[-2000:]
            if select.select([ours], [], [], 1)[0]:
                shown += os.read(ours, 1 << 16)

    try:
        see("1 picked")
        os.write(ours, b"tintro h\r")
        see("against #0")
        os.write(ours, b"sleep 60000\r")
        see("RUNNING")
        family = psutil.Process(explorer.pid).children(recursive=True)
    finally:
        explorer.kill()
        explorer.wait()
        os.close(ours)
        os.close(theirs)
    assert len(family) >= 2
    end = time.monotonic() + 10
    while any(alive(process) for process in family):
        assert time.monotonic() < end
        time.sleep(0.05)
    (saved,) = list_saved()
    assert Replay(saved.path).attempt.roots[0].steps[0].tactic == "intro h"
    listed = subprocess.run([*TUI, "--list"], capture_output=True, text=True, check=True).stdout
    assert listed.split("\t")[1:] == ["unfinished", "t", f"{target.path}:2", f"{saved.path}\n"]


def alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
