"""Which Lean checks a file, and with what module name and options."""

import functools
import os
import re
import shutil
import subprocess
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from prover3d.core.errors import LoadError, Prover3DError
from prover3d.core.toolchain.header import NAME_PART, read_header
from prover3d.core.toolchain.install import VERSION, Notify, install_lean, installed_lean
from prover3d.core.toolchain.lake import Lake, ModuleSetup, find_project, nearest_lakefile
from prover3d.core.toolchain.notes import Note


@dataclass(frozen=True)
class Toolchain:
    lean: Path
    """The real executable, `<prefix>/bin/lean`, never elan's proxy."""
    version: str
    githash: str
    env: Mapping[str, str] = field(hash=False, repr=False)
    """The whole environment in which to run it."""
    root: Path | None
    """The Lake project."""

    @property
    def prefix(self) -> Path:
        return self.lean.parent.parent

    @property
    def sources(self) -> Path:
        return self.prefix / "src" / "lean"


@dataclass(frozen=True)
class FileSetup:
    module: str = "_stdin"
    """For a file in no library this is a placeholder, as it is for `lean` and `lake`."""
    package: str | None = None
    options: Mapping[str, bool | int | str] = field(default_factory=dict, hash=False)
    """As the lakefile gives them. A name that starts with `weak.` counts only if the imports declare it."""
    dynlibs: tuple[str, ...] = ()
    plugins: tuple[str, ...] = ()


_toolchains: dict[object, Toolchain] = {}


def find_toolchain(
    near: Path, lean: str | None = None, notify: Notify | None = None, install: bool = True
) -> Toolchain:
    """The Lean for a folder, or for a file that need not exist. The answer for each project is remembered."""
    near = near.resolve()
    folder = near if near.is_dir() else near.parent
    if owner := _source_owner(folder):
        root, pin, lean = None, None, lean or str(owner)
    else:
        root = find_project(folder)
        pin = None if lean else _pin(root or folder)
    key = (root, pin, lean, frozenset(os.environ.items()))
    if key not in _toolchains:
        if lean:
            found = _describe(_named(lean), root)
        else:
            found = _choose(pin, root, notify or (lambda message: None), install)
        _toolchains[key] = replace(found, root=root, env=_lake(found, root).environment()) if root else found
    return _toolchains[key]


def file_setup(
    toolchain: Toolchain, file: Path, text: str, answers: dict[object, ModuleSetup] | None = None
) -> FileSetup:
    """How to elaborate `text` as the content of `file`. In a project, its imports must be up to date.

    `answers` gathers Lake's, for as long as the caller knows that no import has changed.
    """
    file, answers = file.resolve(), {} if answers is None else answers
    sources = toolchain.sources
    for folder in (sources / "lake", sources):
        if file.is_relative_to(folder):
            return FileSetup(_module_name(file.relative_to(folder).with_suffix("").parts))
    if toolchain.root is None:
        return FileSetup()

    # Lake takes seconds over Mathlib's imports, and benchmarks have hundreds of files with one header.
    # Files of one folder are alike to Lake unless the lakefile names them, so a run of them shares an answer.
    header, lakefile = read_header(text), nearest_lakefile(file.parent)
    config = lakefile.read_bytes() if lakefile else b""
    named = file == lakefile or file.suffix != ".lean" or os.fsencode(file.stem) in config
    key = (toolchain, config, header, file if named else file.parent, file.exists())
    if (setup := answers.get(key)) is None:
        setup = _lake(toolchain, toolchain.root).setup(file, header)
        answers.clear()
        answers[key] = setup
    module = setup.name
    if not named and module != "_unknown":
        module = ".".join([*re.findall(NAME_PART, module)[:-1], _module_name([file.stem])])
    plugins = tuple(plugin if isinstance(plugin, str) else plugin.path for plugin in setup.plugins)
    return FileSetup(module, setup.package, setup.options, setup.dynlibs, plugins)


def build_imports(toolchain: Toolchain, file: Path, text: str) -> None:
    """Have Lake build what the file imports, if it is in a project."""
    if toolchain.root:
        _lake(toolchain, toolchain.root).setup(file.resolve(), read_header(text), build=True)


def _choose(pin: str | None, root: Path | None, notify: Notify, install: bool) -> Toolchain:
    wanted = pin and pin.removeprefix("leanprover/lean4:").removeprefix("v")
    elan = _elan() if pin else None
    on_path = shutil.which("lean")
    other = ""
    # A real Lean on PATH goes before elan, because it is what the user's own `lake build` ran.
    if on_path and (elan is None or _is_real(Path(on_path))):
        found = _describe(Path(on_path), root)
        if wanted in (None, found.version):
            return found
        other = f", but the lean on PATH is {found.version}"
    if pin and elan:
        return _describe(_from_elan(elan, pin, notify, install), root)
    if wanted not in (None, VERSION):
        raise LoadError(
            f"The project's lean-toolchain asks for {pin}{other}, and prover3d can install only {VERSION}. "
            "Install elan, which fetches any version, or name a Lean with --lean."
        )
    cached = installed_lean()
    if cached is None and not install:
        raise Prover3DError(f"Lean {VERSION} is not installed. `prover3d doctor` installs it.")
    return _describe(cached or install_lean(notify), root)


