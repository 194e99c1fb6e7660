"""Fitting a script into the text around its hole."""

import re
import textwrap
from collections.abc import Sequence

_WIDTH = 100
_DEEPEST_ALIGNMENT = 24
_OPENS_BLOCK = re.compile(r"(?:\bby|=>|\bdecreasing_by|\ball_goals)\s*$")
_TAKES_ONE_TACTIC = re.compile(r"(?:<;>|\|)\s*$")
_TAKES_ANY_TERM = re.compile(r"(?::=|=>|↦|[,⟨(]|<\||\bfrom|\bexact)\s*$")
_ENDS_ANY_TERM = re.compile(r"\s*(?:[,⟩)}\]]|--|$)")
_NEEDS_ITS_LINE = re.compile(r"^\s|^[·|]|\b(?:by|with|first|try|all_goals|any_goals|repeat)\b|=>|--")


def layouts(scripts: Sequence[str], before: str, after: str, *, term: bool, siblings: bool) -> list[str]:
    """Texts for the hole, the most natural first. Lean's check decides which one stands.

    `before` runs from the start of the command to the hole, and `after` from the hole to the end of its line.
    """
    script = _one_for_all(scripts)
    lines = script.split("\n")
    own_line = before.rpartition("\n")[2]
    column = len(own_line)
    alone = not after.strip() or after.lstrip().startswith("--")
    joined = (
        None if any(map(_NEEDS_ITS_LINE.search, lines[:-1])) or lines[-1][:1] in " ·|" else "; ".join(lines)
    )
    fits = joined is not None and (len(lines) == 1 or column + len(joined) + len(after) + 5 <= _WIDTH)

    def place(opening: str, closing: str = "") -> str:
        """The script after `opening`, on one line if the hole is within one, else with its lines aligned."""
        body = joined if joined and fits and not alone else script
        return opening + body.replace("\n", "\n" + " " * (column + len(opening))) + closing

    below = "\n" + textwrap.indent(script, " " * _block_indent(before))
    if term:
        if not (_TAKES_ANY_TERM.search(before) and _ENDS_ANY_TERM.match(after)):
            return [place("(by ", ")")]
        return ["by" + below if alone and len(lines) > 1 else place("by "), place("(by ", ")")]
    operand = _TAKES_ONE_TACTIC.search(before)
    if siblings and alone and not own_line.strip() and not operand:
        return [place("· "), place("(", ")")]
    if len(lines) == 1 and ";" not in script:
        return [script, place("(", ")")]
    if operand:
        return [f"({joined})" if fits else place("(", ")")]
    if alone and _OPENS_BLOCK.search(own_line) and column > _DEEPEST_ALIGNMENT:
        return [joined if joined and fits and len(lines) <= 2 else below, place("(", ")")]
    return [place(""), place("(", ")")]


def _one_for_all(scripts: Sequence[str]) -> str:
    distinct = list(dict.fromkeys(scripts))
    if len(distinct) == 1:
        return distinct[0]
    return "solve\n" + "\n".join("| " + script.replace("\n", "\n  ") for script in distinct)


def _block_indent(before: str) -> int:
    """Where a block starts that opens at the end of `before`."""
    if len(re.findall(r":=|=>|\bwhere\b", before)) == 1 and re.search(r":=\s*(by\s*)?$", before):
        line = next((line for line in before.split("\n") if line.strip()), "")  # the body of the declaration
    else:
        line = before.rpartition("\n")[2]
    return len(line) - len(line.lstrip(" ·")) + 2
