"""How each language model wants its goal, and how its answers become candidates."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from prover3d.core.errors import Prover3DError
from prover3d.core.generate.types import Candidate, Query
from prover3d.core.lean.printed import shorten
from prover3d.core.settings import Settings

_FIELD = re.compile(r"\{(state|name|steps|premises)\}")
_MARK = re.compile("</?a>")


@dataclass(frozen=True)
class Format:
    template: str
    temperature: float = 0.7
    """0 is beam search."""
    mean_logp: bool = False
    """Whether a tactic's score is the mean over its tokens, not the sum."""
    chat: bool = False
    """Whether the text is a user's turn."""
    one_line: bool = False
    """A model not trained on tactics never ends by itself, so its answer ends with the line."""
    max_tokens: int = 256
    max_bytes: int = 6000
    retriever: str | None = None


_REPROVER = Format("{state}", temperature=0, max_tokens=512, max_bytes=2300)
FORMATS = {
    "default": Format(
        "Each Lean 4 goal is followed by the next tactic of its proof.\n\n"
        "Goal:\np q : Prop\n⊢ p → p ∨ q\nTactic: intro h\n\n"
        "Goal:\nxs : List Nat\n⊢ (xs ++ []).length = xs.length\nTactic: simp\n\n"
        "Goal:\n{state}\nTactic:",
        one_line=True,
        max_tokens=64,
    ),
    "reprover": _REPROVER,
    "reprover-retrieval": replace(_REPROVER, retriever="kaiyuy/leandojo-lean4-retriever-byt5-small"),
    "internlm": Format(
        "---\nNAME: {name}\n\n---\nPROOF_BEFORE: {steps}\n\n---\nSTATE_BEFORE: {state}\n\n---\nTACTIC: ",
        mean_logp=True,
        chat=True,
    ),
    "bfs-prover": Format("{state}:::", temperature=1.0, mean_logp=True),
    "llmstep": Format("[GOAL]{state}[PROOFSTEP]", temperature=0.5),
}
_BY_MODEL_NAME = {
    "retriever-tacgen": "reprover-retrieval",
    "tacgen": "reprover",
    "step-prover": "internlm",
    "bfs-prover": "bfs-prover",
    "llmstep": "llmstep",
}


def choose_format(model: str, settings: Settings, *, encoder_decoder: bool = False) -> Format:
    """By `--prompt`, or else by the model's name, or else by its architecture."""
    guess = next((name for part, name in _BY_MODEL_NAME.items() if part in model.lower()), None)
    usual = FORMATS[guess or ("reprover" if encoder_decoder else "default")]
    if settings.prompt is None:
        chosen = usual
    elif settings.prompt in FORMATS:
        chosen = FORMATS[settings.prompt]
    elif "{state}" in settings.prompt:
        chosen = replace(usual, template=settings.prompt.replace("\\n", "\n"))
    else:
        raise Prover3DError(
            f"--prompt must be one of {', '.join(FORMATS)}, or a template with {{state}} in it."
        )
    return replace(
        chosen,
        temperature=chosen.temperature if settings.temperature is None else settings.temperature,
        mean_logp=chosen.mean_logp and not settings.paper,
        retriever=settings.retriever or chosen.retriever,
    )


def byte_length(text: str) -> int:
    return len(text.encode())


def render(
    form: Format,
    query: Query,
    premises: Sequence[str] = (),
    limit: int | None = None,
    size: Callable[[str], int] = byte_length,
) -> str:
    """The prompt, within the format's bytes and `limit` by `size`. `premises` come best first."""
    template = form.template if "{premises}" in form.template else "{premises}" + form.template
    fields = {"name": query.theorem or "", "steps": "\n".join(query.steps), "state": "", "premises": ""}

    def filled(**changes: str) -> str:
        # In one pass, because a goal may itself hold `{name}`.
        return _FIELD.sub(lambda field: (fields | changes)[field[1]], template)

    def overflow(text: str) -> int:
        """At most 0 if it fits."""
        return max(
            byte_length(text) - form.max_bytes, -form.max_bytes if limit is None else size(text) - limit
        )

    if overflow(filled(state=query.state.text)) > 0:
        fields["steps"] = ""
    room = form.max_bytes - byte_length(filled())
    fields["state"] = shorten(query.state.text, room, byte_length)
    if limit is not None:
        fields["state"] = shorten(fields["state"], limit - size(filled(state="")), size)
    if not fields["state"]:
        raise Prover3DError("The prompt leaves the model no room for the goal. Give a shorter --prompt.")
    for premise in premises:
        if overflow(filled(premises=(more := f"{premise}\n\n{fields['premises']}"))) <= 0:
            fields["premises"] = more
    return filled()


class Completion(NamedTuple):
    """An answer that the model finished."""

    text: str
    logp: float | None
    """The sum over its tokens, if known."""
    tokens: int


def candidates(form: Format, completions: Sequence[Completion], origin: str) -> list[Candidate]:
    """Each tactic once, likeliest first. Without log-probabilities, its share of the samples stands in."""
    answers = [(_tactic(form, completion.text), completion) for completion in completions]
    scores: dict[str, float] = {}
    if any(completion.logp is None for tactic, completion in answers if tactic):
        counts = Counter(tactic for tactic, _ in answers)
        scores = {tactic: math.log(count / len(answers)) for tactic, count in counts.items()}
    else:
        for tactic, (_, logp, tokens) in answers:
            score = (logp or 0.0) / (max(tokens, 1) if form.mean_logp else 1)
            scores[tactic] = max(score, scores.get(tactic, -math.inf))
    ranked = sorted(scores.items(), key=lambda item: -item[1])
    return [Candidate(tactic, score, origin) for tactic, score in ranked if tactic]


def _tactic(form: Format, text: str) -> str:
    return _MARK.sub("", text.partition("\n")[0] if form.one_line else text).strip()
