"""The miniF2F statements that core Lean can state: python benchmarks/minif2f_core.py CHECKOUT OUT_DIR

CHECKOUT is a copy of yangky11/miniF2F-lean4. A statement is kept if it elaborates under `HEADER`.
"""

import argparse
import json
import re
from pathlib import Path

from prover3d.core import Prover, Settings

HEADER = 'set_option autoImplicit false\nnotation "ℕ" => Nat\nnotation "ℤ" => Int\nnotation "ℚ" => Rat\n\n'
STATEMENT = re.compile(r"^(theorem\s+(\S+).*):=\s*(?:by\s+)?sorry\s*\Z", re.MULTILINE | re.DOTALL)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("out", type=Path)
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    with Prover(Settings(filter="topk")) as prover:
        for split in ("valid", "test"):
            files = sorted((options.checkout / "MiniF2F" / split.title()).glob("*.lean"))
            if not files:
                parser.error(f"{options.checkout} has no MiniF2F/{split.title()}/*.lean")
            lines = []
            for path in files:
                if not (found := STATEMENT.search(path.read_text(encoding="utf-8"))):
                    parser.error(f"{path} does not end in a theorem with `sorry`")
                statement = f"{found[1]}:= by"
                if not any(prover.open(options.out / "Row.lean", f"{HEADER}{statement} sorry\n").errors()):
                    row = {"name": found[2], "split": split, "header": HEADER, "formal_statement": statement}
                    lines.append(json.dumps(row, ensure_ascii=False) + "\n")
            (options.out / f"{split}.jsonl").write_text("".join(lines), encoding="utf-8")
            print(f"{split}: {len(lines)} of {len(files)}")


if __name__ == "__main__":
    main()
