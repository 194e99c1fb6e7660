"""Which proof is taken from a module that has several lemmas of one name."""

import os
import subprocess

from prover3d.core import Prover, Settings
from prover3d.core.library.imported import imported_steps
from prover3d.core.library.lemmas import Library
from prover3d.core.library.scope import Scope

HEADER = "prelude\nimport Init.Core\n"
MODULE = """
namespace A
section Inner.Most
theorem same_self : 1 = 1 := by exact Eq.refl 1
end Inner.Most
/-
end A
theorem same_self : 0 = 0 := by exact Eq.refl 0
-/
namespace B.C -- nested
noncomputable section
mutual
theorem same_self : 2 = 2 := by exact Eq.refl 2
end
end
theorem _root_.D.same_self : 3 = 3 := by exact Eq.refl 3
end C
protected theorem same_self.{u} (_ : Sort u) : 4 = 4 := by exact Eq.refl 4
end B
end A
theorem B.same_self : 5 = 5 := by exact Eq.refl 5
"""


def test_each_lemma_lends_its_own_proof(listed, lean_file, tmp_path, monkeypatch):
    lean, module = listed.open("").toolchain.lean, lean_file(HEADER + MODULE, "Lender.lean")
    subprocess.run([lean, "-o", "Lender.olean", module.name], cwd=tmp_path, check=True)
    for name in ("LEAN_PATH", "LEAN_SRC_PATH"):
        monkeypatch.setenv(name, os.fspath(tmp_path))
    with Prover(Settings(filter="topk")) as prover:
        file = prover.open(lean_file("prelude\nimport Lender\ntheorem same_self : 6 = 6 := by\n  sorry\n"))
        with file.enter(file.holes()[0]) as runner:
            library = Library(print, None)
            library.prepare(environment := runner.environment)
            # Other imported lemmas have like names, and would take places among the few that lend.
            monkeypatch.setattr(library, "akin", lambda _: library.namesakes("same_self"))
            scope = Scope(environment, runner.hole.theorem, library)
            steps = imported_steps(environment, runner.hole.theorem, runner.roots[0], library, scope)
    owners = ["A", "A.B.C", "D", "A.B", "B"]
    assert {(step.origin, step.text) for step in steps} == {
        (f"from the proof of {owner}.same_self", f"exact Eq.refl {number}")
        for number, owner in enumerate(owners, 1)
    }
