"""From a model's folder to predictions."""

import re
from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from prover3d.core.errors import Prover3DError
from prover3d.core.extras import needs_extra
from prover3d.core.generate.types import Candidate
from prover3d.core.paths import model_folder
from prover3d.core.transition.batch import label
from prover3d.core.transition.light import LightNetwork
from prover3d.core.transition.network import Network, Reading
from prover3d.core.transition.stored import REMEDY, LightConfig, read_config
from prover3d.core.transition.types import Predictions, Transition, TransitionModel


def load_model(name: str | None, device: str) -> TransitionModel:
    """The model that `prover3d train` left in the folder `name`, or the shipped one."""
    folder = model_folder(name)
    config = read_config(folder)
    if isinstance(config, LightConfig):
        return Predictor(_placed(LightNetwork.load(config, folder), device), str(folder))
    if config.variant == "autoencoder":
        raise Prover3DError(
            f"{folder} is an autoencoder, which predicts nothing. Give --model another variant."
        )
    with needs_extra("torch", f"The T5 model in {folder}"):
        from prover3d.core.devices import choose_device, moved
        from prover3d.core.transition.t5 import T5Network
    return Predictor(moved(T5Network.load(config, folder), choose_device(device)), str(folder))


def _placed(network: LightNetwork, device: str) -> LightNetwork:
    """It stays on NumPy unless a GPU is named."""
    if device in ("auto", "cpu"):
        return network
    if not re.fullmatch(r"cuda(:\d+)?|mps", device):  # Nobody should install torch to learn of a typo.
        raise Prover3DError(f"There is no device '{device}'. Give --device auto, cpu, cuda, cuda:N or mps.")
    with needs_extra("torch", f"--device {device}"):
        from prover3d.core.devices import choose_device, memory_errors
        from prover3d.core.transition.tensors import TorchArrays
    with memory_errors("Give --device cpu."):
        return network.on(TorchArrays(choose_device(device)))


class Predictor:
    """A trained network behind the search's interface."""

    def __init__(self, network: Network, name: str) -> None:
        self.network, self._name = network, name

    @property
    def device(self) -> str:
        return self.network.arrays.device

    def predict(self, goal: str, theorem: str | None, candidates: Sequence[Candidate]) -> Predictions:
        if not candidates:
            return Predictions(np.zeros((0, 1)), np.zeros(0), np.zeros(0), np.zeros(0))
        with self.network.arrays.predicting():
            reading = self.network.read_goal(goal, theorem, candidates)
            embeddings = self.network.arrays.numpy(reading.embeddings).astype(np.float64)
            embeddings /= np.linalg.norm(embeddings, axis=1, keepdims=True)
        return self._revise(reading, self._checked(embeddings), (), ())

    def _revise(
        self,
        reading: Reading,
        embeddings: NDArray[np.float64],
        rows: Sequence[int],
        ran: Sequence[Transition],
    ) -> Predictions:
        known = np.ones((len(embeddings), len(rows)), bool)
        with self.network.arrays.predicting():
            heads = self.network.revise(reading, np.array(rows, np.int64), label(ran), known)
            success, promise, seconds = self._checked(self.network.interpret(heads))
        again = partial(self._revise, reading, embeddings) if reading.memory else None
        return Predictions(embeddings, success, seconds, promise, again)

    def _checked(self, answers: NDArray[np.float64]) -> NDArray[np.float64]:
        """Damaged weights can each be a number, and still overflow."""
        if not np.isfinite(answers).all():
            raise Prover3DError(
                f"The transition model in {self._name} is damaged: its predictions are not numbers. {REMEDY}"
            )
        return answers
