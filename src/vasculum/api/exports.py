"""What an export holds, and in which format."""

from datetime import datetime
from typing import Annotated, Literal, TypeAlias

from pydantic import BaseModel, ConfigDict, Field

from vasculum.api.moments import COMPARABLE

ExportFormat: TypeAlias = Literal[
    "csv", "jsonl", "dwca", "symbiota", "symbiota-full", "specify", "xml", "rdf", "parquet"
]
DateForm: TypeAlias = Literal["yyyy-mm-dd", "dd/mm/yyyy", "mm/dd/yyyy", "dd.mm.yyyy", "dd-mm-yyyy", "mm-dd-yyyy"]

PUBLICATION_FORMATS = ("dwca", "xml", "rdf")


class ExportOptions(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format: ExportFormat = "csv"
    reviewed: bool = Field(False, description="Only records that a person has reviewed")
    sure: bool = Field(False, description="Leave out what the machine is unsure of and nobody has reviewed")
    since: Literal["last"] | Annotated[datetime, COMPARABLE] | None = Field(
        None, description="Only records changed since a time, or since your last export with the same options"
    )
    public: bool = Field(False, description="As a read-only key gets it: no protected localities, no working data")
    with_protected: bool | None = Field(
        None, description="Include protected localities. By default dwca, xml and rdf do not, and the others do"
    )
    with_images: bool = Field(False, description="dwca: put the original images into the archive")
    date_form: DateForm = Field("yyyy-mm-dd", description="specify: the date format of your database")
    index: str | None = Field(None, description="parquet: the index whose vectors are wanted")