def _source_owner(folder: Path) -> Path | None:
    """The Lean whose own source tree holds this folder."""
    trees = (at for at in (folder, *folder.parents) if at.parts[-2:] == ("src", "lean"))
    return next((lean for tree in trees if _is_real(lean := tree.parent.parent / "bin" / "lean")), None)


def _pin(folder: Path) -> str | None:
    for at in (folder, *folder.parents):
        if (file := at / "lean-toolchain").is_file():
            try:
                return next(iter(file.read_text(encoding="utf-8-sig").split()), None)
            except (OSError, ValueError) as error:
                raise LoadError(f"Cannot read {file}: {error}") from None
    return None


def _named(lean: str) -> Path:
    if (found := shutil.which(Path(lean).expanduser())) is None:
        raise Prover3DError(f"--lean {lean} is not an executable. Give the path of a Lean's bin/lean.")
    return Path(found)


def _elan() -> str | None:
    home = Path(os.environ.get("ELAN_HOME") or Path.home() / ".elan")
    return shutil.which("elan") or shutil.which(home / "bin" / "elan")


def _from_elan(elan: str, pin: str, notify: Notify, install: bool) -> Path:
    question = (pin, "lean", "--print-prefix")
    try:
        prefix = _ask([elan, "run", *question])
    except LoadError:
        if not install:
            raise LoadError(f"{pin} is not installed. Run `elan toolchain install {pin}`.") from None
        notify(f"Installing {pin} with elan...")
        prefix = _ask([elan, "run", "--install", *question])
    return Path(prefix, "bin", "lean")


def _is_real(lean: Path) -> bool:
    """Whether this is Lean itself, and not a proxy or a wrapper."""
    return lean.is_file() and _first_library(lean).is_file()


def _first_library(lean: Path) -> Path:
    return lean.resolve().parent.parent / "lib" / "lean" / "Init.olean"


def _describe(lean: Path, root: Path | None) -> Toolchain:
    if not _is_real(lean):
        lean = lean.absolute()
        behind = Path(_ask([str(lean), "--print-prefix"], root), "bin", "lean")
        if not _is_real(behind):
            raise Prover3DError(f"{lean} is not Lean 4. Name a Lean's bin/lean with --lean.")
        lean = behind
    lean = lean.resolve()
    return Toolchain(lean, *_identify(lean), _plain_environment(lean), None)


@functools.cache
def _identify(lean: Path) -> tuple[str, str]:
    """The version and the commit. Asking takes 50 ms, so the cache keeps the answer for these very files."""
    stats = [file.stat() for file in (lean, _first_library(lean))]
    stamp = [lean, *((each.st_ino, each.st_size, each.st_mtime_ns, each.st_ctime_ns) for each in stats)]
    note = Note("versions", stamp)
    if (answer := note.read(tuple[str, str])) is None:
        note.write(answer := _ask_identity(lean))
    return answer


def _ask_identity(lean: Path) -> tuple[str, str]:
    said = _ask([str(lean), "--version"])
    if (version := re.search(r"version ([^\s,)]+)", said)) is None:
        raise Prover3DError(f"{lean} is not Lean 4. Name a Lean's bin/lean with --lean.")
    commit = re.search(r"commit ([0-9a-f]{40})", said)  # some builds shorten it
    return version[1], commit[1] if commit else _ask([str(lean), "--githash"])


def _ask(command: list[str], cwd: Path | None = None) -> str:
    """The last line that a command prints."""
    try:
        done = subprocess.run(
            command, cwd=cwd, input="", capture_output=True, encoding="utf-8", errors="replace"
        )
    except OSError as error:
        complaint = str(error)
    else:
        if done.returncode == 0:
            return done.stdout.strip().rpartition("\n")[2]
        complaint = done.stderr.strip()[-1000:]
    raise LoadError(
        f"`{' '.join(command)}` failed. Mend it, or name a Lean with --lean.\n{complaint}".strip()
    )


def _plain_environment(lean: Path) -> dict[str, str]:
    prefix = lean.parent.parent

    def joined(*paths: Path | str | None) -> str:
        return os.pathsep.join(str(path) for path in paths if path)

    return dict(os.environ) | {
        "LEAN_SYSROOT": str(prefix),
        "LEAN_PATH": joined(os.environ.get("LEAN_PATH"), prefix / "lib" / "lean"),
        "LEAN_SRC_PATH": joined(os.environ.get("LEAN_SRC_PATH"), prefix / "src" / "lean"),
        "PATH": joined(lean.parent, os.environ.get("PATH")),  # bv_decide runs the cadical beside lean
    }


def _lake(toolchain: Toolchain, root: Path) -> Lake:
    return Lake(toolchain.lean.with_name("lake"), root, _plain_environment(toolchain.lean))


def _module_name(parts: Iterable[str]) -> str:
    return ".".join(part if re.fullmatch(NAME_PART, part) else f"«{part}»" for part in parts)
