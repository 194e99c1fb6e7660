"""Serving the explorer's commands with the engine: one file, and one attempt at a time."""

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from prover3d.core.edit.writing import diff, write_proofs
from prover3d.core.errors import LoadError, Prover3DError
from prover3d.core.gpu import gpu_status
from prover3d.core.lean.types import Document, Hole
from prover3d.core.prover import Prover
from prover3d.core.search.events import Event, Ran
from prover3d.core.settings import Settings
from prover3d.sessions.engine import protocol
from prover3d.sessions.engine.autosave import Autosave, Place, place
from prover3d.sessions.engine.protocol import Activity, Command, Notice, Report
from prover3d.sessions.engine.resume import likely_places, restore
from prover3d.sessions.records import read_record
from prover3d.sessions.records.replay import Replay

if TYPE_CHECKING:
    from prover3d.core.search.search import Search

_CHECK_SECONDS = 120.0
_SETTINGS = ("filter", "k", "theta", "lambda_success", "lambda_time")
_MOVES = protocol.Open | protocol.Choose | protocol.Reload | protocol.Write


class Service:
    def __init__(self, send: Callable[[Report], None], wanted: Callable[[], bool]) -> None:
        """`wanted` tells whether a command is waiting, for which a search should break off."""
        self._send, self._wanted = send, wanted
        self.autosave = Autosave(lambda text: send(Notice(text, "error")))
        self.searching = False
        self._under: int | None = None
        self._served = 0
        self._cancelled = threading.Event()
        self._opening = protocol.Open("", Settings())
        self._settings = Settings()
        """For each new attempt."""
        self._prover: Prover | None = None
        self._document: Document | None = None
        self._search: Search | None = None
        self._at: tuple[Hole, Place] | None = None
        self._attempt = ExitStack()
        self._latest: list[Ran] = []

    @property
    def device(self) -> str | None:
        model = self._prover.model if self._prover else None
        if model is None:
            return None
        from prover3d.core.transition.load import Predictor

        small = isinstance(model, Predictor) and model.network.small
        passed_over = small and self._settings.device == "auto" and gpu_status()
        return "cpu (small, so faster there)" if passed_over else model.device

    def lean_memory(self) -> int | None:
        """Any thread may call this."""
        return search.runner.memory() if (search := self._search) else None

    def cancel(self) -> None:
        """Any thread may call this."""
        self._cancelled.set()
        if search := self._search:
            search.cancel()

    def serve(self, command: Command) -> None:
        with self._reporting():
            try:
                if isinstance(command, _MOVES):
                    self._move(command)
                elif isinstance(command, protocol.Pause | protocol.Cancel):
                    self.searching = False
                    self._cancelled.clear()
                elif self._search and not self._cancelled.is_set():
                    self._work(self._search, command)
            finally:
                self._served += 1

    def go_on(self) -> None:
        """Search until the search ends or a command comes."""
        assert self._search
        with self._reporting():
            stopped = False

            def stop() -> bool:
                nonlocal stopped
                stopped = stopped or self._wanted() or self._cancelled.is_set()
                return stopped

            self._search.run(stop, self._under)
            self.searching = stopped

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except Prover3DError as error:
            self.searching = False
            self._send(Notice(str(error), "error") if self._search else protocol.NoAttempt(str(error)))
        self._send(Activity("searching" if self.searching else "idle", self._served, under=self._under))

    def _loading(self, stage: str) -> None:
        self._send(Activity("loading", self._served, stage))

    def _working(self, stage: str) -> None:
        if not self.searching:
            self._send(Activity("working", self._served, stage))

    def _emit(self, event: Event) -> None:
        self.autosave.write(event)
        self._send(event)
        if isinstance(event, Ran):
            self._latest = [event]

    # Within an attempt

    def _work(self, search: "Search", command: Command) -> None:
        match command:
            case protocol.DrawCandidates():
                search.draw(command.node)
            case protocol.RunPicked():
                self._working("running")
                search.run_picked(command.node)
            case protocol.RunTactic():
                self._working("running")
                search.run_tactic(command.node, command.tactic)
            case protocol.StartSearch() | protocol.TakeStep() if search.result().status == "proved":
                self._send(Notice("This hole is proved. Press w to write it, or o for another hole."))
            case protocol.StartSearch():
                self._extend(search, only_if_spent=True)
                self.searching, self._under = True, command.under
            case protocol.TakeStep():
                self.searching = False
                self._extend(search, only_if_spent=True)
                self._working("stepping")
                if not search.step(command.under):
                    search.run(under=command.under)  # It only says how the search ended.
            case protocol.Extend():
                self._extend(search, only_if_spent=False)
            case protocol.Configure():
                changes = {name: getattr(command.settings, name) for name in _SETTINGS}
                search.configure(replace(search.settings, **changes))
                self._settings = replace(self._settings, **changes)
                search.draw(command.node)
            case protocol.Review():
                self.searching = False
                self._working("checking")
                self._review(search, command.scripts)

    def _extend(self, search: "Search", *, only_if_spent: bool) -> None:
        now, first, used = search.settings, self._settings, search.result()
        tactics = now.max_tactics
        if not only_if_spent or used.seconds >= now.time or (tactics and used.tactics_run >= tactics):
            more = first.max_tactics and max(tactics or 0, used.tactics_run) + first.max_tactics
            search.configure(replace(now, time=min(1e6, now.time + first.time), max_tactics=more))

    def _review(self, search: "Search", scripts: tuple[str, ...]) -> None:
        assert self._document
        result = search.result()
        if result.status == "proved" and result.proof is not None:
            assert search.verdict
            verdict = search.verdict  # The search has tidied it, and Lean has checked it.
        else:
            verdict = search.runner.check(scripts, _CHECK_SECONDS)
        self._send(
            protocol.Reviewed(scripts, verdict, diff(self._document, {search.runner.hole: verdict.proof}))
        )

    # Between attempts

    def _move(self, command: _MOVES) -> None:
        self.searching = False
        try:
            match command:
                case protocol.Open():
                    self._opening, self._settings = command, command.settings
                    self._load()
                case protocol.Reload():
                    self._load()
                case protocol.Choose():
                    self._enter(command.hole)
                case protocol.Write():
                    self._write(command.proof)
        finally:
            if self._search:
                self._send(protocol.Entered(str(self.autosave.path)))

    def _write(self, proof: str) -> None:
        assert self._document and self._at
        hole = self._at[0]
        self._loading("Checking the whole file")
        write_proofs(self._document, {hole: proof})
        self._send(protocol.Written(hole))
        self._opening, self._at = replace(self._opening, line=None, record=None), None
        self._load(written=hole)

    def _load(self, written: Hole | None = None) -> None:
        self._leave()
        path, line = Path(self._opening.path), self._opening.line
        if self._opening.record and self._at is None:
            old = Replay(Path(self._opening.record)).attempt
            self._at = old.hole, place(old.hole, [root.text for root in old.roots])
            self.autosave.earlier[self._at[1]] = Path(self._opening.record)
        if path.suffix.lower() == ".jsonl":
            raise LoadError(f"{path} is a benchmark. To search live, put the row's theorem in a Lean file.")
        self._loading("Starting Lean")
        self._prover = self._prover or Prover(self._settings, self._loading, interactive=True).__enter__()
        self._document = document = self._prover.open(path)
        self._loading(f"Elaborating {path.name}")
        hidden = self._at is not None and self._at[0].kind == "hidden"
        holes = document.theorems() if hidden else document.holes()
        lines = document.text.split("\n")
        self._send(protocol.Loaded(tuple(holes), tuple(_lead_up(lines, hole) for hole in holes)))
        proofs = [hole for hole in holes if hole.kind != "data"]
        if written and not proofs:
            return self._send(protocol.NoAttempt(f"✓ No hole is left in {path.name}.", failed=False))
        if not proofs:
            raise LoadError(f"{path} has no hole. Write `sorry` where a proof should go.")
        if written:
            return self._enter(
                _first_sound(document, sorted(proofs, key=lambda hole: hole.line < written.line))
            )
        if self._at:
            return self._enter(self._find_again(document, proofs, *self._at))
        if line is None:
            return self._enter(_first_sound(document, proofs))
        if not (proofs := [hole for hole in document.holes(line) if hole.kind != "data"]):
            raise LoadError(f"The declaration at {path}:{line} has no hole. Press o to choose one.")
        self._enter(_nearest(proofs, line))

    def _find_again(self, document: Document, holes: list[Hole], old: Hole, goals: Place) -> Hole:
        for hole in likely_places(old, holes):
            with suppress(LoadError), document.enter(hole) as runner:
                if place(hole, [root.text for root in runner.roots]) == goals:
                    return hole
        if record := self.autosave.earlier.get(goals):
            self._send(Notice(f"The file no longer has that attempt's goal. It stays in {record}", "warning"))
        return _nearest(likely_places(old, holes) or holes, old.line)

    def _enter(self, hole: Hole) -> None:
        assert self._prover and self._document
        if hole.kind == "data":
            raise LoadError("That `sorry` stands for data, not for a proof, so it is left alone.")
        self._leave()
        self._loading(f"Reaching line {hole.line}")
        self.autosave.begin(hole)
        self._search = search = self._attempt.enter_context(
            self._prover.search(self._document, hole, self._emit)
        )
        self._at = hole, place(hole, [root.text for root in search.runner.roots])
        if search.settings != self._settings:
            search.configure(self._settings)
        try:
            if record := self.autosave.earlier.get(self._at[1]):
                self._restore(search, record)
        finally:
            self.autosave.ready(self._at[1])

    def _restore(self, search: "Search", record: Path) -> None:
        self._loading("Taking the earlier steps again")
        self._latest = []
        events = list(read_record(record))
        lost = restore(
            search, events, lambda: self._latest.pop() if self._latest else None, self._cancelled.is_set
        )
        if lost:
            self._send(
                Notice(f"{lost} of the earlier steps were not restored. They stay in {record}", "warning")
            )

    def _leave(self) -> None:
        self._search = None
        self._attempt.close()
        self.autosave.close()


def _first_sound(document: Document, holes: list[Hole]) -> Hole:
    """If errors are in the way of all, the first, so that its error is shown."""
    for hole in holes:
        with suppress(LoadError), document.enter(hole):
            return hole
    return holes[0]


def _nearest(holes: list[Hole], line: int) -> Hole:
    return min(holes, key=lambda hole: abs(hole.line - line))


def _lead_up(lines: list[str], hole: Hole) -> str:
    """The hole's line, or the one before if that says more."""
    before = lines[hole.line - 1][: hole.column].strip(" ·")
    return " ".join(
        (lines[hole.line - 1] if before else " ".join(lines[max(0, hole.line - 2) : hole.line])).split()
    )
