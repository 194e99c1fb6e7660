"""Make the picture in the README from a real search: `python benchmarks/screenshot.py [THEOREM]`.

The search runs to its proof. The picture then shows the goal on that proof at which the most was tried.
"""

import asyncio
import os
import re
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from prover3d.app.tui.app import Explorer
from prover3d.app.tui.outline import goal_item
from prover3d.core.settings import Settings
from prover3d.sessions.engine.protocol import Choose, Open

ROOT = Path(__file__).resolve().parents[1]
SIZE = (124, 40)
FONTS = "Menlo, Consolas, 'DejaVu Sans Mono'"


async def until(condition: Callable[[], object]) -> None:
    async with asyncio.timeout(300):
        while not condition():
            await asyncio.sleep(0.05)


async def picture(theorem: str | None) -> str:
    app = Explorer(Open(str(ROOT / "examples" / "theorem.lean"), Settings(time=60)))
    async with app.run_test(size=SIZE) as pilot:
        live = app.live
        assert live
        await until(lambda: live.idle)
        if theorem and live.engine:
            live.engine.send(Choose(next(hole for hole in live.loaded.holes if hole.theorem == theorem)))
            await until(lambda: live.idle)
        await pilot.press("s")
        await until(lambda: live.idle)
        attempt = live.attempt
        if attempt is None or not attempt.proved:
            raise SystemExit("The search found no proof. Name another theorem.")
        on_proof = [attempt.goals[node] for node in attempt.plan(attempt.roots[0])]
        busiest = max(on_proof[1:] or on_proof, key=lambda goal: len(goal.results))
        live.panes.tree_pane.go_to(goal_item(busiest))
        await pilot.press("3")
        await pilot.pause(1.5)  # For the usage.
        return app.export_screenshot(title="prover3d tui examples/theorem.lean")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"PROVER3D_DATA": folder, "PROVER3D_CONFIG": folder}
        svg = asyncio.run(picture(sys.argv[1] if len(sys.argv) > 1 else None))
    # A picture in a README may not fetch a font.
    svg = re.sub(r"@font-face \{.*?\}", "", svg, flags=re.DOTALL).replace("Fira Code", FONTS)
    svg = re.sub(r" +$", "", svg, flags=re.MULTILINE).replace("<svg ", '<svg xml:space="preserve" ', 1)
    (ROOT / "docs" / "explorer.svg").write_text(svg, encoding="utf-8")


if __name__ == "__main__":
    main()
