"""`prover3d train`: fit a transition model to recorded attempts."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from prover3d.app.console import notice
from prover3d.app.text import count
from prover3d.core.extras import needs_extra

if TYPE_CHECKING:
    from prover3d.core.transition.training.loop import Progress, Report

_Variant = Literal["light", "combined", "small-goal", "separate", "no-tactic", "all-tokens", "autoencoder"]
_LOG_SECONDS = 10


def _positive(value: float | None) -> float | None:
    if value is not None and not 0 < value < math.inf:
        raise typer.BadParameter("must be above 0")
    return value


def train(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN_DIR...", help="Folders of records, or records.")],
    out: Annotated[
        Path, typer.Option(metavar="MODEL_DIR", help="Where the model goes. Use it with --model.")
    ],
    variant: Annotated[
        _Variant, typer.Option(help="The light model, or a variant of the paper's T5.")
    ] = "light",
    t5: Annotated[
        str | None, typer.Option("--t5", metavar="MODEL", help="A T5 checkpoint to start from.")
    ] = None,
    start: Annotated[
        str | None, typer.Option("--from", metavar="DIR", help="A trained model to go on from, or 'shipped'.")
    ] = None,
    split: Annotated[
        Literal["module", "theorem"] | None,
        typer.Option(help="What is held out whole. By default modules, if there are ten."),
    ] = None,
    epochs: Annotated[float | None, typer.Option(callback=_positive, help="Passes over the data.")] = None,
    batch: Annotated[int | None, typer.Option(min=1, help="Transitions in one step.")] = None,
    rate: Annotated[float | None, typer.Option(callback=_positive, help="The peak learning rate.")] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32, help="Seed of the weights and the order.")] = 0,
    device: Annotated[str, typer.Option(metavar="NAME", help="auto, cpu, cuda, cuda:N or mps.")] = "auto",
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace a model or checkpoint in --out.")
    ] = False,
) -> None:
    """Train a transition model on recorded attempts. Run it again to resume after a stop."""
    from prover3d.sessions.records.transitions import RecordedExpansions

    source = RecordedExpansions(runs, notice)

    with needs_extra("torch", "Training"):
        from prover3d.core.transition.training import loop

    plan = loop.Plan(variant, t5, start, split, epochs, batch, rate, seed)
    with _progress() as show:
        report = loop.train(source, out, plan, device, show, overwrite=overwrite)
    print(_summary(report))
    notice(f"Saved in {out}, with these figures in {loop.REPORT}.")


@contextmanager
def _progress() -> Iterator[Callable[[Progress], None]]:
    """A bar on a terminal, and a line now and then in a log."""
    from rich import progress as bars
    from rich.console import Console

    console = Console(stderr=True)
    columns = bars.TextColumn("{task.description}"), bars.BarColumn(), bars.TimeRemainingColumn()
    with bars.Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Starting", total=None)
        stage, logged = "", 0.0

        def show(progress: Progress) -> None:
            nonlocal stage, logged
            text: str = progress.stage
            if progress.loss is not None:
                text += f": step {progress.done:,} of {progress.total:,}, loss {progress.loss:.3f}"
            elif progress.done:
                text += f": {progress.done:,} transitions"
            bar.update(task, description=text, completed=progress.done, total=progress.total)
            if not console.is_terminal and (
                progress.stage != stage or time.monotonic() - logged > _LOG_SECONDS
            ):
                notice(text)
                stage, logged = progress.stage, time.monotonic()

        yield show


def _summary(report: Report) -> str:
    lines = [
        f"{part:<28}{count(number, 'transition')} in {count(report.groups[part], report.split)}"
        for part, number in report.transitions.items()
    ]
    for name, value in report.metrics.items():
        before = f"before: {_figure(report.before[name])}" if report.before else ""
        lines.append(f"{name:<28}{_figure(value):<12}{before}".rstrip())
    return "\n".join(lines)


def _figure(value: float | None) -> str:
    return "n/a" if value is None else f"{value:.4g}"
