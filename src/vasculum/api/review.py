"""Review and supervision: selections, the queue, changes, batches and their samples."""

from datetime import datetime
from typing import Annotated, Literal, Self, TypeAlias

from pydantic import AwareDatetime, BaseModel, Field, model_validator

from vasculum.api.moments import COMPARABLE
from vasculum.darwin_core import Value

Words: TypeAlias = Annotated[str, Field(max_length=500)]
Name: TypeAlias = Annotated[str, Field(min_length=1, max_length=200, pattern=r"\S")]
Year: TypeAlias = Annotated[int, Field(ge=1000, le=9999)]


class SpecimenFilter(BaseModel, extra="forbid"):
    """Every filter given must hold. Case and accents are ignored."""

    q: Words = Field("", description="Words of the labels or the record")
    family: Words = ""
    genus: Words = ""
    species: Words = Field("", description="A binomial; authors and lower ranks are ignored")
    country: Words = Field("", description="A name or an ISO 3166 code")
    collector: Words = Field("", description="Words that must all occur among the collectors' names")
    type_status: Words = Field("", description='A kind such as "isotype", or "type" for any kind')
    year_from: Year | None = None
    year_to: Year | None = None
    state: Literal["waiting", "sure", "doubtful", "reviewed", "unseen"] | None = Field(
        None, description="Waiting for review (with no doubts, or some), reviewed by a person, or accepted unseen"
    )
    has_image: bool | None = None
    batch: int | None = Field(None, ge=0, lt=2**63)


class Selection(SpecimenFilter):
    ids: list[str] | None = Field(None, max_length=10_000, description="Only these specimens")


class Queue(BaseModel):
    ids: list[str] = Field(description="The most doubtful first")
    total: int
    sampled: list[str] = Field(description="Those of `ids` that are in a sample: their sure values need checking too")


class Change(BaseModel):
    revision: int
    holder: str
    at: datetime
    term: str = Field(description="A Darwin Core term, or the flag `reviewed` or `protected`")
    old: bool | Value | None
    new: bool | Value | None
    undone_by: str | None
    undone_at: datetime | None


class History(BaseModel):
    changes: list[Change] = Field(description="Newest first")
    accepted: list[str] = Field(description="Terms whose present values were accepted unseen")


class Undo(BaseModel, extra="forbid"):
    revision: int = Field(ge=1, lt=2**63, description="The revision whose changes are taken back")


class BulkEdit(BaseModel, extra="forbid"):
    selection: Selection
    term: str
    value: Value | None = Field(description="null empties the term")
    overwrite: bool = Field(False, description="Also where somebody has already corrected this term")

    @model_validator(mode="after")
    def _is_one_value(self) -> Self:
        if self.term.lower().removeprefix("dwc:") == "occurrenceid":
            raise ValueError("an occurrenceID belongs to one specimen and cannot be set across a selection")
        return self


class Rollback(BaseModel, extra="forbid"):
    holder: Name
    since: Annotated[AwareDatetime, COMPARABLE] | None = None
    until: Annotated[AwareDatetime, COMPARABLE] | None = None


class Reviewer(BaseModel):
    holder: str
    reviewed: int = 0
    changes: int = Field(0, description="Values changed and not undone")
    last_change: datetime | None = None


class Reviewers(BaseModel):
    reviewers: list[Reviewer]


class Assignment(BaseModel, extra="forbid"):
    assignee: Name | None = Field(None, description="The holder of a key that may write")


class NewBatch(Assignment):
    name: Name
    selection: Selection = Field(Selection(), description="Of these, the sheets that wait for review in no batch")
    size: int | None = Field(None, ge=1, lt=2**31, description="At most so many, in the order of their ids")


class Batch(BaseModel):
    id: int
    name: str
    assignee: str | None
    created_at: datetime
    specimens: int
    waiting: int
    sampled: int
    sample_waiting: int


class Batches(BaseModel):
    batches: list[Batch]


class SampleSize(BaseModel, extra="forbid"):
    size: int = Field(50, ge=1, le=5000, description="A sample that is smaller grows to this size")


class ErrorRate(BaseModel):
    term: str
    checked: int = Field(description="Sure values on the reviewed sheets of the sample")
    wrong: int = Field(description="Those that no longer stand after review")
    rate: float
    upper_bound: float = Field(description="The upper end of the rate's 95% Wilson interval")


class Sample(BaseModel):
    size: int
    waiting: int
    terms: list[ErrorRate]


class Acceptance(BaseModel, extra="forbid"):
    terms: list[str] = Field(min_length=1, max_length=300)


class Count(BaseModel):
    name: str
    specimens: int


class Overview(BaseModel):
    specimens: int
    with_image: int
    waiting: int
    sure: int = Field(description="Of those waiting")
    doubtful: int = Field(description="Of those waiting")
    reviewed: int
    unseen: int
    protected: int
    families: int
    genera: int
    species: int
    largest_genera: list[Count]


class Completion(BaseModel):
    scientificName: str
    family: str | None


class Completions(BaseModel):
    names: list[Completion]


class Vocabulary(BaseModel):
    terms: dict[str, str] = Field(description="Each Darwin Core term and its class")
    sure: float = Field(description="The confidence from which a value counts as sure")


class Encoders(BaseModel):
    default: str = Field(description="The one that a new collection gets")
    models: list[str]
