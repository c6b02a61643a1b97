"""From a plot photo to one row of features for each tile."""

import io
import threading
from collections import OrderedDict
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
import onnx
from PIL import Image
from pydantic import NonNegativeInt

from vasculum.api.quadrats import Tiling
from vasculum.digests import file_digest
from vasculum.errors import BadInput
from vasculum.images import Pixels, open_image
from vasculum.parallel import in_order
from vasculum.quadrats.head import SpeciesHead
from vasculum.runners import Runner, Tensor
from vasculum.runners.openvino import OpenVinoRunner
from vasculum.wire import Vectors
from vasculum_embedder.graphs.builder import Checkpoint
from vasculum_embedder.graphs.resnet import resnet_graph
from vasculum_embedder.models import Model, Network, find_model
from vasculum_embedder.quadrats.cache import FeatureCache
from vasculum_embedder.quadrats.graphs import GLOBAL_EVERY, tile_graph
from vasculum_embedder.settings import EmbedderSettings

_TILE = 224
_MOST_TOKENS = 13_000  # the paper's single pass has 12,321; attention's memory grows with the square
_KEPT_NETWORKS = 3


class QuadratSettings(EmbedderSettings):
    quadrat_encoder: str = "dinov2-small"
    quadrat_cache_bytes: NonNegativeInt = 2**30


def cut_tiles(pixels: Pixels, side: int, scale: int, jpeg_quality: int) -> Pixels:
    """Row by row. The paper crops the photo to a square; here it is stretched, so that no plant is cut off."""
    image = Image.fromarray(pixels).resize((side * scale, side * scale), Image.Resampling.LANCZOS)
    if jpeg_quality:
        image.save(encoded := io.BytesIO(), "JPEG", quality=jpeg_quality, subsampling="4:2:2")
        image = Image.open(encoded)
    return np.array(image).reshape(scale, side, scale, side, 3).swapaxes(1, 2).reshape(-1, side, side, 3).copy()


class TileEncoder:
    """Safe to call from several threads."""

    def __init__(self, model: Model, settings: QuadratSettings) -> None:
        self.model, self._settings = model, settings
        # A built-in encoder's own size is meant for whole sheets.
        self._side = model.preprocessing.width if isinstance(model.weights, Path) else _TILE
        self.space = f"tiles-{model.weights_id[:16]}-{self._side}"
        self._cache = FeatureCache(settings.data_dir / "tile-features", settings.quadrat_cache_bytes)
        self._runners: OrderedDict[str, Runner] = OrderedDict()
        self._loading = threading.Lock()

    def features(self, photo: Path, tiling: Tiling) -> Vectors:
        """In the order of `tiling.grids`, each row by row."""
        image, digest = open_image(photo, self._settings.max_pixels), file_digest(photo)
        stretch = max(image.width, image.height) / min(image.width, image.height)
        # For a plot always enough for six tiles a side, so that a scale's features do not depend on the others.
        across = 1 if tiling.grids == [1] else max(6, *tiling.grids)
        decoded = cache(lambda: image.pixels(round(self._side * across * min(stretch, 2) * 1.5)))

        def of_scale(scale: int) -> Tensor:
            identity = f"{self.space} {digest} {tiling.mode} {scale} {tiling.jpeg_quality}"
            return self._cache.get(
                identity, lambda: self._run(cut_tiles(decoded(), self._side, scale, tiling.jpeg_quality), tiling)
            )

        return Vectors(self.space, np.concatenate([of_scale(scale) for scale in tiling.grids]))

    def own_head(self) -> SpeciesHead:
        """The classifier that a fine-tuned checkpoint brings along."""
        checkpoint = Checkpoint.read(self.model.folder())
        layer = "classifier.1" if self.model.architecture == "resnet" else "classifier"
        if f"{layer}.weight" not in checkpoint.tensors:
            raise BadInput(
                f"{self.model.name} has no classifier in its weights. Fit a head on reference photos instead."
            )
        weights, names = checkpoint[f"{layer}.weight"], checkpoint.config.get("id2label", {})
        if any(str(label) not in names for label in range(len(weights))):
            raise BadInput(f"id2label in config.json of {self.model.name} does not name all {len(weights)} classes.")
        ordered = [names[str(label)] for label in range(len(weights))]
        return SpeciesHead(
            model=self.model.name, space=self.space, names=ordered, weights=weights, bias=checkpoint[f"{layer}.bias"]
        )

    def _run(self, tiles: Pixels, tiling: Tiling) -> Tensor:
        if tiling.mode == "tiles":
            runner = self._runner(self.space, self._graph)
            outcomes = in_order(lambda tile: runner.run(tile[None])[0], tiles, self._settings.workers)
            return np.concatenate([outcome.result() for _, outcome in outcomes])
        if self.model.architecture != "dinov2":
            raise BadInput(f"A single pass needs a DINOv2; {self.model.name} is a {self.model.architecture}.")
        if len(tiles) * (self._side // 14) ** 2 > _MOST_TOKENS:
            raise BadInput(f"{tiling.windows} windows a side exceed the limit of {_MOST_TOKENS:,} tokens a pass.")
        name = f"{self.space}-{tiling.mode}-{tiling.windows}"
        return self._runner(name, lambda: self._graph(tiling.windows, GLOBAL_EVERY[tiling.mode])).run(tiles)[0]

    def _graph(self, windows: int = 1, global_every: int = 0) -> onnx.ModelProto:
        checkpoint = Checkpoint.read(self.model.folder())
        if self.model.architecture == "resnet":
            return resnet_graph(checkpoint, self._side, self._side)
        return tile_graph(checkpoint, self._side, windows, global_every)

    def _runner(self, name: str, build: Callable[[], onnx.ModelProto]) -> Runner:
        with self._loading:
            streams = self._settings.workers if name == self.space else 1
            runner = self._runners.pop(name, None) or OpenVinoRunner(Network(name, build).file(self._settings), streams)
            self._runners[name] = runner
            if len(self._runners) > _KEPT_NETWORKS:
                self._runners.popitem(last=False)
            return runner


def load_tile_encoder(name: str | None, settings: QuadratSettings) -> TileEncoder:
    return TileEncoder(find_model(name or settings.quadrat_encoder, settings), settings)
