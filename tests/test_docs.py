"""Every example in the manual runs, unless its first line says what it needs. Then its options must exist."""

import os
import pty
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
import typer

from prover3d.app.cli.commands import command_line
from prover3d.core.settings import Settings, resolve_settings

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def commands(block):
    lines = block.replace("\\\n", " ").splitlines()
    return [words for line in lines if (words := shlex.split(line.removeprefix("./run "), comments=True))]


def open_and_quit(words, folder):
    ours, theirs = pty.openpty()
    with subprocess.Popen(words, cwd=folder, stdin=theirs, stdout=theirs, stderr=theirs) as explorer:
        os.close(theirs)
        shown = b""
        while not re.search(b"proposed|proved|failed", shown):
            shown += os.read(ours, 1 << 16)
        os.write(ours, b"q")
        with suppress(OSError):  # How Linux ends a terminal's output.
            while os.read(ours, 1 << 16):
                pass
    os.close(ours)
    assert explorer.returncode == 0


def test_the_examples_run(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("TERM", "xterm")
    ran = 0
    for page in PAGES:
        shutil.copytree(ROOT / "examples", tmp_path / "examples", dirs_exist_ok=True)
        runnable = [block for block in blocks(page, "sh") if not block.startswith("# Needs")]
        steps = [words for block in runnable for words in commands(block) if words != ["pytest"]]
        for words in steps + [[sys.executable, "-c", block] for block in blocks(page, "python")]:
            if words[:2] == ["prover3d", "tui"]:
                open_and_quit(words, tmp_path)
            else:
                done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)
                assert done.returncode == 0, (page.name, words, done.stderr)
            ran += 1
        for block in blocks(page, "toml"):
            (tmp_path / "project").mkdir()
            (tmp_path / "project" / "prover3d.toml").write_text(block)
            assert resolve_settings({}, tmp_path / "project") != Settings()
    assert ran > 15


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_options_scripts_and_links_exist(page):
    known = typer.main.get_command(command_line()).commands
    for words in (words for block in blocks(page, "sh") for words in commands(block)):
        if words[0] == "prover3d" and words[1] in known:
            options = {name for parameter in known[words[1]].params for name in parameter.opts}
            assert {word for word in words if word.startswith("-")} <= options
    text = page.read_text(encoding="utf-8")
    for script in re.findall(r"benchmarks/\w+\.py", text):
        assert (ROOT / script).is_file()
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = (page.parent / file if file else page).read_text(encoding="utf-8")
        titles = re.findall(r"^#+ (.*)", target, re.M)
        assert not anchor or anchor in [
            re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles
        ]


def test_every_setting_is_in_the_manual():
    text = (ROOT / "docs" / "commands.md").read_text(encoding="utf-8")
    for name in Settings.__struct_fields__:
        assert re.search(rf"`--?{name.replace('_', '-')}[ `]", text), name
