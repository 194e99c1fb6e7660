"""`prover3d batch`: attempt many theorems, and keep every result."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from prover3d.app.cli.options import with_search_options
from prover3d.app.console import notice
from prover3d.core.errors import Prover3DError
from prover3d.core.settings import Settings, resolve_settings

if TYPE_CHECKING:
    from prover3d.sessions.runs.manifest import Selection


def _option(placeholder: str, text: str, **more: Any) -> Any:
    return typer.Option(metavar=placeholder, help=text, show_default=False, **more)


@with_search_options
def batch(
    targets: Annotated[
        list[Path],
        typer.Argument(
            metavar="TARGET...", help="A Lean file, a folder, a miniF2F .jsonl or a LeanDojo .json."
        ),
    ],
    *,
    headless: Annotated[bool, typer.Option("--headless", help="Plain lines, with no dashboard.")] = False,
    out: Annotated[Path | None, _option("DIR", "The run's folder. The same command resumes it.")] = None,
    reprove: Annotated[
        bool, typer.Option("--reprove", help="Hide each existing proof, and prove the theorem again.")
    ] = False,
    sample: Annotated[
        int | None, _option("N", "Only N theorems, chosen by a hash of the name.", min=1)
    ] = None,
    sample_salt: Annotated[str, _option("TEXT", "Another salt gives another sample.")] = "",
    split: Annotated[str | None, _option("NAME", "Only this split of a .jsonl.")] = None,
    project: Annotated[
        Path | None,
        _option(
            "DIR", "The Lake project for a .jsonl, or checkout for a .json.", exists=True, file_okay=False
        ),
    ] = None,
    attempts: Annotated[int, _option("N", "Attempts at each theorem, for pass@k.", min=1, max=10_000)] = 1,
    grid: Annotated[
        list[str] | None,
        _option("NAME=A,B", "Run with each value of a setting. Repeat for several settings."),
    ] = None,
    jobs: Annotated[
        int | None, _option("N", "Attempts at once: 1, or with --ray all that fit.", min=1)
    ] = None,
    ray: Annotated[str | None, _option("ADDRESS", "Run on the Ray cluster at HOST:PORT.")] = None,
    flags: dict[str, Any],
) -> None:
    """Attempt every hole or theorem in the targets, and store the results. No target is changed."""
    from prover3d.app.dashboard.live import watch
    from prover3d.app.report.terminal import print_report
    from prover3d.sessions.runs.batch import Request, run_batch
    from prover3d.sessions.runs.grid import expand
    from prover3d.sessions.runs.manifest import Selection
    from prover3d.sessions.runs.report import make_report

    selection = Selection(
        targets=tuple(str(target.resolve()) for target in targets),
        reprove=reprove,
        sample=sample,
        sample_salt=sample_salt,
        split=split,
        project=str(project.resolve()) if project else None,
    )
    cells, seeds = expand(_one_set_of_settings(selection, flags), grid or (), attempts)
    try:
        with watch(headless) as watcher:
            finished = run_batch(Request(selection, cells, seeds, out, jobs, ray), watcher)
    except KeyboardInterrupt:
        notice("Stopped. Every finished attempt is stored, and the same command goes on from here.")
        raise typer.Exit(130) from None
    print_report(make_report([cell.folder for cell in finished]), brief=True)


def _one_set_of_settings(selection: "Selection", flags: dict[str, Any]) -> Settings:
    """A run has one set of settings, so the projects of all its files must agree."""
    from prover3d.sessions.runs.targets import read_targets

    targets = read_targets(selection, resolve_settings(flags).backend)
    folders = [Path(file).parent for file in targets.lean_files]
    if not targets.entries:  # A LeanDojo benchmark only points at Lean files. Other rows have none.
        benchmarks = [file for file in targets.sources if file not in targets.lean_files]
        folders += [Path(selection.project or Path(file).parent) for file in benchmarks]
    first, *others = dict.fromkeys(folders or [Path(selection.targets[0])])
    settings = resolve_settings(flags, first)
    for folder in others:
        theirs = resolve_settings(flags, folder)
        names = [
            name for name in Settings.__struct_fields__ if getattr(theirs, name) != getattr(settings, name)
        ]
        if names:
            raise Prover3DError(
                f"The files in {first} and in {folder} differ in {', '.join(names).replace('_', '-')}, "
                "as a prover3d.toml holds for its own project only. "
                "Make a run for each, or give options that hold for both."
            )
    return settings
