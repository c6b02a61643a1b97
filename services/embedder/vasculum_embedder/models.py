"""Finds an encoder by name, fetches its weights and prepares its graph."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import onnx
from pydantic import ValidationError
from safetensors.numpy import load_file

from vasculum.digests import file_digest
from vasculum.drafts import draft_of
from vasculum.errors import BadInput, NotFound, Unavailable, faults
from vasculum.settings import Settings
from vasculum_embedder.description import BUILT_IN, DINOV2_SMALL, PARTNERS, HubWeights, Preprocessing, Pretrained
from vasculum_embedder.graphs.builder import Checkpoint
from vasculum_embedder.graphs.dinov2 import chosen_patches_graph, dinov2_graph
from vasculum_embedder.graphs.locator import locator_graph
from vasculum_embedder.graphs.resnet import resnet_graph
from vasculum_embedder.plant import PLANT_VERSION
from vasculum_embedder.settings import EmbedderSettings

PREPROCESSING_FILE = "preprocessing.json"
PLANT_HEAD = Path(__file__).parent / "weights" / "plant-head.safetensors"
_WEIGHTS_FILE = "model.safetensors"


class Network(NamedTuple):
    """A graph, built only when needed. Its name is also that of its file and of its model in Triton."""

    name: str
    build: Callable[[], onnx.ModelProto]

    def file(self, settings: Settings) -> Path:
        path = settings.model_dir / f"{self.name}.onnx"
        if not path.exists():
            with draft_of(path) as draft:
                onnx.save(self.build(), draft)
        return path


@dataclass(frozen=True)
class Model:
    name: str
    weights: HubWeights | Path
    preprocessing: Preprocessing
    architecture: str
    channels: int
    weights_id: str
    partner: Pretrained | None = None

    @property
    def space(self) -> str:
        """Equal wherever the same weights see an image in the same way."""
        identity: list[object] = [self.weights_id, self.preprocessing.model_dump()]
        if self.preprocessing.view != "sheet":
            identity += [locator_network().name, PLANT_VERSION]
        if self.partner:
            identity += [self.partner.weights.revision, self.partner.preprocessing.model_dump()]
        digest = hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()
        return f"{self.architecture}-{digest[:16]}"

    @property
    def dimension(self) -> int:
        return self.partner.weights.channels if self.partner else self.channels

    def folder(self) -> Path:
        """Where config.json and the weights lie, after downloading them if need be."""
        return (
            self.weights if isinstance(self.weights, Path) else download(self.weights.repository, self.weights.revision)
        )

    def graph(self) -> onnx.ModelProto:
        checkpoint, preprocessing = Checkpoint.read(self.folder()), self.preprocessing
        if preprocessing.view == "patches":
            partner = self.partner and (_read(self.partner.weights), self.partner.preprocessing.patches)
            return chosen_patches_graph(checkpoint, preprocessing.patches, partner)
        build = resnet_graph if self.architecture == "resnet" else dinov2_graph
        return build(checkpoint, preprocessing.width, preprocessing.height)

    @property
    def network(self) -> Network:
        return Network(self.space, self.graph)


@cache
def locator_network() -> Network:
    name = f"plant-locator-{file_digest(PLANT_HEAD)[:16]}"
    return Network(name, lambda: locator_graph(_read(DINOV2_SMALL), load_file(PLANT_HEAD)))


def _read(weights: HubWeights) -> Checkpoint:
    return Checkpoint.read(download(weights.repository, weights.revision))


def served_names(settings: EmbedderSettings) -> list[str]:
    """All that a caller over HTTP may ask for."""
    folders = sorted(weights.parent.name for weights in settings.encoder_dir.glob(f"[!.]*/{_WEIGHTS_FILE}"))
    return list(dict.fromkeys([settings.encoder, *BUILT_IN, *folders]))


def find_model(name: str, settings: EmbedderSettings) -> Model:
    """`name` is a built-in encoder, a folder under `encoder_dir`, the path of a folder, or a hub repository."""
    if name in BUILT_IN:
        weights, preprocessing = BUILT_IN[name]
        partner = PARTNERS.get(name)
        return Model(name, weights, preprocessing, weights.architecture, weights.channels, weights.revision, partner)
    for folder in (settings.encoder_dir / name, Path(name)):
        if folder.is_dir():
            return _read_folder(name, folder)
    owner, _, repository = name.partition("/")
    if owner[:1].isalnum() and repository and "/" not in repository and not Path(owner).exists():
        return _read_folder(name, download(name))
    raise NotFound(f"{name} is not a model folder, nor one of {', '.join(BUILT_IN)}.")


def _read_folder(name: str, folder: Path) -> Model:
    described = folder / PREPROCESSING_FILE
    try:
        config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
        preprocessing = Preprocessing.model_validate_json(described.read_bytes() if described.exists() else "{}")
        digest = file_digest(folder / _WEIGHTS_FILE)
    except FileNotFoundError as error:
        raise BadInput(f"{name} is not a model folder: it lacks {Path(error.filename).name}.") from error
    except ValidationError as error:
        raise BadInput(f"{PREPROCESSING_FILE} of {name} is not valid: {faults(error)}") from error
    except ValueError as error:
        raise BadInput(f"config.json of {name} is not JSON: {error}") from error
    architecture = config.get("model_type")
    if architecture not in ("resnet", "dinov2"):
        raise BadInput(f"{name} holds a model of type {architecture}; an encoder must be a ResNet or a DINOv2.")
    if preprocessing.view == "patches" and architecture != "dinov2":
        raise BadInput(f'{name} is a ResNet, and only a DINOv2 takes the view "patches".')
    channels = config["hidden_sizes"][-1] if architecture == "resnet" else config["hidden_size"]
    return Model(name, folder, preprocessing, architecture, channels, digest)


def download(repository: str, revision: str = "main") -> Path:
    """Into the hub's own cache. What is there already is used without a request."""
    from huggingface_hub import constants, hf_hub_download, logging, try_to_load_from_cache

    constants.HF_HUB_DISABLE_TELEMETRY = True
    logging.get_logger().setLevel("ERROR")  # or it prints each of its retries
    for name in ("config.json", _WEIGHTS_FILE):
        cached = try_to_load_from_cache(repository, name, revision=revision)
        try:
            file = cached if isinstance(cached, str) else hf_hub_download(repository, name, revision=revision)
        except Exception as error:  # the hub's client passes on those of several HTTP libraries
            raise Unavailable(
                f"Cannot download {name} of {repository} from {constants.ENDPOINT} ({type(error).__name__}). "
                "Check the name and the network, or copy HF_HOME from a machine that has the model."
            ) from error
    return Path(file).parent


def fetch_default(settings: Settings | None = None) -> None:
    """Readies the configured encoder, so that the service starts without a network."""
    own = EmbedderSettings(**dict(settings or {}))
    if not own.triton_url:  # there the weights are Triton's
        for network in (find_model(own.encoder, own).network, locator_network()):
            network.file(own)
