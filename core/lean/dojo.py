"""LeanDojo behind the Lean seam, for repositories pinned to the older toolchains that it supports.

LeanDojo gives printed states only, so a tactic's goals always stay one state. Its check
is that the file compiles with no `sorry` in the theorem: it does not look at axioms.
"""

import hashlib
import math
import re
import textwrap
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil

from prover3d.core.errors import LoadError, Prover3DError
from prover3d.core.extras import needs_extra
from prover3d.core.lean.types import Batch, Hole, Outcome, Restart, State, Verdict

_OLDEST, _NEWEST = (4, 3), (4, 20)
_START_SECONDS = 600
# LeanDojo offers no parser, so here candidates are refused by their words and not by their syntax.
_RUNS_CODE = re.compile(
    r"\b(run_\w+|by_elab|eval%|unsafe|native\w*|bv_decide|ofReduce\w+)(?![\w'])|#[a-z]{4}"
)


def _lean_dojo() -> Any:
    with needs_extra("leandojo", "--backend leandojo"):
        import lean_dojo
    return lean_dojo


class DojoDocument:
    """One theorem in a file of a traced repository. `url` may be the path of a checkout."""

    def __init__(self, url: str, commit: str, file: Path, theorem: str, line: int) -> None:
        self._library = _lean_dojo()
        try:
            repository = self._library.LeanGitRepo(url, commit)
        except Exception as error:  # From git, GitHub or the network, as they come.
            raise Prover3DError(f"LeanDojo cannot open {url} at {commit}: {error}") from None
        self.lean_version: str = repository.lean_version.removeprefix("v")
        release = re.match(r"(\d+)\.(\d+)", self.lean_version)
        if not (release and _OLDEST <= (int(release[1]), int(release[2])) <= _NEWEST):
            raise Prover3DError(
                f"{url} is pinned to Lean {self.lean_version}, and LeanDojo drives only Lean "
                f"{_OLDEST[0]}.{_OLDEST[1]} to {_NEWEST[0]}.{_NEWEST[1]}. "
                "Leave out --backend, and give a built checkout with --project."
            )
        if not self._library.is_available_in_cache(repository):
            # Tracing takes hours, and every worker would start its own.
            raise Prover3DError(
                f"LeanDojo has not traced {url} at {commit}. "
                f"Run lean_dojo.trace(lean_dojo.LeanGitRepo({url!r}, {commit!r})) first."
            )
        self.path: Path = self._library.get_traced_repo_path(repository) / file
        try:
            self.text = self.path.read_text(encoding="utf-8-sig")
        except OSError as error:
            raise LoadError(f"Cannot read {self.path}: {error.strerror}.") from None
        self._theorem = self._library.Theorem(repository, file, theorem)
        self._hole = Hole(str(self.path), line, 0, line, 0, theorem, "hidden")

    def holes(self, line: int | None = None) -> list[Hole]:
        return []

    def theorems(self) -> list[Hole]:
        return [self._hole]

    @contextmanager
    def enter(self, hole: Hole) -> Iterator["DojoRunner"]:
        runner = DojoRunner(self._library, self._theorem, hole)
        try:
            yield runner
        finally:
            runner.close()


