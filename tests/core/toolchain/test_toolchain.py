import json
import os
import shutil
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from prover3d.core.errors import LoadError, Prover3DError
from prover3d.core.lean.document import Lean
from prover3d.core.settings import Settings
from prover3d.core.toolchain import find as module
from prover3d.core.toolchain.find import FileSetup, file_setup, find_toolchain
from prover3d.core.toolchain.lake import Lake

LAKEFILE = """name = "demo"
leanOptions = {autoImplicit = false}
[[lean_lib]]
name = "Demo"
leanOptions = {maxRecDepth = 700}
[[lean_lib]]
name = "Extra"
roots = ["Demo.Special"]
leanOptions = {maxRecDepth = 900}
"""
SOURCES = {"lakefile.toml": LAKEFILE, "Demo/Base.lean": "def one := 1", "Demo/Use.lean": "import Demo.Base"}


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text.encode())
    return root


def contents(root):
    return {file: file.read_bytes() for file in root.rglob("*") if file.is_file()}


def setup_of(file, text=None, answers=None):
    return file_setup(find_toolchain(file), file, file.read_text() if text is None else text, answers)


def script(path, body):
    write(path.parent, {path.name: f"#!/bin/sh\n{body}\n"})
    path.chmod(0o755)


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    return find_toolchain(tmp_path_factory.mktemp("nowhere"))


@pytest.fixture(scope="module")
def built(tmp_path_factory, real):
    root = write(tmp_path_factory.mktemp("built") / "mon projet é", SOURCES)
    write(root, {"lean-toolchain": f"\ufeffleanprover/lean4:v{real.version}\r\n"})
    lake = [real.lean.with_name("lake"), "build", "--keep-toolchain", "Demo.Base"]
    subprocess.run(lake, cwd=root, env=real.env, check=True, capture_output=True)
    return root


