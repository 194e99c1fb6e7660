"""Getting the index of a file's imports: from the cache, or else from a second Lean."""

import hashlib
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress

from prover3d.core.errors import LoadError
from prover3d.core.lean.protocol import Lemma, ListLemmas
from prover3d.core.lean.types import Environment
from prover3d.core.lean.worker import WorkerDied
from prover3d.core.library.index import Index
from prover3d.core.library.store import Store


def imported_index(environment: Environment, keys: list[str], notify: Callable[[str], None]) -> Future[Index]:
    """Done at once if it is cached. Otherwise a second Lean builds it, so that the first can search."""
    whole = hashlib.sha256("\n".join(sorted(keys)).encode()).hexdigest()
    future: Future[Index] = Future()
    store = Store(notify)
    if cached := store.index(whole):
        future.set_result(cached)
        return future
    second_lean = environment.imports_alone()

    def read() -> Index:
        with second_lean() as imports:
            return _build(imports, keys, whole, store, notify)

    def build() -> None:
        try:
            # Another Lean goes on from the module that this one reached.
            with suppress(WorkerDied, LoadError):
                return future.set_result(read())
            future.set_result(read())
        except (WorkerDied, LoadError) as error:
            future.set_exception(LoadError(f"Indexing the imported lemmas failed twice. {error}"))
        except Exception as error:
            future.set_exception(error)

    # A daemon, since each module is stored as it is read, and the next run goes on from there.
    threading.Thread(target=build, daemon=True).start()
    return future


def _build(
    imports: Environment, keys: list[str], whole: str, store: Store, notify: Callable[[str], None]
) -> Index:
    lemmas: list[Lemma] = []
    fresh = 0
    for number, key in enumerate(keys):
        if (found := store.module(key)) is None:
            if (fresh := fresh + 1) % 1000 == 20:
                notify(f"Indexing imported lemmas, only this once: module {number} of {len(keys)}")
            found = [lemma for _, lemma in imports.ask(ListLemmas(number))]
            store.keep_module(key, found)
        lemmas += found
    index = Index.of(sorted(lemmas, key=lambda lemma: lemma.name))
    store.keep_index(whole, index)
    return index
