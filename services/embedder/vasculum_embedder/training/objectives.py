"""The four ways to teach a backbone. Each adds a head, which serving leaves off."""

import random
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from vasculum.training.processes import from_all_processes
from vasculum_embedder.graphs.builder import IMAGENET_MEAN, IMAGENET_SPREAD


class Objective(nn.Module):
    """A batch is `pictures` (examples, pictures of an example, height, width, RGB bytes) and their `classes`."""

    def __init__(self, backbone: Any, head: nn.Module) -> None:
        super().__init__()
        self.backbone, self.head = backbone.to(memory_format=torch.channels_last), head

    def forward(self, pictures: Tensor) -> Tensor:
        mean, spread = (torch.as_tensor(each, device=pictures.device) for each in (IMAGENET_MEAN, IMAGENET_SPREAD))
        standardised = ((pictures.flatten(0, 1) - mean) / spread).permute(0, 3, 1, 2)
        outputs: Tensor = self.head(self.backbone(standardised).pooler_output.flatten(1))
        return outputs.float().reshape(*pictures.shape[:2], *outputs.shape[1:])

    def loss(self, pictures: Tensor, classes: Tensor) -> Tensor:
        raise NotImplementedError

    def score(self, pictures: Tensor, classes: Tensor) -> Tensor:
        return -self.loss(pictures, classes)


class SimClr(Objective):
    """Two crops of a sheet are drawn together, and pushed from the crops of every other sheet."""

    def __init__(self, backbone: Any, channels: int, temperature: float) -> None:
        super().__init__(backbone, nn.Sequential(nn.Linear(channels, 1024), nn.ReLU(), nn.Linear(1024, 256)))
        self.temperature = temperature

    def loss(self, pictures: Tensor, classes: Tensor) -> Tensor:
        pairs = self(pictures)
        return nt_xent(from_all_processes(pairs) if self.training else pairs, self.temperature)


def nt_xent(pairs: Tensor, temperature: float) -> Tensor:
    views = functional.normalize(pairs.flatten(0, 1), dim=1)
    with torch.autocast(views.device.type, enabled=False):  # the temperature magnifies rounding
        similarity = views @ views.T / temperature
    index = torch.arange(len(views), device=views.device)
    return functional.cross_entropy(similarity.masked_fill(index[:, None] == index, -torch.inf), index ^ 1)


class Triplet(Objective):
    """A sheet is drawn nearer to one of its own class than to one of another."""

    def __init__(self, backbone: Any) -> None:
        super().__init__(backbone, nn.Identity())

    def loss(self, pictures: Tensor, classes: Tensor) -> Tensor:
        anchor, kin, stranger = functional.normalize(self(pictures), dim=2).unbind(1)
        return functional.triplet_margin_loss(anchor, kin, stranger, margin=0.2)


class TripletChooser:
    def __init__(self, classes: Sequence[int], candidates: Sequence[int]) -> None:
        self._classes = classes
        self._members: dict[int, list[int]] = defaultdict(list)
        for index in candidates:
            self._members[classes[index]].append(index)
        self._present = list(self._members)

    def __call__(self, anchor: int) -> list[int]:
        """The only sheet of its class is its own kin, in another variation."""
        own = self._classes[anchor]
        members = self._members.get(own, [])
        kin = next((index for index in random.sample(members, min(2, len(members))) if index != anchor), anchor)
        other = next(each for each in random.sample(self._present, 2) if each != own)
        return [anchor, kin, random.choice(self._members[other])]


class Autoencoder(Objective):
    """The sheet is redrawn from 256 numbers."""

    def __init__(self, backbone: Any, channels: int) -> None:
        layers: list[nn.Module] = [nn.Linear(channels, 256), nn.Linear(256, 256 * 16), nn.Unflatten(1, (256, 4, 4))]
        for width in (256, 128, 64, 32, 16):
            layers += [nn.Upsample(scale_factor=2), nn.Conv2d(width, width // 2, 3, padding=1, bias=False)]
            layers += [nn.BatchNorm2d(width // 2), nn.ReLU()]
        super().__init__(backbone, nn.Sequential(*layers, nn.Conv2d(8, 3, 3, padding=1), nn.Sigmoid()))

    def loss(self, pictures: Tensor, classes: Tensor) -> Tensor:
        drawn = self(pictures)[:, 0]
        original = functional.adaptive_avg_pool2d(pictures[:, 0].permute(0, 3, 1, 2) / 255, drawn.shape[-2:])
        return functional.mse_loss(drawn, original)


class Classifier(Objective):
    def __init__(self, backbone: Any, channels: int, class_count: int) -> None:
        first = [nn.BatchNorm1d(channels), nn.Dropout(0.25), nn.Linear(channels, 512), nn.ReLU()]
        super().__init__(
            backbone, nn.Sequential(*first, nn.BatchNorm1d(512), nn.Dropout(), nn.Linear(512, class_count))
        )

    def loss(self, pictures: Tensor, classes: Tensor) -> Tensor:
        return functional.cross_entropy(self(pictures)[:, 0], classes)

    def score(self, pictures: Tensor, classes: Tensor) -> Tensor:
        right: Tensor = self(pictures)[:, 0].argmax(1) == classes
        return right.float().mean()
