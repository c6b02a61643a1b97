"""Vectors, similar sheets and the indexes that find them."""

from typing import Literal, TypeAlias

from pydantic import BaseModel, Field

from vasculum.darwin_core import Record
from vasculum.filters import Filters

Order: TypeAlias = Literal["similarity", "date", "place", "collector"]


class Embedding(BaseModel):
    source: str | None
    space: str
    embedding: list[float]


class Scope(BaseModel, extra="forbid"):
    """What an image is compared with."""

    collections: list[str] = Field([], description="By default a stored specimen's own, or all for an upload.")
    index: str | None = Field(None, description="By default each collection's default index.")
    region: str | None = Field(None, description="left,top,right,bottom as shares of the upright image.")


class SearchOptions(Scope, Filters):
    limit: int = Field(10, ge=1, le=1000)
    offset: int = Field(0, ge=0, le=10_000)
    sort: Order = "similarity"
    among: int = Field(100, ge=1, le=10_000, description="Any other order is that of this many nearest sheets.")


class Sheet(BaseModel):
    collection: str
    id: str
    record: Record = {}


class Mask(BaseModel):
    box: list[float] = Field(description="left, top, right, bottom as shares; the whole image if it shows no plant")
    mask: str = Field(description="A PNG in base64, white where the plant is")
    coverage: float = Field(description="The plant's share of the image")


class Hit(Sheet):
    score: float = Field(description="Cosine similarity of the two images, at most 1.")


class Hits(BaseModel):
    hits: list[Hit]
    next_offset: int | None = Field(None, description="The `offset` of the next page, if there is one.")
    not_searched: list[str] = Field([], description="Collections left out because they have another encoder.")


class IndexOrder(BaseModel, extra="forbid"):
    model: str | None = Field(None, description="An encoder that the embedder serves; by default its default.")
    default: bool = Field(False, description="Make it the default index once it is complete.")
    skip_unreadable: bool = Field(False, description="Complete it even if some images can no longer be read.")


class NamedIndex(BaseModel):
    name: str
    model: str
    space: str
    default: bool = Field(description="Searched when a request names no index.")
    ready: bool
    job: str | None = Field(None, description="The job that builds it, until it is ready.")


class NamedIndexes(BaseModel):
    indexes: list[NamedIndex]
