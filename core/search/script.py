"""Writing a tree of steps as a tactic script."""

from __future__ import annotations

import re
import textwrap
from dataclasses import dataclass

RENAMING = re.compile(r"^(rename_i [^;\n]*); ")
_OPEN_ARM = re.compile(r" (\|[^|\n]*? =>) \?_")
_WIDTH = 96


@dataclass(frozen=True)
class Step:
    tactic: str
    children: tuple[Step | None, ...] = ()
    """One for each goal that the tactic leaves; None for a goal that is still open."""


def render(step: Step | None) -> str:
    return "\n".join(line for line, _ in lines(step))


def lines(step: Step | None) -> list[tuple[str, Step | None]]:
    """Each line of the script, with the step that it belongs to."""
    if step is None:
        return [("sorry", None)]
    tactic = RENAMING.sub("\\1\n", step.tactic.strip())
    blocks = [lines(child) for child in step.children]
    arms = _OPEN_ARM.findall(tactic)
    named = bool(arms) and len(arms) == len(blocks) and (head := _OPEN_ARM.sub("", tactic)).endswith(" with")
    result: list[tuple[str, Step | None]] = [
        (piece, step) for line in (head if named else tactic).split("\n") for piece in _wrap(line)
    ]
    if len(blocks) == 1 and not named:
        return result + blocks[0]
    for index, block in enumerate(blocks):
        if named and (len(block) > 1 or len(arms[index] + block[0][0]) > _WIDTH):
            result.append((arms[index], step))
        else:
            (line, owner), *block = block
            result.append((f"{arms[index] if named else '·'} {line}", owner))
        result += [(f"  {line}", owner) for line, owner in block]
    return result


def _wrap(line: str) -> list[str]:
    """Long lists of lemmas, such as `simp?` finds, are broken. Other text may depend on its columns."""
    if len(line) <= _WIDTH or not re.fullmatch(r"\w+ only \[[^;\"]*", line) or " by " in line:
        return [line]
    return textwrap.wrap(
        line, _WIDTH - 8, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
    )
