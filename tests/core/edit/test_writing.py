"""Only the holes' bytes change, and only after Lean has checked the whole new file."""

import pytest

from prover3d.core.edit.writing import write_proofs
from prover3d.core.errors import LoadError, Prover3DError
from prover3d.core.lean import source
from prover3d.core.lean.batches import MAX_TACTIC_CHARS
from prover3d.core.search.events import Ran

EASY = "theorem easy (n : Nat) : n ≤ n + 1 := by\n  sorry\n"
PAIR = "theorem pair (n : Nat) : n = n ∧ n < n + 1 := by\n  sorry\n"
STEPS = ["refine ⟨?_, ?_⟩", "rfl", "exact Nat.lt_succ_self n"]
SCRIPT = "refine ⟨?_, ?_⟩\n  · rfl\n  · exact Nat.lt_succ_self n"


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.removesuffix("\n"),
        lambda text: text.replace("\n", "\r\n").removesuffix("\r\n"),
        lambda text: f"\n\n-- \u2028 \x0c 𝔸 sorry  \n{text}\n\n\n",
    ],
)
def test_a_file_keeps_the_way_it_was_saved(listed, lean_file, plain_lean, save):
    file = listed.prover.open(lean_file(save(PAIR)))
    write_proofs(file, listed.proofs(file, STEPS))
    assert file.path.read_bytes() == save(PAIR.replace("sorry", SCRIPT)).encode()
    assert plain_lean(file.path) == []


def test_permissions_and_a_symlink_stay(listed, lean_file, tmp_path):
    real = lean_file(EASY, "dossier d'été/Réel.lean")
    real.chmod(0o640)
    link = tmp_path / "Link.lean"
    link.symlink_to(real)
    file = listed.prover.open(link)
    write_proofs(file, listed.proofs(file, ["omega"]))
    assert link.is_symlink() and real.stat().st_mode & 0o777 == 0o640
    assert real.read_text() == EASY.replace("sorry", "omega")
    assert list(real.parent.iterdir()) == [real]


def test_a_file_that_changed_or_is_read_only_is_left_as_it_is(listed, lean_file):
    file = listed.prover.open(lean_file(EASY))
    proofs = listed.proofs(file, ["omega"])
    file.path.chmod(0o444)
    with pytest.raises(Prover3DError, match="read-only"):
        write_proofs(file, proofs)
    file.path.chmod(0o644)
    file.path.write_text(f"{EASY}-- mine\n")
    with pytest.raises(Prover3DError, match="changed on disk"):
        write_proofs(file, proofs)
    assert file.path.read_text() == f"{EASY}-- mine\n"


def test_old_errors_do_not_block_a_write_but_a_new_one_does(listed, lean_file):
    broken = "theorem wrong : 1 = 2 := by omega\n"
    file = listed.prover.open(lean_file(broken + EASY + broken.replace("wrong", "worse")))
    write_proofs(file, listed.proofs(file, ["omega"]))
    assert "sorry" not in file.path.read_text()

    guard = "/-- info: 'easy' depends on axioms: [sorryAx] -/\n#guard_msgs in #print axioms easy\n"
    file = listed.prover.open(lean_file(EASY + guard))
    with pytest.raises(Prover3DError, match="line 4 would get an error"):
        write_proofs(file, listed.proofs(file, ["omega"]))
    assert file.path.read_text() == EASY + guard


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"\xef\xbb\xbf" + EASY.encode(), "byte-order mark"), (EASY.encode("utf-16"), "not UTF-8")],
)
def test_what_lean_itself_refuses_is_named(listed, tmp_path, data, cause):
    (tmp_path / "Saved.lean").write_bytes(data)
    with pytest.raises(LoadError, match=cause):
        listed.prover.open(tmp_path / "Saved.lean")


def test_a_file_a_goal_or_a_candidate_over_its_limit_is_refused(listed, lean_file, monkeypatch):
    with pytest.raises(LoadError, match="limit of 16 MiB"):
        listed.prover.open(lean_file("-" * (source.MAX_FILE_BYTES + 1)))

    events = []
    assert listed.attempt(EASY, ["skip;" * MAX_TACTIC_CHARS, "omega"], events.append).status == "proved"
    assert [event.status for event in events if isinstance(event, Ran)] == ["refused", "solved"]

    result = listed.attempt(f'theorem long : "{"a" * 200_001}" ≠ "" := by\n  sorry\n', ["decide"])
    assert result.status == "error" and "limit of 200000 characters" in result.reason
