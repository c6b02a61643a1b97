"""What the gateway and the search service say to each other about the index."""

from pydantic import BaseModel, Field

from vasculum.darwin_core import Record
from vasculum.filters import Filters


class SpecimenRef(BaseModel, frozen=True):
    collection: str
    id: str


class Point(SpecimenRef, frozen=True):
    record: Record = {}
    protected: bool = False


class Points(BaseModel):
    """Context of the vectors to store, one point a row."""

    points: list[Point]


class SpecimenRefs(BaseModel):
    specimens: list[SpecimenRef]
    next: str | None = None


class Count(BaseModel):
    count: int


class IndexStatus(BaseModel):
    points: int = 0
    unindexed: int = Field(0, description="Points that are searched by a scan, until the graph is next built.")


class Query(BaseModel):
    """Context of the vector to search with."""

    collections: list[str]
    limit: int = Field(10, ge=1)
    offset: int = Field(0, ge=0)
    exclude: SpecimenRef | None = None
    filters: Filters = Filters()
    sees_protected: bool = Field(False, description="If not, no protected specimen passes a date or distance filter.")


class Neighbour(SpecimenRef, frozen=True):
    score: float


class Neighbours(BaseModel):
    hits: list[Neighbour]
