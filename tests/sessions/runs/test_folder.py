import json

import pytest
from msgspec.structs import replace

from prover3d.core.claims import claim
from prover3d.core.errors import Prover3DError
from prover3d.core.settings import Settings
from prover3d.sessions.runs import folder as disk
from prover3d.sessions.runs.manifest import Manifest, Selection
from prover3d.sessions.runs.provenance import model_hashes, stored_settings

MANIFEST = Manifest(
    created="then",
    settings=stored_settings(Settings()),
    seeds=(0, 1),
    selection=Selection(("/A.lean",)),
    versions={"prover3d": "1"},
    toolchains=("4.33.0",),
    models={"the model": "aa"},
    sources={"/A.lean": "bb"},
)


def row(problem, theorem="t"):
    return disk.Row(file="/A.lean", line=1, column=0, theorem=theorem, status="failed", problem=problem)


@pytest.fixture
def run(tmp_path):
    disk.prepare(tmp_path, MANIFEST)
    disk.append(tmp_path, row(0, "a"), b"record")
    disk.append(tmp_path, row(1, "αβγ"), None)
    return tmp_path


def test_results_cut_at_any_byte_lose_only_the_torn_line(run):
    whole = (run / disk.RESULTS).read_bytes()
    for size in range(whole.index(b"\n") - 2, len(whole) + 1, 1):
        (run / disk.RESULTS).write_bytes(whole[:size])
        kept = list(range(whole[: size + 1].count(b"\n")))
        assert [one.problem for one in disk.read_results(run)] == kept
        if size % 20 == 0 or size > len(whole) - 3:
            disk.prepare(run, MANIFEST)
            disk.append(run, row(7), None)
            assert [one.problem for one in disk.read_results(run)] == [*kept, 7]


def test_damage_in_the_middle_is_named_and_not_skipped(run):
    (run / disk.RESULTS).write_bytes(b"{}\n" + (run / disk.RESULTS).read_bytes())
    with pytest.raises(Prover3DError, match=r"results\.jsonl:1 is damaged"):
        disk.read_results(run)


def test_a_record_stays_in_its_folder_whatever_the_theorem_is_called(run):
    stored = disk.append(run, row(2, "«../../" + "x" * 400 + "/..»"), b"record")
    assert (run / stored.record).resolve().parent == (run / "records").resolve()
    assert disk.read_results(run)[-1] == stored


def test_a_folder_in_use_is_refused_until_it_is_let_go(tmp_path):
    with claim(tmp_path), pytest.raises(Prover3DError, match="Another run"), claim(tmp_path):
        pass
    with claim(tmp_path):
        pass


def test_a_manifest_opens_with_unknown_settings_but_not_from_a_newer_format(run):
    stored = json.loads((run / disk.MANIFEST).read_text())
    stored["settings"]["retired"] = 1
    (run / disk.MANIFEST).write_text(json.dumps(stored))
    assert disk.read_manifest(run).conflict(MANIFEST) is None
    (run / disk.MANIFEST).write_text(json.dumps({"version": 99}))
    with pytest.raises(Prover3DError, match="newer prover3d"):
        disk.read_manifest(run)


def test_another_programs_manifest_is_never_replaced(tmp_path):
    (tmp_path / disk.MANIFEST).write_text('{"name": "web app"}')
    with pytest.raises(Prover3DError, match="manifest"):
        disk.begun(tmp_path)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"settings": stored_settings(Settings(k=16))}, "k = 4, not 16"),
        ({"settings": stored_settings(Settings(workers=2))}, "workers = 1, not 2"),
        ({"selection": Selection(("/A.lean",), sample=3)}, "sample"),
        ({"seeds": (0,)}, "seeds"),
        ({"versions": {"prover3d": "2"}}, "prover3d 1"),
        ({"toolchains": ("4.34.0",)}, "Lean 4.33.0"),
        ({"models": {"the model": "cc"}}, "the model has changed"),
        ({"sources": {"/A.lean": "bb", "/B.lean": "dd"}}, "B.lean has changed"),
    ],
)
def test_a_run_is_continued_only_as_it_began(change, named):
    assert named in MANIFEST.conflict(replace(MANIFEST, **change))
    assert MANIFEST.conflict(replace(MANIFEST, seeds=(0, 1, 2), created="now")) is None


def test_a_run_from_before_workers_were_a_setting_goes_on_with_one(run):
    stored = json.loads((run / disk.MANIFEST).read_text())
    del stored["settings"]["workers"]
    (run / disk.MANIFEST).write_text(json.dumps(stored))
    assert disk.read_manifest(run) == MANIFEST


def test_a_key_in_a_servers_address_is_not_stored():
    settings = Settings(generator=("server:http://me:s3cret@127.0.0.1:1/v1?key=s3cret",))
    assert stored_settings(settings)["generator"] == ["server:http://127.0.0.1:1/v1"]


def test_a_models_hash_follows_its_files(tmp_path):
    settings = Settings(model=str(tmp_path))
    (tmp_path / "model.safetensors").write_bytes(b"one")
    before = model_hashes(settings)
    (tmp_path / "model.safetensors").write_bytes(b"two")
    assert before["the transition model"] != model_hashes(settings)["the transition model"]
