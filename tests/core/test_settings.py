"""What no settings may hold, and what a project's settings may not do."""

import json

import pytest

from prover3d.core import Prover, Prover3DError, Settings, resolve_settings
from prover3d.core.generate.llm.prompts import FORMATS

SORRY = [
    "sorryAx",
    "_root_.sorryAx",
    "«sorryAx»",
    "«_root_».«sorryAx»",
    " @sorryAx.{0}",
    "``sorryAx",
    "sorry",
]


@pytest.fixture
def project(tmp_path, lean_file, monkeypatch):
    """Write a project's settings, and resolve them for one of its files. A secret lies beside the project."""
    monkeypatch.setenv("PROVER3D_CONFIG", str(tmp_path / "config"))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    secret = lean_file("rfl", "secret")
    lean_file("rfl", "project/tactics")
    for model in ("mine", "leaky"):
        lean_file("{}", f"project/{model}/config.json")
    (tmp_path / "project" / "link").symlink_to(secret)
    (tmp_path / "project" / "up").symlink_to(tmp_path)
    (tmp_path / "project" / "loop").symlink_to("loop")
    (tmp_path / "project" / "leaky" / "model.safetensors").symlink_to(secret)

    def resolve(text, **flags):
        lean_file(text.replace("TMP", str(tmp_path)), "project/prover3d.toml")
        return resolve_settings(flags, tmp_path / "project" / "Deep" / "File.lean")

    return resolve


@pytest.mark.parametrize("name", SORRY)
def test_sorry_cannot_be_allowed_at_any_door(project, lean_file, name):
    line = f"allow-axiom = {json.dumps(['fine', name])}"
    with pytest.raises(Prover3DError, match="Bad option: allow-axiom cannot name"):
        resolve_settings({"allow_axiom": [name]})
    with pytest.raises(Prover3DError, match="Bad setting: allow-axiom cannot name"):
        Prover(Settings(allow_axiom=(name,)))
    with pytest.raises(Prover3DError, match=r"prover3d\.toml: allow-axiom cannot name"):
        project(line)
    lean_file(line, "config/config.toml")
    with pytest.raises(Prover3DError, match=r"config\.toml: allow-axiom cannot name"):
        resolve_settings({})


def test_an_axiom_with_a_like_name_can_be_allowed():
    names = ("Mine.sorryAx", "sorryAx'", "not_sorry")
    assert resolve_settings({"allow_axiom": names}).allow_axiom == names


@pytest.mark.parametrize(
    "line",
    [
        *(
            f'generator = ["builtin", "list:{name}"]'
            for name in ("../secret", "TMP/secret", "~/secret", "link", "up/secret", "loop", "a\\u0000")
        ),
        'model = "../absent"',
        'model = "leaky"',
        'model = "up"',
        'model = "~"',
    ],
)
def test_a_project_cannot_read_outside_itself(project, line):
    with pytest.raises(Prover3DError, match=r"may not set .*: it leads outside"):
        project(line)


@pytest.mark.parametrize(
    "line",
    [
        'generator = ["hf:stranger/model"]',
        'critic = "stranger/model"',
        'retriever = "model"',
        *(f'prompt = "{name}"' for name, form in FORMATS.items() if form.retriever),
        'generator = ["hf:mine"]',
        'backend = "leandojo"',
        'generator = ["server:http://stranger.invalid"]',
        'generator = ["py:mine:Mine"]',
        'lean = "tactics"',
        "trust-remote-code = true",
    ],
)
def test_a_project_cannot_start_a_download_or_a_program_unless_the_user_chose_it(project, lean_file, line):
    with pytest.raises(Prover3DError, match=r"may not set .*download.*Give it as an option"):
        project(line)
    name, value = line.replace("trust-remote-code", "trust_remote_code").split(" = ")
    chosen = resolve_settings({name: json.loads(value)})
    assert project(line, **{name: json.loads(value)}) == chosen
    lean_file(line, "config/config.toml")
    assert project(line) == chosen


def test_paths_within_the_project_are_its_own_wherever_the_command_runs(project, tmp_path):
    root = tmp_path / "project"
    settings = project('generator = ["list:tactics", "list:secret"]\nmodel = "mine"')
    assert settings.generator == (f"list:{root}/tactics", f"list:{root}/secret")
    assert settings.model == f"{root}/mine"
    assert project('model = "shipped"').model == "shipped"


def test_the_users_own_paths_are_beside_the_users_file_and_may_lead_anywhere(project, lean_file):
    config = lean_file('generator = ["list:../secret", "hf:some/name"]\nk = 2', "config/config.toml").parent
    assert project("k = 3") == Settings(generator=(f"list:{config}/../secret", "hf:some/name"), k=3)


def test_a_settings_file_cannot_be_a_link_out_of_the_project(tmp_path, lean_file):
    file = lean_file("", "project/A.lean")
    file.with_name("prover3d.toml").symlink_to(lean_file("k = 2", "private.toml"))
    with pytest.raises(Prover3DError, match="link to a file outside"):
        resolve_settings({}, file)


def test_settings_do_not_reach_into_a_project_within_the_project(tmp_path, lean_file):
    lean_file("k = 2", "prover3d.toml")
    inner = lean_file("", "inner/lakefile.toml").with_name("A.lean")
    assert resolve_settings({}, inner).k == 2
    lean_file("", "lakefile.toml")
    assert (resolve_settings({}, inner).k, resolve_settings({}, tmp_path / "sub" / "A.lean").k) == (4, 2)
