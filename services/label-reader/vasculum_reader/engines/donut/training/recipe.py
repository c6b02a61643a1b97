"""The choices of one training run. The defaults are the HeR-T paper's."""

from pathlib import Path
from typing import Literal, TypeAlias

from pydantic import BaseModel, Field, NonNegativeInt, PositiveFloat, PositiveInt

Geometry: TypeAlias = Literal["tiny", "base"]

SCRATCH = "scratch"


class Recipe(BaseModel, frozen=True):
    base: str = "naver-clova-ix/donut-base"
    geometry: Geometry = "base"
    """Of a model made from scratch."""
    width: int = Field(1200, ge=32, le=4096)
    height: int = Field(1600, ge=32, le=4096)
    views: Literal["both", "sheets", "labels"] = "both"
    screen: bool = True
    rendered: NonNegativeInt | None = None
    """Made-up labels to mix in. By default, a quarter as many as the other examples."""
    fonts: Path | None = None
    epochs: PositiveInt = 20
    batch_size: PositiveInt = 4
    learning_rate: PositiveFloat | None = None
    patience: PositiveInt = 7
    validation: PositiveInt = 500
    """The most sheets to hold out. Never more than a tenth are."""
    seed: NonNegativeInt = 0
