"""Lines of styled text. All that the explorer shows is made of these, and none is ever read as markup."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from rich.cells import cell_len, chop_cells, set_cell_size

from prover3d.app.text import visible

if TYPE_CHECKING:
    from pygments.lexer import Lexer

Span = tuple[str, str]
"""Text, and its roles (see `themes.roles`)."""
Line = list[Span]

_TOKEN_ROLES = {
    "Keyword": "keyword",
    "Operator": "symbol",
    "Literal": "literal",
    "Comment": "muted",
}
_LONGEST_HIGHLIGHTED = 2000


def flat(text: str) -> str:
    """Text as it can stand in one row of a terminal."""
    return text if text.isprintable() else visible(text).replace("\n", "⏎").replace("\t", "    ")


def width(line: Iterable[Span]) -> int:
    return sum(cell_len(flat(text)) for text, _ in line)


def styled(line: Iterable[Span], role: str) -> Line:
    return [(text, f"{own} {role}") for text, own in line]


def joined(parts: Iterable[Line], between: Span = (" │ ", "line")) -> Line:
    return [span for part in parts if part for span in (between, *part)][1:]


def fit(line: Iterable[Span], room: int) -> Line:
    """Exactly `room` cells: padded, or cut with an ellipsis."""
    spans = [(flat(text), role) for text, role in line]
    spare = room - width(spans)
    if spare >= 0:
        return [*spans, (" " * spare, "")]
    kept: Line = []
    left = room - 1
    for text, role in spans:
        if cell_len(text) > left:
            return [*kept, (set_cell_size(text, left), role), ("…", "muted")] if room > 0 else []
        kept.append((text, role))
        left -= cell_len(text)
    return kept


def spread(left: Line, right: Line, room: int) -> Line:
    """One part at each edge. The left one gives way."""
    return [*fit(left, room - width(right)), *right]


def wrap(line: Line, room: int, hang: int) -> Iterator[Line]:
    """Break at spaces where there are any, and indent the further rows by `hang`."""
    hang = min(hang, room // 2)
    row: Line = []
    used = 0
    for word in _words(line):
        size = width(word)
        if used + size > room and size <= room - hang:
            yield row
            row, used = [(" " * hang, "")], hang
            if word[0][0].isspace():
                continue
        for text, role in word:
            while used + cell_len(text) > room and room - hang >= 2:
                head = chop_cells(text[:room], room - used)[0] if room - used >= 2 else ""
                yield [*row, (head, role)]
                row, used, text = [(" " * hang, "")], hang, text[len(head) :]
            row.append((text, role))
            used += cell_len(text)
    yield row


def _words(line: Line) -> Iterator[Line]:
    """Runs of spaces and runs of all else. A run may cross spans."""
    word: Line = []
    for text, role in line:
        for piece in re.findall(r" +|[^ ]+", flat(text)):
            if word and (word[-1][0][0] == " ") != (piece[0] == " "):
                yield word
                word = []
            word.append((piece, role))
    if word:
        yield word


@lru_cache(maxsize=4096)
def lean(code: str) -> tuple[Span, ...]:
    """Highlighted Lean, character for character."""
    if len(code) > _LONGEST_HIGHLIGHTED:
        return ((code, ""),)
    spans: Line = []
    for _, token, text in _lexer().get_tokens_unprocessed(code):
        role = _TOKEN_ROLES.get(token[0], "") if token else ""
        role = "bad bold" if text == "sorry" else "symbol" if token[:2] == ("Name", "Builtin") else role
        role = "" if text in tuple(".,()[]") else role
        if spans and spans[-1][1] == role:
            text = spans.pop()[0] + text
        spans.append((text, role))
    return tuple(spans)


def tactic(code: str) -> Line:
    """A tactic on one row, with its first word marked: the lexer knows no tactic's name."""
    lead, name, rest = re.findall(r"(?s)\A([ ·]*)((?!sorry)[a-z_][\w?!']*|)(.*)", code)[0]
    return [(lead, "symbol"), (name, "keyword"), *lean(rest)]


@cache
def _lexer() -> "Lexer":
    from pygments.lexers import get_lexer_by_name

    return get_lexer_by_name("lean4")
