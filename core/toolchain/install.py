"""Installing conda-forge's Lean into the cache, for a machine that has none."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path

import msgspec

from prover3d.core.errors import Prover3DError
from prover3d.core.paths import cache_dir, discard

VERSION = "4.33.0"
_MARKER = "installed"

Notify = Callable[[str], None]


class _File(msgspec.Struct):
    path: str = msgspec.field(name="_path")
    path_type: str = "hardlink"
    size_in_bytes: int | None = None


class _Files(msgspec.Struct):
    paths: list[_File]


class _Package(msgspec.Struct):
    """What conda notes in `conda-meta` of a package that it has installed."""

    name: str
    paths_data: _Files


def installed_lean() -> Path | None:
    """The cached `lean`, if its installation ran to the end and is still whole."""
    prefix = _prefix()
    try:
        # A conda prefix has its own path written into its files, so one that was moved does not count.
        whole = (prefix / _MARKER).read_bytes() == bytes(prefix) and _is_whole(prefix)
    except (OSError, msgspec.DecodeError):
        whole = False
    return prefix / "bin" / "lean" if whole else None


def _is_whole(prefix: Path) -> bool:
    """Whether the programs and libraries have their sizes. Reading gigabytes would delay every start."""
    records = (prefix / "conda-meta").glob("*.json")
    packages = [msgspec.json.decode(record.read_bytes(), type=_Package) for record in records]
    for file in (file for package in packages for file in package.paths_data.paths):
        if file.path.startswith(("bin/", "lib/")) and file.path_type == "hardlink":
            size = os.stat(f"{prefix}/{file.path}").st_size  # noqa: PTH116 (`Path` is several times slower)
            if file.size_in_bytes not in (None, size):
                return False
    return any(package.name == "lean4" for package in packages) and os.access(
        prefix / "bin" / "lean", os.X_OK
    )


def install_lean(notify: Notify) -> Path:
    """The cached `lean`, installed now if need be. Processes that ask at once share one installation."""
    from filelock import FileLock, Timeout

    prefix = _prefix()
    downloads = prefix.with_name(f"{VERSION}-downloads")
    lock = FileLock(prefix.with_name(f"{VERSION}.lock"))
    try:
        prefix.parent.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            notify(f"Waiting for another prover3d to install Lean {VERSION}...")
            lock.acquire()
        if installed_lean() is None:
            if (prefix / _MARKER).exists():
                notify(f"The Lean in {prefix} is damaged, or was moved there.")
            notify(f"Installing Lean {VERSION} from conda-forge into {prefix} (about 800 MB, once)...")
            discard(prefix)
            _download(prefix, downloads, notify)
            (prefix / _MARKER).write_bytes(bytes(prefix))
            # Kept until now, so that an interrupted run does not fetch finished packages again.
            shutil.rmtree(downloads, ignore_errors=True)
            if installed_lean() is None:
                raise Prover3DError("some of its files are missing or cut short")
            notify(f"Installed Lean {VERSION}.")
    except Exception as error:  # rattler's exceptions have no common base
        raise Prover3DError(
            f"Could not install Lean {VERSION} into {prefix}: {error}\n"
            "Check the network and the free space, and run this again. PROVER3D_CACHE moves the folder. "
            "Or install Lean yourself, and put it on PATH or name it with --lean."
        ) from error
    finally:
        lock.release()
    return prefix / "bin" / "lean"


def _prefix() -> Path:
    return cache_dir().resolve() / "lean" / VERSION


def _download(prefix: Path, downloads: Path, notify: Notify) -> None:
    import asyncio

    import rattler

    class Progress(rattler.InstallerReporter):
        """Counts bytes. rattler calls it from threads of its own, so it does not notify."""

        def __init__(self) -> None:
            self.received: dict[int, int] = {}

        def on_populate_cache_start(self, operation: int, package_name: str) -> int:
            return operation

        def on_download_start(self, cache_entry: int) -> int:
            return cache_entry

        def on_download_progress(self, download_idx: int, progress: int, total: int | None) -> None:
            self.received[download_idx] = progress

    async def run() -> None:
        records = await rattler.solve(
            ["conda-forge"],
            [f"lean4 =={VERSION}"],
            gateway=rattler.Gateway(cache_dir=downloads / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        total = max(1, sum(record.size or 0 for record in records))
        progress = Progress()  # type: ignore[abstract]  # the other callbacks are meant to do nothing
        work = asyncio.create_task(
            rattler.install(records, prefix, downloads / "packages", show_progress=False, reporter=progress)
        )
        tenths_shown = 0
        while not work.done():
            await asyncio.wait([work], timeout=0.5)
            received = sum(progress.received.copy().values())
            if (tenths := 10 * received // total) > tenths_shown:
                tenths_shown = tenths
                notify(f"Downloaded {received / 1e6:.0f} of {total / 1e6:.0f} MB")
        await work

    asyncio.run(run())
