"""Installing Lean, with the download itself replaced."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from prover3d.core.errors import Prover3DError
from prover3d.core.toolchain import install
from prover3d.core.toolchain.install import install_lean, installed_lean

RECORD = "conda-meta/lean4-4.33.0-0.json"


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PROVER3D_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def download(monkeypatch):
    """Set the download to end with `then()`. Returns the list of downloads made."""

    def replace(then=lambda: None):
        made = []

        def fake(prefix, downloads, notify):
            made.append(prefix)
            (prefix / "bin").mkdir(parents=True)  # fails on the remains of an earlier one
            (prefix / "bin" / "lean").touch(0o755)
            (prefix / "lib").mkdir()
            (prefix / "lib" / "Init.olean").write_text("olean")
            paths = [
                {"_path": "bin/lean", "size_in_bytes": 0},
                {"_path": "lib/Init.olean", "size_in_bytes": 5},
            ]
            (prefix / "conda-meta").mkdir()
            (prefix / RECORD).write_text(json.dumps({"name": "lean4", "paths_data": {"paths": paths}}))
            then()

        monkeypatch.setattr(install, "_download", fake)
        return made

    return replace


def test_the_user_is_told_before_the_download_and_only_once(download):
    said, said_by_then = [], []
    made = download(lambda: said_by_then.extend(said))
    assert install_lean(said.append) == installed_lean()
    assert "Installing Lean 4.33.0" in said_by_then[0]
    install_lean(pytest.fail)
    assert len(made) == 1


def test_first_runs_at_once_share_one_installation(download):
    made, said = download(lambda: time.sleep(0.3)), []
    with ThreadPoolExecutor() as threads:
        assert set(threads.map(install_lean, [said.append] * 3)) == {installed_lean()}
    assert len(made) == 1
    assert any("Waiting" in message for message in said)


@pytest.mark.parametrize(
    ("fault", "seen"), [(KeyboardInterrupt, KeyboardInterrupt), (OSError, Prover3DError)]
)
def test_an_interrupted_installation_does_not_count_and_is_redone(download, fault, seen):
    def interrupt():
        raise fault

    download(interrupt)
    with pytest.raises(seen):
        install_lean(print)
    assert installed_lean() is None
    download()
    assert install_lean(print) == installed_lean()


def test_a_moved_cache_is_installed_again(download, cache, monkeypatch):
    made = download()
    install_lean(print)
    monkeypatch.setenv("PROVER3D_CACHE", str(cache.rename(cache.with_name("moved"))))
    assert install_lean(print) == installed_lean()
    assert len(made) == 2


@pytest.mark.parametrize("name", ["lib/Init.olean", RECORD])
@pytest.mark.parametrize("damage", [lambda file: file.unlink(), lambda file: file.write_text("{")])
def test_a_damaged_installation_is_made_again(download, name, damage):
    made, said = download(), []
    damage(install_lean(print).parents[1] / name)
    assert installed_lean() is None
    assert install_lean(said.append) == installed_lean()
    assert len(made) == 2 and "damaged" in said[0]


def test_a_cache_that_cannot_be_written_names_the_remedy(cache):
    cache.touch()
    with pytest.raises(Prover3DError, match="PROVER3D_CACHE"):
        install_lean(print)
