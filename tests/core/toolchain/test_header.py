import json
import subprocess
from pathlib import Path

import msgspec

from prover3d.core.toolchain.find import find_toolchain
from prover3d.core.toolchain.header import read_header

HEADERS = [
    "",
    "import A.B import C\ndef x := 1",
    "/- a /- nested -/ import X -/ -- import Y\r\n\r\nimport /- c -/ A.«b c».D'\r\n",
    "module\nprelude\npublic meta import A\nimport all B\nmeta import Δ.α₁\npublic section",
    "import A\n/-! import B -/\nimport C",
    "import A\n/-- import B -/\ndef importer := 1",
    "theorem important : True := trivial",
]


def test_imports_are_read_as_lean_reads_them(tmp_path):
    files = [tmp_path / f"{number}.lean" for number in range(len(HEADERS))]
    for file, text in zip(files, HEADERS, strict=True):
        file.write_bytes(text.encode())
    lean = find_toolchain(tmp_path).lean
    files += sorted(Path(lean.parent.parent, "src/lean").rglob("*.lean"))[::25]
    answers = json.loads(subprocess.check_output([lean, "--deps-json", *files]))["imports"]
    for file, answer in zip(files, answers, strict=True):
        ours = msgspec.to_builtins(read_header(file.read_bytes().decode()))
        assert ours["isModule"] == answer["result"]["isModule"]
        assert explicit(ours) == explicit(answer["result"]), file


def explicit(header):
    return [entry for entry in header["imports"] if entry["module"] != "Init"]


def test_a_byte_order_mark_or_an_unfinished_header_is_no_obstacle():
    for text in ("\ufeffimport A", "import A\nimport", "import A /- never closed"):
        assert [entry.module for entry in read_header(text).imports] == ["A"]
