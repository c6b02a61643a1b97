"""Collections and their specimens."""

from datetime import datetime
from typing import Annotated, Literal, TypeAlias

from pydantic import BaseModel, ConfigDict, Field

from vasculum.darwin_core import Record, Value
from vasculum.reading import Identification, Reading, ReadingOptions

Layer: TypeAlias = Literal["read", "supplied", "corrected"]
Corrections: TypeAlias = dict[str, Value | None]
Line: TypeAlias = Annotated[str, Field(max_length=500)]


class Publication(BaseModel):
    """What a Darwin Core Archive says about the collection."""

    model_config = ConfigDict(extra="forbid")

    description: Annotated[str, Field(max_length=10_000)] | None = None
    publisher: Line | None = None
    contact_email: Line | None = None
    licence: Literal["CC0-1.0", "CC-BY-4.0", "CC-BY-NC-4.0"] | None = None
    institution_code: Line | None = None
    collection_code: Line | None = None


class CollectionSettings(BaseModel):
    model_config = ConfigDict(extra="forbid")

    title: Line | None = None
    publication: Publication = Publication()
    reading: ReadingOptions = ReadingOptions()
    protected_taxa: list[Annotated[str, Field(max_length=300)]] = Field([], max_length=100_000)


class Collection(BaseModel):
    name: str
    settings: CollectionSettings
    specimens: int


class Collections(BaseModel):
    collections: list[Collection]


class ImageInfo(BaseModel):
    sha256: str
    filename: str | None
    media_type: str
    width: int
    height: int
    size: int


class Disagreement(BaseModel):
    term: str
    values: dict[Layer, Value | None]


class Specimen(BaseModel):
    collection: str
    id: str
    revision: int
    record: Record = Field(description="The three layers merged: corrected over supplied over read")
    sources: dict[str, Layer] = Field(description="The layer that each term of `record` comes from")
    confidence: dict[str, float] = Field(description="For the terms of `record` that the machine read")
    identifications: list[Identification]
    disagreements: list[Disagreement]
    reading: Reading | None
    supplied: Record
    corrected: Corrections
    images: list[ImageInfo] = Field(description="The first is the one that is read and searched")
    protected: bool
    reviewed_by: str | None
    reviewed_at: datetime | None
    created_at: datetime
    updated_at: datetime


class SpecimenPage(BaseModel):
    specimens: list[Specimen]
    total: int
    next: str | None = Field(description="Pass as `after` for the next page")


class Correction(BaseModel):
    model_config = ConfigDict(extra="forbid")

    record: Corrections = Field({}, description="Terms to set; null empties a term")
    revert: list[str] = Field([], description="Terms whose correction is withdrawn")
    reviewed: bool | None = None
    protected: bool | None = Field(None, description="Flag the locality as sensitive")
    revision: int | None = Field(None, description="Refuse with 409 unless the specimen is still at this revision")
