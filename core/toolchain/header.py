"""Reading the imports at the top of a Lean file, for Lake. Lean itself reports a malformed header."""

import re
from collections.abc import Iterator

from msgspec import Struct

NAME_PART = r"«[^»]*»|[^\W\d][\w'!?]*"
_NAME = re.compile(rf"(?:{NAME_PART})(?:\.(?:{NAME_PART}))*")
_BLANK = re.compile(r"(?:[\s\ufeff]+|--[^\n]*)*")
_COMMENT_START = re.compile(r"/-(?![-!])")  # a doc comment is a command, and ends the header
_COMMENT_MARK = re.compile(r"/-|-/")


class Import(Struct, frozen=True, rename="camel"):
    module: str
    import_all: bool
    is_exported: bool
    is_meta: bool


class Header(Struct, frozen=True, rename="camel"):
    """As JSON, this is Lean's `ModuleHeader`."""

    imports: tuple[Import, ...]
    is_module: bool


def read_header(text: str) -> Header:
    words = _words(text)
    word = next(words, None)

    def take(keyword: str) -> bool:
        nonlocal word
        if found := word == keyword:
            word = next(words, None)
        return found

    is_module = take("module")
    take("prelude")
    imports: list[Import] = []
    while True:
        public, meta, more, everything = take("public"), take("meta"), take("import"), take("all")
        if not more or word is None:
            return Header(tuple(imports), is_module)
        imports.append(Import(word, everything, public or not is_module, meta))
        word = next(words, None)


def _words(text: str) -> Iterator[str]:
    """The names and keywords that the text starts with."""
    at = 0
    while blank := _BLANK.match(text, at):
        at = blank.end()
        if _COMMENT_START.match(text, at):
            at = _comment_end(text, at)
        elif name := _NAME.match(text, at):
            at = name.end()
            yield name[0]
        else:
            return


def _comment_end(text: str, start: int) -> int:
    depth = 0
    for mark in _COMMENT_MARK.finditer(text, start):
        depth += 1 if mark[0] == "/-" else -1
        if depth == 0:
            return mark.end()
    return len(text)
