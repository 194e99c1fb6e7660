"""One copy of each GPU model in a Ray actor, and the stand-ins through which a node's runners use it."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from prover3d.core.extras import needs_extra
from prover3d.core.generate.types import Candidate, Generator, Query
from prover3d.core.lean.types import TacticRunner
from prover3d.core.settings import Settings
from prover3d.core.transition.types import Predictions, TransitionModel

Models = tuple[TransitionModel | None, Generator | None]
Loader = Callable[[Settings], Models]


def load_for_gpu(settings: Settings) -> Models:
    """Only what is worth sharing: for a model on the CPU, runners would just queue for one core."""
    from prover3d.core.generate.llm.prompts import choose_format
    from prover3d.core.transition.load import load_model

    model, generator = None, None
    if settings.filter in ("dpp", "quality"):
        model = load_model(settings.model, settings.device)
    kind, _, name = settings.generator[0].partition(":")
    alone = kind == "hf" and len(settings.generator) == 1
    # A retriever reads the lemmas at each runner's own hole, so it cannot serve several.
    if alone and not choose_format(name, settings).retriever:
        with needs_extra("torch", "An hf: generator"):
            from prover3d.core.devices import choose_device
            from prover3d.core.generate.llm.hf import HfGenerator
        if choose_device(settings.device).type != "cpu":
            generator = HfGenerator(name, settings)
    return model if model and model.device != "cpu" else None, generator


class Host:
    """It loads at the first call, so that an error reaches the caller, and again after a restart."""

    def __init__(self, settings: Settings, load: Loader) -> None:
        self._settings, self._load = settings, load

    @cached_property
    def _models(self) -> Models:
        return self._load(self._settings)

    def offer(self) -> tuple[str | None, bool]:
        """The transition model's device if there is one here, and whether there is a generator."""
        model, generator = self._models
        return model.device if model else None, generator is not None

    def predict(self, goal: str, theorem: str | None, candidates: Sequence[Candidate]) -> Predictions:
        assert self._models[0]
        # A revision would cost a round trip for each draw.
        return replace(self._models[0].predict(goal, theorem, candidates), revise=None)

    def propose(self, query: Query) -> Sequence[Candidate]:
        assert self._models[1]
        return self._models[1].propose(query)


def borrow(host: Any) -> Models:
    """`host` is the handle of an actor. What it does not offer, a runner loads for itself."""
    device, generates = _ask(host.offer.remote())
    return _SharedModel(host, device) if device else None, _SharedGenerator(host) if generates else None


class _SharedModel:
    def __init__(self, host: Any, device: str) -> None:
        self._host, self.device = host, device

    def predict(self, goal: str, theorem: str | None, candidates: Sequence[Candidate]) -> Predictions:
        predictions: Predictions = _ask(self._host.predict.remote(goal, theorem, candidates))
        return predictions


class _SharedGenerator:
    slow = True

    def __init__(self, host: Any) -> None:
        self._host = host

    def prepare(self, runner: TacticRunner) -> None:
        """With no retriever, a language model needs nothing from the hole."""

    def propose(self, query: Query) -> Sequence[Candidate]:
        return list(_ask(self._host.propose.remote(query)))


def _ask(call: Any) -> Any:
    import ray

    try:
        return ray.get(call)
    except ray.exceptions.RayTaskError as error:
        raise error.cause from None
    except ray.exceptions.RayError:
        # The node is going down. Dying with it has the attempt made again, and not stored as an error.
        os._exit(1)
