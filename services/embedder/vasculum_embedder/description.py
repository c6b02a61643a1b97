"""What an encoder is: weights and the way an image reaches them. Training and serving both follow it."""

from typing import Annotated, Literal, NamedTuple, TypeAlias

from pydantic import BaseModel, Field

Side: TypeAlias = Annotated[int, Field(ge=28, le=4096)]
Filter: TypeAlias = Literal["lanczos", "bicubic", "bilinear", "hamming", "box", "nearest"]
View: TypeAlias = Literal["sheet", "box", "blanked", "patches"]
Subsampling: TypeAlias = Literal["4:4:4", "4:2:2", "4:2:0", "4:1:1"]


class Preprocessing(BaseModel, frozen=True, extra="forbid"):
    view: View = "sheet"
    width: Side = 224
    height: Side = 224
    filter: Filter = "lanczos"
    jpeg_quality: Annotated[int, Field(ge=1, le=100)] | None = None
    jpeg_subsampling: Subsampling = "4:2:0"

    @property
    def patches(self) -> int:
        """The "patches" view keeps as many as would tile an image of this width and height."""
        return (self.width // 14) * (self.height // 14)


class HubWeights(BaseModel, frozen=True):
    repository: str
    revision: str
    architecture: str
    channels: int


class Pretrained(NamedTuple):
    weights: HubWeights
    preprocessing: Preprocessing


RESNET_18 = HubWeights(
    repository="microsoft/resnet-18",
    revision="65a5785d9156231087c481e0c7dd33a5ff6f7e3e",
    architecture="resnet",
    channels=512,
)
RESNET_50 = HubWeights(
    repository="microsoft/resnet-50",
    revision="34c2154c194f829b11125337b98c8f5f9965ff19",
    architecture="resnet",
    channels=2048,
)
DINOV2_SMALL = HubWeights(
    repository="facebook/dinov2-small",
    revision="ed25f3a31f01632728cabb09d1542f84ab7b0056",
    architecture="dinov2",
    channels=384,
)
DINOV2_BASE = HubWeights(
    repository="facebook/dinov2-base",
    revision="f9e44c814b77203eaa57a6bdbbd535f21ede1415",
    architecture="dinov2",
    channels=768,
)

_CLOSE = Preprocessing(view="patches", width=420, height=420)
_COARSE = Preprocessing(view="patches", width=280, height=280)

BUILT_IN = {
    "plant": Pretrained(DINOV2_SMALL, _CLOSE),
    "plant-fast": Pretrained(DINOV2_SMALL, _COARSE),
    "dinov2-small": Pretrained(DINOV2_SMALL, Preprocessing(width=364, height=518)),
    "resnet-50": Pretrained(RESNET_50, Preprocessing(width=666, height=1000)),
    "resnet-50-224": Pretrained(RESNET_50, Preprocessing()),
    "resnet-50-box": Pretrained(RESNET_50, Preprocessing(view="box", width=448, height=448)),
    "resnet-50-blanked": Pretrained(RESNET_50, Preprocessing(view="blanked", width=448, height=448)),
    "resnet-18": Pretrained(RESNET_18, Preprocessing()),
}
# Two networks err in different ways, so that their sum is better than either with the same time to itself.
PARTNERS = {"plant": Pretrained(DINOV2_BASE, _COARSE)}
