"""A reading: what any engine made of one sheet or one label text."""

import re
from typing import Annotated, Literal, Self, TypeAlias

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from vasculum.darwin_core import Record
from vasculum.patterns import check_repeats

SURE = 0.9
"""A term at or above this confidence can be accepted unseen."""

NEVER_PROOFREAD = "verbatimLabel"
"""A review does not check the whole text, so it neither waits for this term nor vouches for it."""

MAX_TEXT_CHARACTERS = 50_000

Box: TypeAlias = tuple[float, float, float, float]
"""Left, top, right and bottom, as shares of the image's width and height after EXIF rotation."""

Origin: TypeAlias = Literal["read", "barcode", "corrected", "derived"]
LabelKind: TypeAlias = Literal["collector", "determination", "type", "barcode", "stamp", "ruler", "chart", "other"]


class Evidence(BaseModel):
    origin: Origin
    text: str
    boxes: list[Box] = []


class Identification(BaseModel):
    """One determination in a specimen's history."""

    scientificName: str | None = None
    verbatimIdentification: str | None = None
    identificationQualifier: str | None = None
    identifiedBy: str | None = None
    dateIdentified: str | None = None
    typeStatus: str | None = None
    label: int | None = Field(None, description="Position in `labels` of the label that bears it")


class Label(BaseModel):
    kind: LabelKind
    text: str
    box: Box | None = None
    rotation: int = Field(0, description="Degrees clockwise by which the label lies turned in the image")


class Barcode(BaseModel):
    text: str
    format: str
    box: Box


class Reading(BaseModel):
    source: str | None = None
    record: Record = {}
    confidence: dict[str, float] = {}
    evidence: dict[str, Evidence] = {}
    identifications: list[Identification] = []
    labels: list[Label] = []
    barcodes: list[Barcode] = []
    warnings: list[str] = []
    text: str = ""


class ReadingOptions(BaseModel):
    """What a collection knows about its sheets that a single label cannot tell."""

    model_config = ConfigDict(extra="forbid")

    date_order: Literal["day-first", "month-first"] | None = None
    earliest_year: Annotated[int, Field(ge=1500, le=2200)] | None = None
    latest_year: Annotated[int, Field(ge=1500, le=2200)] | None = None
    catalog_pattern: Annotated[str, Field(max_length=200)] | None = Field(
        None, description="Regular expression that the collection's catalogue numbers match"
    )

    @field_validator("catalog_pattern")
    @classmethod
    def _compiles(cls, pattern: str | None) -> str | None:
        try:
            re.compile(pattern or "")
        except (re.error, OverflowError) as error:
            raise ValueError(f"not a regular expression: {error}") from error
        check_repeats(pattern or "")
        return pattern

    @model_validator(mode="after")
    def _years_in_order(self) -> Self:
        if (self.earliest_year or 0) > (self.latest_year or 9999):
            raise ValueError("earliest_year is after latest_year")
        return self


class LabelText(BaseModel):
    text: str = Field(max_length=MAX_TEXT_CHARACTERS)
    options: ReadingOptions = ReadingOptions()
