"""The search options that `tui`, `prove` and `batch` share."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

from prover3d.core.settings import Settings

_SEARCH, _LIMITS, _MODELS, _LEAN = "Search", "Limits", "Models", "Lean"

# setting: (type, placeholder, panel, help)
_OPTIONS: dict[str, tuple[Any, str | None, str, str]] = {
    "generator": (
        list[str],
        "SPEC",
        _SEARCH,
        "builtin, hf:MODEL, server:URL, list:FILE or py:MODULE:CLASS. Repeat to pool.",
    ),
    "filter": (str, "NAME", _SEARCH, "dpp, quality, topk, random or none."),
    "preset": (str, "NAME", _SEARCH, "'paper' is the paper's algorithm and settings."),
    "k": (int, "N", _SEARCH, "Tactics run in one draw."),
    "n": (int, "N", _SEARCH, "Candidates generated for one goal."),
    "theta": (float, "T", _SEARCH, "Temperature of the quality."),
    "lambda_success": (float, "W", _SEARCH, "Weight of predicted success in the quality."),
    "lambda_time": (float, "W", _SEARCH, "Weight of predicted time in the quality."),
    "order": (str, "NAME", _SEARCH, "Which goal is next: best, breadth or critic."),
    "routine": (bool, None, _SEARCH, "Run routine tactics early. On, except under --preset paper."),
    "seed": (int, "N", _SEARCH, "Seed of every random draw."),
    "explore": (bool, None, _SEARCH, "Go on after a proof, to record more for training."),
    "time": (float, "S", _LIMITS, "Seconds for one hole."),
    "max_tactics": (int, "N", _LIMITS, "Tactics for one hole. A seed then gives the same result again."),
    "tactic_time": (float, "S", _LIMITS, "Seconds for one tactic."),
    "max_depth": (int, "N", _LIMITS, "Steps along one branch of a proof."),
    "workers": (
        int,
        "N",
        _LIMITS,
        "Cores for one search. By default the machine's, but 1 for batch or with --max-tactics.",
    ),
    "memory": (int, "MIB", _LIMITS, "Cap on Lean's private memory."),
    "model": (str, "DIR", _MODELS, "A transition model from 'prover3d train', for the shipped one."),
    "device": (str, "NAME", _MODELS, "auto, cpu, cuda, cuda:N or mps."),
    "prompt": (str, "FORMAT", _MODELS, "A language model's prompt: a format's name, or a template."),
    "temperature": (float, "T", _MODELS, "A language model's temperature. 0 is beam search."),
    "retriever": (str, "MODEL", _MODELS, "An encoder that retrieves premises for a language model."),
    "critic": (str, "MODEL", _MODELS, "The model for --order critic."),
    "trust_remote_code": (bool, None, _MODELS, "Let a downloaded model run its own code."),
    "lean": (str, "PATH", _LEAN, "The lean executable to use."),
    "backend": (str, "NAME", _LEAN, "worker, or leandojo for the older toolchains that it supports."),
    "allow_axiom": (list[str], "NAME", _LEAN, "An axiom that proofs may use. Repeat for several."),
}


def with_search_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the shared options. It receives them as `flags`, ready for `resolve_settings`."""

    @functools.wraps(command)
    def run(**values: Any) -> None:
        flags = {name: value for name in _OPTIONS if (value := values.pop(name)) not in (None, [], ())}
        command(**values, flags=flags)

    own = [
        parameter for parameter in inspect.signature(command).parameters.values() if parameter.name != "flags"
    ]
    parameters = [*own, *map(_parameter, _OPTIONS)]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def _parameter(name: str) -> inspect.Parameter:
    kind, placeholder, panel, text = _OPTIONS[name]
    default = getattr(Settings(), name)
    shown = (
        ", ".join(default)
        if isinstance(default, tuple)
        else ""
        if default is None or kind is bool or name == "workers"
        else str(default)
    )
    flag = f"-{name}" if len(name) == 1 else f"--{name.replace('_', '-')}"
    if kind is bool and default is None:
        flag += f"/--no-{flag[2:]}"
    option = typer.Option(
        flag, metavar=placeholder, help=text, rich_help_panel=panel, show_default=shown or False
    )
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[kind | None, option]
    )
