"""Batch imports: their options, their dry run and their report."""

from typing import Annotated, Literal, TypeAlias

from pydantic import BaseModel, ConfigDict, Field

from vasculum.darwin_core import Record
from vasculum.dates import DateOrder

Outcome: TypeAlias = Literal["created", "updated", "unchanged", "failed"]
ItemStatus: TypeAlias = Literal["pending", "waiting", Outcome]
SourceKind: TypeAlias = Literal["table", "archive", "images", "iiif", "jacq"]
Address: TypeAlias = Annotated[str, Field(max_length=4000)]


class ImportOptions(BaseModel):
    model_config = ConfigDict(extra="forbid")

    mapping: dict[str, str | None] = Field(
        {}, description="Header to Darwin Core term or other target; null keeps the column aside. In a form: JSON"
    )
    date_order: DateOrder | None = Field(None, description="For dates such as 03/04/1950")
    images: Address | None = Field(None, description="Folder, bucket or URL below which a table's file names lie")
    skip_images: bool = Field(False, description="Take the records alone")
    in_place: bool = Field(False, description="Refer to originals where they lie, and keep only thumbnails")
    name_pattern: Annotated[str, Field(max_length=200)] | None = Field(
        None, description="Regular expression whose first group finds the catalogue number in a file name"
    )
    match: Literal["name", "barcode"] | None = Field(None, description="What decides an image's specimen")
    reread: bool = Field(False, description="Fetch and read images again although they seem unchanged")
    webhook_url: Address | None = None
    webhook_secret: Annotated[str, Field(min_length=16, max_length=200)] | None = None


class Column(BaseModel):
    header: str
    target: str | None = Field(description="None: kept with the specimen, outside its record")
    example: str = ""


class ImportItem(BaseModel):
    """One row or one image."""

    number: int
    source: str = Field(description="'row 12', a file name or a URL")
    status: ItemStatus = Field(description="`waiting` is for the caller to upload")
    specimen: str | None = None
    error: str | None = None
    warnings: list[str] = []


class PreviewItem(ImportItem):
    record: Record = {}


class ImportPreview(BaseModel):
    """What an import would do."""

    kind: SourceKind
    records: int
    images: int
    columns: list[Column] = []
    targets: list[str] = Field([], description="All that `mapping` may name")
    blockers: list[str] = Field([], description="Why the import would be refused as it stands")
    notes: list[str] = []
    sample: list[PreviewItem] = Field([], description="The first 20 items")
    flagged: list[PreviewItem] = Field([], description="The first 100 rows with a warning or an error")
    flagged_total: int = 0


class Tally(BaseModel):
    """The `result` of an import job."""

    created: int = 0
    updated: int = 0
    unchanged: int = 0
    failed: int = 0
    with_warnings: int = 0


class ImportReport(BaseModel):
    items: list[ImportItem]
    next: int | None = Field(description="Pass as `after` for the next page")


class AwaitedImage(BaseModel):
    specimen: str
    name: str


class AwaitedImages(BaseModel):
    images: list[AwaitedImage]
    next: int | None
