"""`prover3d prove`: find proofs for a file's holes, and show or write them."""

from __future__ import annotations

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import msgspec
import typer

from prover3d.app.cli.console import notice
from prover3d.app.cli.options import with_search_options
from prover3d.app.cli.places import place
from prover3d.app.text import count, visible
from prover3d.core.errors import Prover3DError
from prover3d.core.settings import resolve_settings

if TYPE_CHECKING:
    from prover3d.core.lean.document import LeanFile
    from prover3d.core.lean.types import Hole
    from prover3d.core.prover import Prover
    from prover3d.core.search.events import Result


@with_search_options
def prove(
    targets: Annotated[list[str], typer.Argument(metavar="FILE[:LINE]...", help="Files, or single holes.")],
    write: Annotated[bool, typer.Option("--write", help="Put the proofs into the files.")] = False,
    conditional: Annotated[
        bool, typer.Option("--conditional", help="Also take proofs that rest on a sorry or an axiom.")
    ] = False,
    json: Annotated[bool, typer.Option("--json", help="Print one JSON object a line for each hole.")] = False,
    *,
    flags: dict[str, Any],
) -> None:
    """Prove the holes of Lean files, and print each proof as a diff."""
    from prover3d.core.prover import Prover

    wanted = _group(targets)
    settings = resolve_settings(flags, next(iter(wanted)))
    # Whatever a generator prints must not land among the results.
    with redirect_stdout(sys.stderr), Prover(settings, notice, interactive=True) as prover:
        # All are opened first: writing one file makes Lake refuse another that imports it.
        files = [prover.open(path) for path in wanted]
        work = [(file, _holes(file, wanted[file.path])) for file in files]
        if not any(holes for _, holes in work):
            names = ", ".join(map(str, wanted))
            raise Prover3DError(f"There is no hole in {names}. Write `sorry` where a proof is wanted.")
        written: set[str] = set()
        done = [_prove_file(prover, file, holes, written, write, conditional, json) for file, holes in work]
    raise typer.Exit(0 if all(done) else 1)


def _group(targets: list[str]) -> dict[Path, list[int | None]]:
    """The lines asked for in each file, under the first of its names. None asks for all."""
    names: dict[Path, Path] = {}
    wanted: dict[Path, list[int | None]] = {}
    for path, line in map(place, targets):
        wanted.setdefault(names.setdefault(path.resolve(), path), []).append(line)
    return wanted


def _holes(file: LeanFile, lines: list[int | None]) -> list[Hole]:
    chosen: set[Hole] = set()
    for line in lines:
        holes = file.holes(line)
        if line is not None and not holes:
            raise Prover3DError(f"There is no hole at {file.path}:{line}. Give the line of a `sorry`.")
        chosen.update([hole for hole in holes if hole.line == line] or holes)
    ordered = sorted(chosen, key=lambda hole: (hole.line, hole.column))
    for hole in ordered:
        if hole.kind == "data":
            notice(f"{hole.file}:{hole.line}:{hole.column}: left alone: it is data, or its type is unknown")
    return [hole for hole in ordered if hole.kind != "data"]


def _prove_file(
    prover: Prover,
    file: LeanFile,
    holes: list[Hole],
    written: set[str],
    write: bool,
    conditional: bool,
    json: bool,
) -> bool:
    """`written` gathers the theorems that got a proof, which later files still import without it."""
    from prover3d.core.filling import prove_in_order
    from prover3d.core.lean.writing import write_proofs

    proofs: dict[Hole, str] = {}
    try:
        for hole, result, kept in prove_in_order(prover, file, holes, conditional=conditional):
            if kept and result.proof:
                proofs[hole] = result.proof
            _show(file, hole, result, json)
            if stale := sorted(written.intersection(result.rests_on)):
                notice(f"The new proof of {stale[0]} is not built yet. Run `lake build`, then this again.")
    finally:
        # An interruption keeps the proofs that were found before it.
        if write and proofs:
            write_proofs(file, proofs)
            written.update(hole.theorem for hole in proofs if hole.theorem)
            notice(f"Filled {len(proofs)} of {count(len(holes), 'hole')} in {file.path}")
    return len(proofs) == len(holes)


def _show(file: LeanFile, hole: Hole, result: Result, json: bool) -> None:
    from rich.console import Console

    from prover3d.core.lean.writing import diff

    if json:
        print(msgspec.json.encode(result).decode(), file=sys.__stdout__, flush=True)
        return
    console = Console(file=sys.__stdout__, markup=False, emoji=False, highlight=False, soft_wrap=True)
    head = f"{hole.file}:{hole.line}:{hole.column}: {hole.theorem or 'example'}: {result.status}"
    head += f" ({result.seconds:.2f} s, {count(result.tactics_run, 'tactic')})" + (
        f": {result.reason}" if result.reason else ""
    )
    console.print(visible(head), style="bold")
    if result.proof:
        for line in visible(diff(file, {hole: result.proof})).split("\n"):
            console.print(line, style={"+": "green", "-": "red", "@": "cyan"}.get(line[:1]))
    console.print()