class DojoRunner:
    def __init__(self, library: Any, theorem: Any, hole: Hole) -> None:
        self.hole = hole
        self.untaken, self.environment, self.workers = (), None, 1
        self._batches: dict[Batch, Iterator[Outcome]] = {}
        self.restarts: list[Restart] = []
        self._library, self._theorem = library, theorem
        self._dojo: Any = None
        self._fault = ""
        self._live: dict[str, Any] = {}
        self._origins: dict[str, tuple[str, str] | None] = {}
        """The state and tactic that first gave each state, by which it is made again after a restart."""
        self.roots = (self._start(),)

    def configure(self, *, whole: bool, repeatable: bool) -> None:
        """LeanDojo offers neither choice."""

    def start(self, batch: Batch) -> None:
        self._batches[batch] = self.run(batch.state, batch.tactics, batch.limit, trusted=batch.trusted)

    def wait(self, timeout: float = math.inf) -> tuple[Batch, Outcome | None]:
        """LeanDojo's calls block, so the tactic runs now."""
        batch, outcomes = next(iter(self._batches.items()))
        if (outcome := next(outcomes, None)) is None:
            self.drop(batch)
        return batch, outcome

    def drop(self, batch: Batch) -> None:
        self._batches.pop(batch, None)

    def drain(self) -> None:
        """Nothing runs between calls."""

    def run(
        self,
        state: State,
        tactics: Sequence[str],
        limit: Callable[[], float],
        *,
        trusted: bool = False,
        time_slice: float = math.inf,
    ) -> Iterator[Outcome]:
        for tactic in tactics:
            if not trusted and _RUNS_CODE.search(tactic):
                yield Outcome(tactic, "refused", 0.0, message="A generated tactic may not run code.")
                continue
            outcome = self._try(state, self._revive(state.key), tactic, limit())
            yield outcome
            if outcome.closes:
                return

    def check(self, scripts: Sequence[str], limit: float) -> Verdict:
        """LeanDojo compiles the whole file, and takes no limit."""
        proof = "by\n" + textwrap.indent(scripts[0], "  ")
        if self._library.check_proof(self._theorem, proof):
            return Verdict("proved", proof)
        return Verdict("rejected", proof, "The file does not compile with this proof in it.")

    def cancel(self) -> None:
        if dojo := self._dojo:
            self._library.interaction.dojo.kill_descendants(dojo.proc.pid)

    def memory(self) -> int:
        with suppress(psutil.Error):
            if dojo := self._dojo:
                lake = psutil.Process(dojo.proc.pid)
                return sum(child.memory_full_info().uss for child in [lake, *lake.children(recursive=True)])
        return 0

    def close(self) -> None:
        dojo, self._dojo = self._dojo, None
        self._live.clear()
        if dojo:
            dojo.__exit__(None, None, None)

    def _start(self) -> State:
        try:
            self._dojo, first = self._library.Dojo(self._theorem, timeout=_START_SECONDS).__enter__()
        except (self._library.DojoInitError, self._library.DojoCrashError) as error:
            raise LoadError(f"LeanDojo cannot enter {self.hole.theorem}: {error}") from None
        return self._keep(first, None)

    def _keep(self, live: Any, origin: tuple[str, str] | None) -> State:
        key = hashlib.sha256(live.pp.encode()).hexdigest()
        self._live.setdefault(key, live)
        self._origins.setdefault(key, origin)
        return State(key, live.pp, live.num_goals)

    def _revive(self, key: str) -> Any:
        if self._dojo is None:
            began = time.perf_counter()
            self._start()
            self.restarts.append(Restart(self._fault, time.perf_counter() - began))
        if key not in self._live and (origin := self._origins[key]):
            parent = self._revive(origin[0])
            self._dojo.proc.timeout = _START_SECONDS
            self._live[key] = self._dojo.run_tac(parent, origin[1])
        return self._live[key]

    def _try(self, state: State, live: Any, tactic: str, limit: float) -> Outcome:
        library = self._library
        self._dojo.proc.timeout = limit  # `Dojo.timeout` is read only at the start.
        began = time.perf_counter()
        try:
            answer = self._dojo.run_tac(live, tactic)
        # It asserts that Lean has an exit status, which a signal does not give.
        except (library.DojoTacticTimeoutError, library.DojoCrashError, AssertionError) as error:
            seconds, late = time.perf_counter() - began, isinstance(error, library.DojoTacticTimeoutError)
            # A late answer would be taken for the next tactic's, so Lean must go even after a time-out.
            self.close()
            self._fault = "The tactic ran out of time." if late else f"Lean stopped: {error}"
            return Outcome(tactic, "timeout" if late else "crashed", seconds, message=self._fault)
        seconds = time.perf_counter() - began
        if isinstance(answer, library.ProofFinished):
            return Outcome(tactic, "solved", seconds)
        if not isinstance(answer, library.TacticState):
            message = answer.error if isinstance(answer, library.LeanError) else "The tactic gives up."
            return Outcome(tactic, "error", seconds, message=message)
        child = self._keep(answer, (state.key, tactic))
        if child.key == state.key:
            return Outcome(tactic, "unchanged", seconds)
        return Outcome(tactic, "progress", seconds, (child,))
