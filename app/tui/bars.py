"""The rows above and below the panes."""

from collections import deque
from pathlib import Path

from textual import events
from textual.binding import Binding

from prover3d.app.text import count
from prover3d.app.tui import labels
from prover3d.app.tui.lines import Line, Span, joined, spread, width
from prover3d.app.tui.widgets import Bar
from prover3d.sessions.engine.protocol import Usage
from prover3d.sessions.records.attempt import Attempt

_ENDINGS = {"proved": "good", "conditional": "warn", "failed": "bad", "error": "bad"}


def badge(text: str, role: str) -> Span:
    return f" {text} ", f"{role}-badge"


def ending(attempt: Attempt) -> Span | None:
    """How the attempt has ended, if it has."""
    status = attempt.result.status if attempt.result else None
    if attempt.verdict and attempt.checked_proof is not None:
        if attempt.proved and attempt.verdict.theorem_proved is False:
            return badge("HOLE PROVED", "warn")
        status = "proved" if attempt.proved else "conditional"
    if status is None:
        return None
    return badge("NO PROOF YET" if status == "failed" else status.upper(), _ENDINGS[status])


class Headline(Bar):
    def show(self, file: str, attempt: Attempt | None, state: Line, remark: str = "") -> None:
        where: Line = [(" prover3d ", "main bold"), (f" {Path(file).name}", "")]
        if attempt is None:
            return self.set_lines(spread(where, [*state, (" ", "")], self.size.width))
        where += [
            (f":{attempt.hole.line} ", ""),
            (attempt.hole.theorem or "", "bold"),
            (f"  {remark}", "muted"),
        ]
        time = f" {labels.clock(attempt.clock)} of {labels.clock(attempt.settings.time).replace('.0s', 's')}"
        parts = [
            [*state, (time, "")],
            [(f"{count(len(attempt.goals), 'goal')}, {attempt.open_goals:,} open", "")],
            [(count(attempt.tactics, "tactic"), "")],
            [(f"seed {attempt.settings.seed}", "muted")],
        ]
        while len(parts) > 1 and width(where) + width(joined(parts)) + 2 > self.size.width:
            parts.pop()
        self.set_lines(spread(where, [(" ", ""), *joined(parts), (" ", "")], self.size.width))


class Status(Bar):
    """Inference, then Lean. They share a row where there is room."""

    def __init__(self) -> None:
        super().__init__()
        self._usage: Usage | None = None
        self._loads: deque[int] = deque(maxlen=8)

    def measure(self, usage: Usage) -> None:
        self._usage = usage
        if usage.gpu_load is not None:
            self._loads.append(usage.gpu_load)

    def show(self, attempt: Attempt | None, instead: str = "") -> None:
        """`instead` stands where the devices would be."""
        usage = self._usage
        devices: list[Line] = [[(instead, "muted")]] if instead else []
        lean: Line = []
        if usage:
            spark = "".join("▁▂▃▄▅▆▇█"[min(7, load * 8 // 100)] for load in self._loads)
            devices = [
                [("model on ", "muted"), (usage.device, "")]
                if usage.device
                else [("no model in use", "muted")],
                [(usage.gpu, "" if spark else "muted"), (spark and f" {spark}", "main")],
            ]
        latency: Line = []
        if attempt:
            lean = [
                ("Lean ", "muted"),
                (f"{attempt.tactics / max(attempt.clock, 1e-3):,.0f} tactics/s, ", ""),
            ]
            if usage and usage.lean_memory is not None:
                lean.append((f"{usage.lean_memory >> 20:,} MiB, ", ""))
            lean.append((count(attempt.restarts, "restart"), "warn" if attempt.restarts else ""))
        if attempt and attempt.generate_seconds is not None and attempt.filter_seconds is not None:
            latency = [("generate ", "muted"), (labels.duration(attempt.generate_seconds), "")]
            latency += [(", filter ", "muted"), (labels.duration(attempt.filter_seconds), "")]
        rows = [[*devices, latency, lean]] if self.size.height < 2 else [devices, [latency, lean]]
        self.set_lines(*([(" ", ""), *joined(row)] for row in rows))


class Keys(Bar):
    """The keys that work now. Textual's own footer is rebuilt at each change of focus, which is slow."""

    _LAST = ("help", "command_palette", "app.quit")

    def __init__(self) -> None:
        super().__init__()
        self._edges: list[tuple[int, str]] = []

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.on_resize())

    def on_resize(self) -> None:
        active = [entry.binding for entry in self.screen.active_bindings.values() if entry.binding.show]
        shown = list({binding.action: binding for binding in reversed(active)}.values())
        shown.sort(key=active.index)
        first = [binding for binding in shown if binding.action not in self._LAST]
        last = [binding for action in self._LAST for binding in shown if binding.action == action]
        if self.size.width < 100:
            last = [binding for binding in last if binding.action != "command_palette"]
        while first and sum(width(self._hint(binding)) for binding in first + last) > self.size.width:
            first.pop()
        line: Line = []
        self._edges = []
        for binding in first + last:
            if last and binding is last[0]:
                taken = width(line) + sum(width(self._hint(other)) for other in last)
                line.append((" " * (self.size.width - taken), ""))
                self._edges.append((width(line), ""))
            line += self._hint(binding)
            self._edges.append((width(line), binding.key))
        self.set_lines(line)

    def on_click(self, event: events.Click) -> None:
        if key := next((key for edge, key in self._edges if event.x < edge), None):
            self.app.simulate_key(key)

    def _hint(self, binding: Binding) -> Line:
        return [(f" {self.app.get_key_display(binding)} ", "warn bold"), (f"{binding.description} ", "")]
