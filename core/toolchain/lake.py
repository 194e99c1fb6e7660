"""Asking Lake about a project without letting it fetch, or build unasked.

Even `lake env` clones missing dependencies, checks out others and writes a missing manifest, and no flag
stops it. So each call first makes sure that Lake has nothing of the kind to do.
"""

import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
from msgspec import Struct

from prover3d.core.errors import LoadError
from prover3d.core.toolchain.header import Header

CORE_LIBRARIES = ("Init", "Std", "Lean", "Lake")
_MANIFEST = "lake-manifest.json"
_OUT_OF_DATE = 3  # Lake's exit status when --no-build kept it from building


class _Dependency(Struct):
    name: str
    type: str
    rev: str | None = None


class _Manifest(Struct, rename="camel"):
    packages: tuple[_Dependency, ...] = ()
    packages_dir: str | None = None


class Plugin(Struct, frozen=True):
    path: str


class ModuleSetup(Struct, frozen=True):
    """What `lake setup-file` prints."""

    name: str = "_unknown"
    package: str | None = None
    options: dict[str, bool | int | str] = {}
    dynlibs: tuple[str, ...] = ()
    plugins: tuple[str | Plugin, ...] = ()


def nearest_lakefile(folder: Path) -> Path | None:
    files = (at / name for at in (folder, *folder.parents) for name in ("lakefile.lean", "lakefile.toml"))
    return next((file for file in files if file.is_file()), None)


def find_project(folder: Path) -> Path | None:
    """The root of the project around a folder. A fetched dependency belongs to the project that uses it."""
    if (lakefile := nearest_lakefile(folder)) is None:
        return None
    user = next((at.parent for at in lakefile.parents if at.name == ".lake"), None)
    return (user and find_project(user)) or lakefile.parent


