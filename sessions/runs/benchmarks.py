"""Reading benchmark files: miniF2F as JSON Lines, in both styles, and LeanDojo Benchmark 4."""

import codecs
import re
from pathlib import Path

import msgspec
from msgspec import Struct

from prover3d.core.errors import Prover3DError
from prover3d.sessions.runs.manifest import Problem
from prover3d.sessions.runs.provenance import text_sha256


class _Name(Struct):
    name: str | int | None = None
    problem_id: str | int | None = None
    split: str | None = None


class _Statement(Struct):
    header: str | None = None
    formal_statement: str | None = None
    lean4_code: str | None = None


class Entry(Struct, frozen=True):
    """A theorem of a LeanDojo benchmark."""

    url: str
    commit: str
    file_path: str
    full_name: str
    start: tuple[int, int]


_NOT_CODE = re.compile(r"""'\\?"'|"(?:\\.|[^"\\])*"|(--[^\n]*|/-(?:/-.*?-/|(?!/-).)*?-/)""", re.DOTALL)
_CLOSING = re.compile(r"(?:\s+end(?:[ \t]+\S+)?)*\s*\Z")


def read_rows(file: Path, split: str | None) -> list[Problem]:
    """One problem for each line that is not blank. A line that makes no sense is a problem with an error."""
    problems, splits = [], set()
    for number, line in enumerate(_bytes(file).split(b"\n"), 1):
        if not line.strip():
            continue
        name = None
        try:
            names = msgspec.json.decode(line, type=_Name)
            splits.add(names.split)
            if split is not None and names.split != split:
                continue
            name = next((str(name) for name in (names.name, names.problem_id) if name is not None), None)
            header, statement = _lean_text(msgspec.json.decode(line, type=_Statement))
            text, size = header + statement, len(header.encode())
            problems.append(Problem(str(file), number, name, text_sha256(text), text=text, header_bytes=size))
        except ValueError as error:
            digest = text_sha256(line.strip().decode(errors="replace"))
            problems.append(Problem(str(file), number, name, digest, error=f"Bad row: {error}"))
    if split is not None and split not in splits:
        known = ", ".join(sorted(filter(None, splits))) or "none"
        raise Prover3DError(f"No row of {file} is in the split {split}. Its splits: {known}.")
    return problems


def _lean_text(row: _Statement) -> tuple[str, str]:
    """The header and the statement."""
    # With no header, `lean4_code` is the field that is sure to hold the imports.
    statement = (
        row.formal_statement or row.lean4_code if row.header else row.lean4_code or row.formal_statement
    )
    if not statement:
        raise ValueError("it has neither `formal_statement` nor `lean4_code`")
    header = row.header or ""
    if header and not header.endswith("\n"):
        header += "\n"
    return header.replace("\r\n", "\n"), f"{_with_hole(statement.rstrip())}\n".replace("\r\n", "\n")


def _with_hole(statement: str) -> str:
    """The hole goes before any comments and `end`s that close the statement."""
    code = _NOT_CODE.sub(lambda found: (" " if found[1] else "_") * len(found[0]), statement)
    code = _CLOSING.sub("", code, count=1)
    if code.endswith(":="):
        hole = " by sorry"
    elif re.search(r"\bby\Z", code):
        hole = " sorry"
    elif re.search(r"\b(sorry|admit)\b", code):
        hole = ""
    elif ":=" not in code:
        hole = " := by sorry"
    else:
        raise ValueError("its statement must end in `:=` or `by`, or have a `sorry`")
    return statement[: len(code)] + hole + statement[len(code) :]


def read_entries(file: Path) -> list[Entry | Problem]:
    """Each element of the array, or for one that makes no sense a problem with an error."""
    data = _bytes(file)
    try:
        elements = msgspec.json.decode(data, type=list[msgspec.Raw])
    except ValueError as error:
        raise Prover3DError(
            f"{file} is not a LeanDojo benchmark, which is one JSON array: {error}. "
            "A file with one object on each line must be named .jsonl."
        ) from None
    entries: list[Entry | Problem] = []
    offset, line = 0, 1
    for number, element in enumerate(elements, 1):
        start = data.index(element, offset)
        line += data.count(b"\n", offset, start)
        offset = start + len(element)
        try:
            entries.append(msgspec.json.decode(element, type=Entry))
        except ValueError as error:
            digest = text_sha256(bytes(element).decode(errors="replace"))
            entries.append(Problem(str(file), line, None, digest, error=f"Bad entry {number}: {error}"))
        line += data.count(b"\n", start, offset)
    return entries


def _bytes(file: Path) -> bytes:
    """Not text, so that one row in another encoding spoils only itself."""
    return file.read_bytes().removeprefix(codecs.BOM_UTF8)
