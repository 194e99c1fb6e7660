"""`prover3d prove`: find proofs for a file's holes, and show or write them."""

from __future__ import annotations

import atexit
import gc
import sys
from contextlib import ExitStack, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import msgspec
import typer

from prover3d.app.cli.options import with_search_options
from prover3d.app.cli.places import place
from prover3d.app.console import notice, wants_colour
from prover3d.app.text import count, visible
from prover3d.core.errors import Prover3DError
from prover3d.core.lean.types import Hole, PassedOver
from prover3d.core.settings import resolve_settings

if TYPE_CHECKING:
    from prover3d.core.lean.document import LeanFile
    from prover3d.core.prover import Prover
    from prover3d.core.search.events import Result

_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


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
    settings = {path: resolve_settings(flags, path, all_cores=True) for path in wanted}
    if not any(spec.startswith("py:") for each in settings.values() for spec in each.generator):
        # This skips the slow collections at exit, which only a user's code may need, to close its files.
        atexit.register(gc.freeze)
    # Whatever a generator prints must not land among the results.
    with redirect_stdout(sys.stderr), ExitStack() as stack:
        provers = {
            each: stack.enter_context(Prover(each, notice, interactive=True))
            for each in dict.fromkeys(settings.values())
        }
        # All are opened first, so that a mistake in any is found before a file is written.
        tasks = [_task(provers[settings[path]], path, lines) for path, lines in wanted.items()]
        if not any(task.holes for task in tasks):
            for task in tasks:
                _name_hidden_sorries(task, {})
            names = ", ".join(map(str, wanted))
            raise Prover3DError(f"There is no hole in {names}. Write `sorry` where a proof is wanted.")
        written: set[Path | None] = set()
        done = [_prove_file(task, written, write, conditional, json) for task in tasks]
    raise typer.Exit(0 if all(done) else 1)


@dataclass
class _Task:
    """What is asked of one file."""

    prover: Prover
    file: LeanFile
    holes: list[Hole]
    passed_over: list[PassedOver]
    wholes: list[int | None]
    """The lines that ask for a whole declaration, or None for the whole file."""


def _group(targets: list[str]) -> dict[Path, list[int | None]]:
    """The lines asked for in each file, under the first of its names. None asks for all."""
    names: dict[Path, Path] = {}
    wanted: dict[Path, list[int | None]] = {}
    for path, line in map(place, targets):
        wanted.setdefault(names.setdefault(path.resolve(), path), []).append(line)
    return wanted


def _task(prover: Prover, path: Path, lines: list[int | None]) -> _Task:
    file = prover.open(path)
    chosen: set[Hole | PassedOver] = set()
    for line in lines:
        found: list[Hole | PassedOver] = [hole for hole in file.holes(line) if hole.kind != "data"]
        found += file.passed_over(line)
        if line is not None and not found:
            raise Prover3DError(f"There is no hole at {file.path}:{line}. Give the line of a `sorry`.")
        chosen.update([each for each in found if each.line == line] or found)
    ordered = sorted(chosen, key=lambda each: (each.line, each.column))
    passed_over = [each for each in ordered if isinstance(each, PassedOver)]
    _name(file, passed_over)
    holes = [each for each in ordered if isinstance(each, Hole)]
    wholes = [line for line in lines if all(each.line != line for each in ordered)]
    return _Task(prover, file, holes, passed_over, [None] if None in lines else wholes)


def _name(file: LeanFile, sorries: list[PassedOver]) -> None:
    for each in sorries:
        notice(f"{file.path}:{each.line}:{each.column}: left alone: {each.reason}")


def _name_hidden_sorries(task: _Task, proofs: dict[Hole, str]) -> bool:
    """Whether Lean finds a `sorry` that the text does not show."""
    from prover3d.core.filling import hidden_sorries

    hidden = list({each: None for line in task.wholes for each in hidden_sorries(task.file, proofs, line)})
    _name(task.file, hidden)
    return bool(hidden)


def _prove_file(task: _Task, written: set[Path | None], write: bool, conditional: bool, json: bool) -> bool:
    """Whether no `sorry` that was asked for is left. `written` gathers the projects written to."""
    from prover3d.app.cli.proof_writer import ProofWriter
    from prover3d.core.filling import prove_in_order
    from prover3d.core.toolchain.find import build_imports

    if task.file.toolchain.root in written - {None}:
        # Its imports were up to date a moment ago, so all that Lake builds is due to our proofs.
        notice(f"Building the imports of {task.file.path}, with the new proofs")
        build_imports(task.file.toolchain, task.file.path, task.file.raw)
        task.file = task.prover.open(task.file.path, task.file.raw)
    with ProofWriter(task.file, len(task.holes), write) as writer:
        for hole, result, kept in prove_in_order(task.prover, task.file, task.holes, conditional=conditional):
            if kept and result.proof:
                writer.add(hole, result.proof)
            _show(task.file, hole, result, json)
    if write and writer.proofs:
        written.add(task.file.toolchain.root)
    hidden = _name_hidden_sorries(task, writer.proofs)
    return len(writer.proofs) == len(task.holes) and not (hidden or any(e.counts for e in task.passed_over))


def _show(file: LeanFile, hole: Hole, result: Result, json: bool) -> None:
    from prover3d.core.edit.writing import diff

    if json:
        print(msgspec.json.encode(result).decode(), file=sys.__stdout__, flush=True)
        return
    head = f"{hole.file}:{hole.line}:{hole.column}: {hole.theorem or 'example'}: {result.status}"
    head += f" ({result.seconds:.2f} s, {count(result.tactics_run, 'tactic')})" + (
        f": {result.reason}" if result.reason else ""
    )
    lines = [typer.style(visible(head), bold=True)]
    if result.proof:
        changes = visible(diff(file, {hole: result.proof})).split("\n")
        lines += [typer.style(line, fg=_COLOURS.get(line[:1])) for line in changes]
    typer.echo("\n".join([*lines, ""]), file=sys.__stdout__, color=wants_colour(sys.__stdout__))