@dataclass(frozen=True)
class Lake:
    executable: Path
    root: Path
    env: Mapping[str, str] = field(compare=False, repr=False)

    def environment(self) -> dict[str, str]:
        """The whole environment in which Lake would run Lean."""
        with self._workspace() as workspace:
            done = self._run(workspace, ["env"])
        if done.returncode != 0:
            raise self._failure(done, workspace)
        lines = done.stdout.replace(str(workspace), str(self.root)).split("\n")
        added = {name: value for name, _, value in (line.partition("=") for line in lines)}
        # Lake prints a variable that it unsets as empty.
        return {name: value for name, value in {**self.env, **added}.items() if value or name not in added}

    def setup(self, file: Path, header: Header, *, build: bool = False) -> ModuleSetup:
        """How Lake would elaborate the file. Its imports must be up to date, unless Lake may `build` them."""
        with self._workspace() as workspace:
            if workspace != self.root and file.is_relative_to(self.root):
                file = workspace / file.relative_to(self.root)
                file.parent.mkdir(parents=True, exist_ok=True)
                file.touch()
            line = msgspec.json.encode(header).decode() + "\n"
            flags = ["--no-cache"] if build else ["--no-cache", "--no-build"]
            done = self._run(workspace, ["setup-file", str(file), "-", *flags], line)
        if done.returncode == 0:
            try:
                return msgspec.json.decode(done.stdout.strip().rpartition("\n")[2], type=ModuleSetup)
            except msgspec.DecodeError as error:
                raise LoadError(f"Cannot understand the answer of {self.executable}: {error}") from None
        modules = [entry.module for entry in header.imports]
        own = [module for module in modules if module.partition(".")[0] not in CORE_LIBRARIES]
        missing = re.search(r"bad import '(.+)'", done.stderr)
        if missing and workspace == self.root:
            raise LoadError(
                f"The imported module {missing[1]} has no source file in {self.root} or its dependencies. "
                "Correct the import, or add the file."
            )
        if missing or done.returncode == _OUT_OF_DATE:
            stale = re.findall(r"^- ([^\s:]+)", done.stderr, re.MULTILINE)
            raise LoadError(
                f"The imports of {file.name} are not built, or are out of date. {self._remedy(own, stale)}"
            )
        raise self._failure(done, workspace)

    @contextmanager
    def _workspace(self) -> Iterator[Path]:
        """The folder to point Lake at: the project, or a stand-in for one that Lake has never run in."""
        if (self.root / _MANIFEST).is_file():
            self._require_dependencies()
            yield self.root
            return
        with tempfile.TemporaryDirectory() as name:
            for lakefile in self.root.glob("lakefile.*"):
                shutil.copyfile(lakefile, Path(name, lakefile.name))
            # With an empty manifest, Lake refuses a project that has dependencies instead of fetching them.
            Path(name, _MANIFEST).write_text('{"version": "1.1.0", "name": "standIn", "packages": []}')
            yield Path(name).resolve()

    def _require_dependencies(self) -> None:
        manifest = _read_manifest(self.root / _MANIFEST)
        overrides = _read_manifest(self.root / ".lake" / "package-overrides.json")
        packages = {entry.name: entry for entry in (*manifest.packages, *overrides.packages)}
        for entry in packages.values():
            name = entry.name.replace("«", "").replace("»", "")
            folder = self.root / (manifest.packages_dir or ".lake/packages") / name
            if entry.type == "git" and self._revision(folder) != entry.rev:
                state = f"not at the revision in {_MANIFEST}" if folder.is_dir() else "not fetched"
                raise LoadError(f"The dependency {name} is {state}. {self._remedy()}")

    def _revision(self, repository: Path) -> str | None:
        command = ["git", "-C", str(repository), "rev-parse", "--verify", "HEAD"]
        try:
            done = subprocess.run(command, env=self.env, capture_output=True, text=True, errors="replace")
        except OSError:
            raise LoadError(f"Lake needs git to read the dependencies of {self.root}. Install git.") from None
        return done.stdout.strip()

    def _run(
        self, workspace: Path, arguments: list[str], stdin: str = ""
    ) -> subprocess.CompletedProcess[str]:
        try:
            return subprocess.run(
                [str(self.executable), "--dir", str(workspace), "--no-ansi", *arguments],
                cwd=self.root,
                env=self.env,
                input=stdin,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
            )
        except OSError as error:
            raise LoadError(
                f"Cannot run Lake: {error}. Name a whole Lean installation with --lean."
            ) from None

    def _failure(self, done: subprocess.CompletedProcess[str], workspace: Path) -> LoadError:
        if workspace != self.root and "missing manifest" in done.stderr:
            return LoadError(f"The project's dependencies are not fetched. {self._remedy()}")
        said = (done.stderr or done.stdout).replace(str(workspace), str(self.root)).strip()
        return LoadError(
            f"Lake cannot load {self.root}. Mend it until `lake build` works there.\n{said[-1500:]}"
        )

    def _remedy(self, modules: Sequence[str] = (), stale: Sequence[str] = ()) -> str:
        """`stale` is what Lake would build first. Mathlib's cache is no help with the user's files."""
        build = " ".join(["lake build", *modules]) if len(modules) <= 8 else "lake build"
        names = [entry.name for entry in _read_manifest(self.root / _MANIFEST).packages]
        uses_mathlib = "mathlib" in names or (self.root / "Mathlib.lean").is_file()
        cached = uses_mathlib and not (stale and all(map(self._is_the_users, stale)))
        return f"Run {'`lake exe cache get`, then ' if cached else ''}`{build}` in {self.root}."

    def _is_the_users(self, module: str) -> bool:
        return not module.startswith("Mathlib") and (self.root / f"{module.replace('.', '/')}.lean").is_file()


def _read_manifest(file: Path) -> _Manifest:
    try:
        return msgspec.json.decode(file.read_text(encoding="utf-8-sig"), type=_Manifest)
    except FileNotFoundError:
        return _Manifest()
    except (OSError, ValueError) as error:
        raise LoadError(f"Cannot read {file}: {error}. Restore it, or run `lake update` there.") from None
