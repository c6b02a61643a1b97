"""What the gateway asks of the search service beyond neighbours. It answers with sheets that bear no record."""

from pydantic import BaseModel

from vasculum.api.curation import CollectionMap, Method
from vasculum.darwin_core import Record
from vasculum.taxa import Rank
from vasculum.wire.index import SpecimenRef

LOOKALIKE = 0.9
"""The least similarity at which two images may be copies. Their pixels decide."""


class IdentifyRequest(BaseModel):
    """Context of the vector to identify."""

    collections: list[str]
    method: Method = "linear"
    revision: str = ""
    """Changes whenever the collections do; the classifier is then fitted again."""
    exclude: SpecimenRef | None = None
    """The stored specimen that is being identified, which must not vouch for itself."""
    record: Record = {}
    """What its label says."""


class HeadRequest(BaseModel):
    """Context of the features of reference photos: the species of each row."""

    names: list[str]


class CollectionRequest(BaseModel):
    space: str
    collection: str


class MislabelRequest(CollectionRequest):
    rank: Rank = "species"
    between: list[str] = []


class MapRequest(CollectionRequest):
    previous: CollectionMap | None = None
    """Specimens keep their places on it, and new ones are placed among them, unless it has been outgrown."""
    laid_out: int = 0
    """How many specimens `previous` had when it was laid out."""


class Layout(BaseModel):
    map: CollectionMap
    laid_out: int


class Lookalikes(BaseModel):
    """Pairs whose vectors are nearly equal. The first of each is in the collection asked about."""

    pairs: list[tuple[SpecimenRef, SpecimenRef]]
