"""Installing conda-forge's Lean into the cache, for a machine that has none."""

import shutil
from collections.abc import Callable
from pathlib import Path

from prover3d.core.errors import Prover3DError
from prover3d.core.paths import cache_dir

VERSION = "4.33.0"
_MARKER = "installed"

Notify = Callable[[str], None]


def installed_lean() -> Path | None:
    """The cached `lean`, if its installation ran to the end."""
    prefix = _prefix()
    marker, lean = prefix / _MARKER, prefix / "bin" / "lean"
    # A conda prefix has its own path written into its files, so one that was moved does not count.
    return lean if lean.is_file() and marker.is_file() and marker.read_bytes() == bytes(prefix) else None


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
            notify(f"Installing Lean {VERSION} from conda-forge into {prefix} (about 800 MB, once)...")
            if prefix.exists():
                shutil.rmtree(prefix)
            _download(prefix, downloads, notify)
            (prefix / _MARKER).write_bytes(bytes(prefix))
            # Kept until now, so that an interrupted run does not fetch finished packages again.
            shutil.rmtree(downloads, ignore_errors=True)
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