@pytest.fixture
def bare(tmp_path, monkeypatch, real):
    """A machine with no Lean and no elan. Returns the one folder on its PATH."""
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("ELAN_HOME", str(tmp_path / "elan"))
    monkeypatch.setenv("PROVER3D_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(module, "install_lean", lambda notify: notify("installing") or real.lean)
    return tmp_path / "bin"


def test_a_file_outside_any_project_gets_defaults(tmp_path):
    assert find_toolchain(tmp_path / "New.lean").root is None
    assert setup_of(tmp_path / "New.lean", "import Std") == FileSetup()


@pytest.mark.parametrize(
    ("path", "name"), [("Init/Data/Nat/Gcd", "Init.Data.Nat.Gcd"), ("lake/Lake", "Lake")]
)
def test_leans_own_files_get_their_module_names_and_their_own_lean(real, bare, path, name):
    file = real.lean.parent.parent / "src/lean" / f"{path}.lean"
    assert file_setup(find_toolchain(file, install=False), file, "").module == name


def test_lean_finds_the_projects_modules_in_the_environment(built):
    toolchain = find_toolchain(built / "Demo/Use.lean")
    assert toolchain.root == built
    assert toolchain is find_toolchain(built)
    subprocess.run([toolchain.lean, built / "Demo/Use.lean"], env=toolchain.env, check=True)


def test_files_get_their_librarys_options_and_alike_ones_share_a_question(built, monkeypatch):
    asked, ask = [], Lake.setup
    monkeypatch.setattr(Lake, "setup", lambda *arguments: asked.append(1) or ask(*arguments))
    write(built, dict.fromkeys(["Demo/Un deux.lean", "Demo/Special.lean"], "import Demo.Base"))
    answers = {}
    assert [
        setup_of(built / f"Demo/{name}.lean", answers=answers) for name in ("Use", "Un deux", "Special")
    ] == [
        FileSetup(f"Demo.{name}", "demo", {"autoImplicit": False, "maxRecDepth": depth})
        for name, depth in [("Use", 700), ("«Un deux»", 700), ("Special", 900)]
    ]
    assert len(asked) == 2


def test_a_file_in_no_library_or_not_on_disk_gets_the_packages_options(built):
    write(built, {"Scratch.lean": ""})
    before = contents(built)
    for name in ("Scratch.lean", "nowhere/Absent.lean"):
        assert setup_of(built / name, "import Demo.Base").options == {"autoImplicit": False}
    assert contents(built) == before


def test_a_lakefile_in_lean_is_read_too(tmp_path):
    lakefile = "import Lake\nopen Lake DSL\npackage p\nlean_lib P where leanOptions := #[⟨`pp.all, true⟩]"
    write(tmp_path, {"lakefile.lean": lakefile, "P.lean": ""})
    assert setup_of(tmp_path / "P.lean") == FileSetup("P", "p", {"pp.all": True})


def test_a_project_that_was_never_built_is_left_untouched(tmp_path):
    before = contents(write(tmp_path, SOURCES))
    assert setup_of(tmp_path / "Demo/Base.lean").options["maxRecDepth"] == 700
    with pytest.raises(LoadError, match=r"not built.*`lake build Demo.Base`"):
        setup_of(tmp_path / "Demo/Use.lean")
    assert contents(tmp_path) == before


def test_a_stale_import_is_reported_and_not_rebuilt(built, tmp_path):
    root = write(shutil.copytree(built, tmp_path / "copy"), {"Demo/Base.lean": "def one := 2"})
    before = contents(root)
    with pytest.raises(LoadError, match=r"out of date.*`lake build Demo.Base`"):
        setup_of(root / "Demo/Use.lean")
    assert contents(root).items() >= before.items()


def test_an_import_with_no_source_is_named(built):
    with pytest.raises(LoadError, match=r"Demo\.Typo has no source file"):
        setup_of(built / "Demo/Use.lean", "import Demo.Typo")


def test_a_broken_lakefile_is_reported_in_lakes_words(tmp_path):
    with pytest.raises(LoadError, match=r"(?s)Lake cannot load.*lakefile.toml"):
        find_toolchain(write(tmp_path, {"lakefile.toml": "name = "}))


def test_dependencies_are_never_fetched_or_moved_to_another_revision(tmp_path, real):
    def git(folder, *arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false"]
        subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True)

    def refused(complaint):
        before = contents(root)
        with pytest.raises(LoadError, match=complaint):
            setup_of(root / "Use.lean", "")
        assert contents(root) == before

    origin = write(
        tmp_path / "origin", {"lakefile.toml": 'name = "mathlib"\n[[lean_lib]]\nname = "M"', "M.lean": ""}
    )
    for command in (["init"], ["add", "."], ["commit", "-m", "First"]):
        git(origin, *command)
    require = f'name = "user"\n[[require]]\nname = "mathlib"\nrev = "HEAD"\ngit = {json.dumps(str(origin))}'
    root = write(tmp_path / "user", {"lakefile.toml": require})
    refused(r"not fetched.*`lake build`")

    subprocess.run([real.lean.with_name("lake"), "update"], cwd=root, env=real.env, check=True)
    fetched = root / ".lake/packages/mathlib"
    assert find_toolchain(fetched / "M.lean").root == root
    assert setup_of(fetched / "M.lean").module == "M"
    with (root / "lakefile.toml").open("a") as lakefile:
        lakefile.write('\n[[lean_lib]]\nname = "Own"\n')
    (root / "Own.lean").touch()
    for name, remedy in [("Own", "Run `lake build Own`"), ("M", "Run `lake exe cache get`, then")]:
        with pytest.raises(LoadError, match=remedy):
            setup_of(root / "Use.lean", f"import {name}")
    git(fetched, "commit", "--allow-empty", "-m", "Second")
    refused("not at the revision")
    shutil.rmtree(fetched)
    refused(r"not fetched.*`lake exe cache get`")


def test_with_no_lean_one_is_installed_unless_that_is_forbidden(bare, real, tmp_path):
    with pytest.raises(Prover3DError, match="not installed"):
        find_toolchain(tmp_path, install=False)
    said = []
    assert find_toolchain(tmp_path, notify=said.append).lean == real.lean
    assert said == ["installing"]


@pytest.mark.parametrize("on_path", [True, False])
def test_a_pin_is_never_met_by_another_version_unless_lean_is_named(bare, real, tmp_path, on_path):
    if on_path:
        os.environ["PATH"] = str(real.lean.parent)  # `bare` restores it
    write(tmp_path, {"lean-toolchain": "leanprover/lean4:v4.9.0\n"})
    with pytest.raises(LoadError, match=r"asks for leanprover/lean4:v4.9.0.*Install elan"):
        find_toolchain(tmp_path)
    assert find_toolchain(tmp_path, lean=str(real.lean)).lean == real.lean


def test_elan_is_asked_for_the_pinned_toolchain(bare, real, tmp_path):
    """The script stands for an elan that has yet to install it."""
    write(tmp_path, {"lean-toolchain": "my-fork"})
    script(bare / "lean", "exit 1")
    script(bare / "elan", f'[ "$1 $2 $3 $4" = "run --install my-fork lean" ] && exec "{real.lean}" "$5"')
    with pytest.raises(LoadError, match="elan toolchain install my-fork"):
        find_toolchain(tmp_path, install=False)
    said = []
    assert find_toolchain(tmp_path, notify=said.append).lean == real.lean
    assert said == ["Installing my-fork with elan..."]


def test_a_proxy_on_the_path_is_seen_through(bare, real, tmp_path):
    script(bare / "lean", f'exec "{real.lean}" "$@"')
    found = find_toolchain(tmp_path, install=False)
    assert (found.lean, found.githash) == (real.lean, real.githash)


@pytest.mark.parametrize("lean", ["/no/such/lean", "/bin/echo", str(Path(__file__).parent)])
def test_a_named_lean_that_is_none_is_refused(tmp_path, lean):
    with pytest.raises(Prover3DError, match="--lean"):
        find_toolchain(tmp_path, lean=lean)


def test_lakes_last_answer_gives_way_to_its_new_one(tmp_path):
    lakefile = 'name = "p"\nleanOptions = {{autoImplicit = {}}}\n[[lean_lib]]\nname = "P"\n'
    for allowed, errors in [("true", False), ("false", True), ("true", False)]:
        write(
            tmp_path,
            {"lakefile.toml": lakefile.format(allowed), "P.lean": "example : n = n := rfl"},
        )
        with closing(Lean(Settings())) as lean:
            assert any(lean.open(tmp_path / "P.lean").errors()) == errors
