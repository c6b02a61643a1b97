"""A plot photo's survey: how it is made and what it found."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from vasculum.api.curation import Analysis


class Tiling(BaseModel, extra="forbid"):
    mode: Literal["tiles", "global", "window", "hybrid"] = Field(
        "tiles", description="Tiles one by one, or a single pass over the whole photo with that kind of attention."
    )
    scales: list[Annotated[int, Field(ge=1, le=12)]] = Field(
        [1, 2, 3, 4, 5, 6], min_length=1, max_length=12, description="Scale n cuts the photo into n x n tiles."
    )
    windows: int = Field(3, ge=1, le=6, description="A single pass sees the photo as this many windows a side.")
    jpeg_quality: int = Field(85, ge=0, le=100, description="Re-encoding after each resize; 0 leaves it out.")

    @property
    def grids(self) -> list[int]:
        return sorted(set(self.scales)) if self.mode == "tiles" else [self.windows]


class QuadratOptions(Tiling):
    top_per_tile: int = Field(0, ge=0, description="Only so many species of each tile count; 0 keeps all.")
    pooling: Literal["max", "mean", "quantile"] = "max"
    quantile: float = Field(0.95, ge=0, le=1)
    threshold: float | None = Field(None, ge=0, le=1, description="The least score of a species that is reported.")
    max_species: int = Field(15, ge=1, le=15)


class QuadratRequest(QuadratOptions):
    collection: str | None = Field(None, description="Of reference photos. May be left out where there is only one.")
    model: str | None = Field(None, description="Instead, a checkpoint with a classifier that the embedder serves.")
    wait: float = Field(120, ge=0, le=600, description="Seconds to wait for the collection's head to be fitted.")


class Sighting(BaseModel):
    box: tuple[float, float, float, float] = Field(description="Left, top, right, bottom as shares of the photo.")
    scale: int
    probability: float


class SpeciesSeen(BaseModel):
    name: str
    score: float
    tiles: list[Sighting] = Field(description="Where it was seen, surest first.")


class Survey(Analysis):
    """`computed_at` and `job` are those of a collection's head."""

    species: list[SpeciesSeen] = Field(default_factory=list)
    threshold: float = 0
    tiles: int = 0
