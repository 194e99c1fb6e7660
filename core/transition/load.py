"""Transition models on disk: a folder with `config.json` and `model.safetensors`."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import msgspec
import numpy as np
import torch
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.torch import load_model as load_weights
from safetensors.torch import save_file, save_model

from prover3d.core.devices import Batches, choose_device, moved
from prover3d.core.errors import Prover3DError
from prover3d.core.generate.types import Candidate
from prover3d.core.paths import model_folder
from prover3d.core.transition.batch import Batch, label
from prover3d.core.transition.light import LightNetwork
from prover3d.core.transition.network import LightConfig, Network, Reading, T5Config
from prover3d.core.transition.types import Predictions, Transition, TransitionModel

VERSION = 1
CONFIG, WEIGHTS = "config.json", "model.safetensors"


class _Version(msgspec.Struct):
    version: int


class _Stored(_Version):
    network: LightConfig | T5Config


def load_model(folder: str | None, device: str) -> TransitionModel:
    """The model that `prover3d train` left in `folder`, or the shipped one."""
    network = load_network(model_folder(folder))
    if not network.predicts:
        raise Prover3DError(
            f"{folder} is an autoencoder, which predicts nothing. Give --model another variant."
        )
    return Predictor(network, choose_device(device, small=network.small))


def load_network(folder: Path) -> Network:
    try:
        text = (folder / CONFIG).read_text(encoding="utf-8-sig")
        if msgspec.json.decode(text, type=_Version).version > VERSION:
            raise Prover3DError(f"{folder} was saved by a newer prover3d. Upgrade to use it.")
        config = msgspec.json.decode(text, type=_Stored).network
        if isinstance(config, LightConfig):
            network: Network = LightNetwork(config)
        else:
            from prover3d.core.transition.t5 import stored_t5

            network = stored_t5(config, folder)
        load_weights(network, folder / WEIGHTS)
    except (OSError, ValueError, RuntimeError, SafetensorError, msgspec.DecodeError) as error:
        raise Prover3DError(
            f"Cannot load a transition model from {folder}: {error}. "
            "Give a folder that 'prover3d train' wrote."
        ) from None
    return network


def save_network(network: Network, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    network.save_extras(folder)
    if network.small:  # Half precision halves the download, and the table is nearly all of it.
        weights = {name: w.half() if name == "table" else w for name, w in network.state_dict().items()}
        save_file(weights, folder / WEIGHTS)
    else:
        save_model(network, str(folder / WEIGHTS))
    write_json(folder / CONFIG, _Stored(VERSION, network.config))


def write_json(path: Path, value: object) -> None:
    path.write_bytes(msgspec.json.format(msgspec.json.encode(value)) + b"\n")


class Predictor:
    """A trained network behind the search's interface."""

    def __init__(self, network: Network, device: torch.device) -> None:
        self._network = moved(network, device)
        self._batches = Batches(4096)

    @property
    def device(self) -> str:
        return str(self._network.device)

    def predict(self, goal: str, theorem: str | None, candidates: Sequence[Candidate]) -> Predictions:
        if not candidates:
            return Predictions(np.zeros((0, 1)), np.zeros(0), np.zeros(0), np.zeros(0))
        parts = self._batches.run(lambda some: self._read(goal, theorem, some), candidates)
        with self._network.threads():
            columns = [None if each[0] is None else torch.cat(each) for each in zip(*parts, strict=True)]
            reading = Reading(*columns)  # type: ignore[arg-type]
            embeddings = reading.embeddings.double().cpu().numpy()
        embeddings /= np.linalg.norm(embeddings, axis=1, keepdims=True)
        return self._revise(reading, embeddings, (), ())

    def _revise(
        self,
        reading: Reading,
        embeddings: NDArray[np.float64],
        rows: Sequence[int],
        ran: Sequence[Transition],
    ) -> Predictions:
        known = np.ones((len(embeddings), len(rows)), bool)
        with torch.inference_mode(), self._network.threads():
            heads = self._network.revise(reading, np.array(rows, np.int64), label(ran), known)
            success, promise, seconds = self._network.interpret(heads.float()).double().cpu().numpy()
        again = None if reading.memory is None else partial(self._revise, reading, embeddings)
        return Predictions(embeddings, success, seconds, promise, again)

    def _read(self, goal: str, theorem: str | None, candidates: Sequence[Candidate]) -> Reading:
        network = self._network
        batch = Batch.at_one_goal(*network.encode(goal, theorem, candidates))
        with torch.inference_mode(), network.threads(), network.precision():
            return network.read(batch)
