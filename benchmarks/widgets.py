"""CPU time of the explorer's own widgets beside Textual's: python benchmarks/widgets.py [--rows 5000]

Each figure is the median for one change, up to the frame that shows it. It needs no Lean.
"""

import argparse
import asyncio
import time
from collections.abc import Callable
from statistics import median
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.widget import Widget
from textual.widgets import DataTable, Footer, Tree

from prover3d.app.tui import keys
from prover3d.app.tui.app import Explorer
from prover3d.app.tui.bars import Keys
from prover3d.app.tui.picker import Choice, Table
from prover3d.app.tui.themed import ThemedApp
from prover3d.app.tui.widgets import Page

Change = Callable[[int], object]


async def cost(widgets: list[Widget], change: Change) -> float:
    """In milliseconds, less what a frame costs when nothing has changed."""

    class Stage(ThemedApp):
        CSS = Explorer.CSS
        BINDINGS: ClassVar[list[BindingType]] = [*keys.SEARCH, *keys.BY_HAND, *keys.FILE, *keys.VIEW]

        def compose(self) -> ComposeResult:
            yield from widgets

    async def timed(change: Change, turn: int) -> float:
        began = time.process_time()
        change(turn)
        for _ in range(3):
            await pilot.pause(0.02)
        return time.process_time() - began

    async with Stage().run_test(size=(120, 40)) as pilot:
        return 1000 * median([await timed(change, turn) - await timed(str, turn) for turn in range(15)])


def show(what: str, ours: float, name: str, theirs: float) -> None:
    print(f"{what}: {ours:.0f} ms; {name} {theirs:.0f} ms", flush=True)


async def tables(what: str, count: int) -> None:
    rows = [[f"theorem_{row} {column}" for column in range(7)] for row in range(count)]
    ours = Table("abcdefg", [Choice(0, [(cell, "") for cell in row]) for row in rows], "")
    theirs: DataTable[Text] = DataTable(cursor_type="row")

    def refill(turn: int) -> None:
        theirs.clear(columns=True).add_columns(*"abcdefg")
        theirs.add_rows([map(Text, row) for row in rows[turn % 2 :]])

    def narrow(turn: int) -> None:
        ours.narrow("theorem")
        ours.refresh()

    show(what, await cost([ours], narrow), "DataTable", await cost([theirs], refill))


async def tree(count: int) -> None:
    theirs: Tree[None] = Tree("root")
    branches = [theirs.root.expand().add(Text(f"step {row}"), expand=True) for row in range(count // 10)]
    for row in range(count):
        branches[row % len(branches)].add_leaf(Text(f"step {row}"))
    spent = await cost([theirs], lambda turn: branches[0].add_leaf(Text(f"new {turn}")))
    print(f"one more step among {count} unfolded: Tree {spent:.0f} ms", flush=True)


async def footers() -> None:
    async def moving_focus(footer: Widget) -> float:
        pages = [Page(), Page()]
        return await cost([*pages, footer], lambda turn: pages[1 - turn % 2].focus())

    show("moving the focus", await moving_focus(Keys()), "Footer", await moving_focus(Footer()))


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=5000)
    rows = parser.parse_args().rows
    await tables("refilling 320 rows", 320)
    await tables(f"filtering {rows} rows", rows)
    await tree(rows)
    await footers()


if __name__ == "__main__":
    asyncio.run(main())
