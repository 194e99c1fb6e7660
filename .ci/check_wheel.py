"""Build a wheel from the tracked files, check what it holds, and prove a theorem with it elsewhere."""

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PACKAGES = ("app/", "core/", "sessions/", "themes/")
DATA = (".lean", ".safetensors", "config.json", ".html", ".tcss", "py.typed")


def build(tracked: list[str], folder: Path) -> Path:
    """From a copy, since a stale `build/` in the clone would bring deleted modules back."""
    for name in tracked:
        (folder / "source" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / "source" / name)
    # An isolated build would take the newest setuptools, and not the pinned one.
    pip = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "--no-build-isolation"]
    subprocess.run([*pip, "--wheel-dir", folder, folder / "source"], check=True)
    (wheel,) = folder.glob("*.whl")
    return wheel


def prove(folder: Path) -> None:
    """`-S` leaves out the editable install's hook, so that only the wheel can supply prover3d."""
    (folder / "Swap.lean").write_text("example (a b : Nat) : a + b = b + a := by\n  sorry\n")
    path = os.pathsep.join([str(folder / "site"), sysconfig.get_path("purelib")])
    command = [sys.executable, "-S", "-m", "prover3d.app", "prove", "Swap.lean"]
    subprocess.run(command, cwd=folder, env=os.environ | {"PYTHONPATH": path}, check=True)


def main() -> None:
    listing = ["git", "ls-files", "-z", *PACKAGES, "pyproject.toml", "README.md", "LICENSE"]
    tracked = subprocess.check_output(listing, cwd=ROOT, text=True).split("\0")[:-1]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with zipfile.ZipFile(build(tracked, folder)) as wheel:
            held = wheel.namelist()
            wheel.extractall(folder / "site")
        missing = [file for file in tracked if file.startswith(PACKAGES) and f"prover3d/{file}" not in held]
        missing += [f"*{ending}" for ending in DATA if not any(file.endswith(ending) for file in held)]
        if missing:
            sys.exit(f"The wheel lacks {', '.join(missing)}. See package-data in pyproject.toml.")
        print(f"The wheel holds all {len(held)} files.", flush=True)
        prove(folder)


if __name__ == "__main__":
    main()
