import asyncio
import time
from contextlib import asynccontextmanager

import pytest
from textual import events
from textual.keys import _character_to_key

from prover3d.app.tui.app import Explorer
from prover3d.core.settings import Settings
from prover3d.sessions.engine.protocol import Open


class User:
    """Someone at the keyboard, who knows only what the screen shows."""

    def __init__(self, app, pilot):
        self.app, self.pilot = app, pilot

    @property
    def screen(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    @property
    def attempt(self):
        return self.app.screen.attempt

    @property
    def goal(self):
        return self.app.screen.panes.selection.goal

    async def press(self, *keys):
        """All at once, as a fast typist or a slow link gives them."""
        for key in keys:
            letter = key if len(key) == 1 else None
            self.app.post_message(events.Key(_character_to_key(key) if letter else key, letter))
        await self.pilot.pause(0.02)
        await self.pilot.pause(0.02)

    async def until(self, condition, patience=60):
        end = time.monotonic() + patience
        while not condition():
            assert time.monotonic() < end, self.screen
            await asyncio.sleep(0.03)

    async def see(self, text, patience=60):
        await self.until(lambda: text in self.screen, patience)

    async def settle(self):
        """Wait until the engine has done all that it was asked."""
        await self.until(lambda: self.app.live.idle)
        await self.pilot.pause(0.05)

    async def type_tactics(self, *tactics):
        await self.press("t", *(key for tactic in tactics for key in (*tactic, "enter")))
        await self.settle()
        await self.press("escape")


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    monkeypatch.setenv("PROVER3D_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("PROVER3D_CONFIG", str(tmp_path / "config"))


@pytest.fixture
def explore():
    @asynccontextmanager
    async def explore(target, size=(120, 40), **flags):
        app = Explorer(target, flags)
        async with app.run_test(size=size, notifications=True) as pilot:
            user = User(app, pilot)
            await pilot.pause()
            if app.live:
                await user.settle()
            yield user

    return explore


@pytest.fixture
def opening(tmp_path):
    """A Lean file to open, with a fixed list of candidates and no model unless a filter asks for one."""

    def opening(text, tactics=("rfl",), line=None, **settings):
        file, listed = tmp_path / "Test.lean", tmp_path / "tactics.txt"
        file.write_text(text, encoding="utf-8")
        listed.write_text("\n".join(tactics), encoding="utf-8")
        settings = {"generator": (f"list:{listed}",), "filter": "topk"} | settings
        return Open(str(file), Settings(**settings), line)

    return opening
