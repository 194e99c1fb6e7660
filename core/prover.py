"""The way in: open a file, and search at its holes."""

import hashlib
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from types import TracebackType
from typing import Self

from prover3d.core.errors import LoadError, Prover3DError
from prover3d.core.generate.factory import make_critic, make_generator
from prover3d.core.generate.pool import GeneratorPool
from prover3d.core.generate.types import Generator
from prover3d.core.lean.document import Lean, LeanFile
from prover3d.core.lean.types import Document, Hole
from prover3d.core.lean.worker import WorkerDied
from prover3d.core.search.events import Event, Result, Started
from prover3d.core.search.expansion import Parts
from prover3d.core.search.policy import policy_for
from prover3d.core.search.search import Search
from prover3d.core.select.filters import make_filter
from prover3d.core.select.types import Filter
from prover3d.core.settings import Settings, checked
from prover3d.core.transition.types import TransitionModel

_INDEX_PATIENCE = 20.0


class Prover:
    """Holds Lean and the models. Your own `generator`, `filter` or `model` replaces the settings'."""

    def __init__(
        self,
        settings: Settings | None = None,
        notify: Callable[[str], None] | None = None,
        generator: Generator | None = None,
        filter: Filter | None = None,
        model: TransitionModel | None = None,
        interactive: bool = False,
    ) -> None:
        """For an `interactive` user, the search does not wait long for the first index of large imports."""
        self.settings = settings = checked(settings or Settings())
        self._lean = Lean(settings, notify)
        patience = _INDEX_PATIENCE if interactive and not settings.max_tactics else None
        generators = (
            [generator]
            if generator
            else [make_generator(spec, settings, self._lean.notify, patience) for spec in settings.generator]
        )
        self._parts = Parts(
            GeneratorPool(generators),
            lambda settings: filter or make_filter(settings),
            lambda: self._load_model().result(),
            make_critic(settings),
        )
        self._model: Future[TransitionModel] | None = None
        if model:
            self._model = Future()
            self._model.set_result(model)
        elif self._parts.filter(settings).needs_model:
            self._load_model()

    @property
    def model(self) -> TransitionModel | None:
        """The transition model, once it has loaded."""
        loaded = self._model and self._model.done() and not self._model.exception()
        return self._model.result() if self._model and loaded else None

    def open(self, path: Path | str, text: str | None = None) -> LeanFile:
        """`text` stands in for the file's content. The path still picks the project."""
        if self.settings.backend != "worker":
            raise Prover3DError(
                "--backend leandojo is only for `batch` on a LeanDojo benchmark's .json file."
            )
        return self._lean.open(Path(path), text)

    @contextmanager
    def search(
        self,
        document: Document,
        hole: Hole,
        on_event: Callable[[Event], None] | None = None,
        settings: Settings | None = None,
    ) -> Iterator[Search]:
        """Stand at a hole, ready to step. `settings` may change anything but the models and Lean."""
        settings = checked(settings) if settings else self.settings
        emit = on_event or (lambda _: None)
        with document.enter(hole) as runner:
            runner.configure(
                whole=policy_for(settings).whole_states, repeatable=settings.max_tactics is not None
            )
            self._parts.generators.prepare(runner)
            if self._parts.filter(settings).needs_model:
                self._parts.model()
            emit(
                Started(
                    0.0,
                    hole,
                    settings,
                    document.lean_version,
                    hashlib.sha256(document.text.encode()).hexdigest(),
                )
            )
            yield Search(runner, self._parts, settings, emit)

    def attempt(
        self,
        document: Document,
        hole: Hole,
        on_event: Callable[[Event], None] | None = None,
        settings: Settings | None = None,
    ) -> Result:
        """Search to the end. What goes wrong with this hole alone gives the status `error`."""
        try:
            with self.search(document, hole, on_event, settings) as search:
                return search.run()
        except (LoadError, WorkerDied) as error:
            return Result.error(hole, str(error))

    def close(self) -> None:
        self._lean.close()
        self._parts.generators.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.close()

    def _load_model(self) -> Future[TransitionModel]:
        """On a thread, so that it loads while Lean starts."""

        def load() -> TransitionModel:
            from prover3d.core.transition.load import load_model

            return load_model(self.settings.model, self.settings.device)

        if self._model is None:
            thread = ThreadPoolExecutor(1)
            self._model = thread.submit(load)
            thread.shutdown(wait=False)
        return self._model
