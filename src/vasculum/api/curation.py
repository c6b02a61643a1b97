"""The answers to a curator's questions, as the gateway gives them and the client returns them."""

from datetime import datetime
from typing import Annotated, Literal, TypeAlias

from pydantic import BaseModel, Field

from vasculum.api.search import Hit, Scope, Sheet
from vasculum.darwin_core import Record
from vasculum.taxa import Rank

Basis: TypeAlias = Literal["image", "gathering", "neighbouring numbers"]
Method: TypeAlias = Literal["linear", "neighbours"]


class IdentifyOptions(Scope):
    method: Method = Field("linear", description="A head fitted on the determined sheets, or a vote of the nearest.")


class UploadIdentifyOptions(IdentifyOptions):
    read_label: bool = Field(False, description="Also read the label, and say if it disagrees with the image.")


class Candidate(BaseModel):
    name: str
    probability: float
    support: list[Hit] = Field([], description="The most similar sheets of this name, types first.")


class Disagreement(BaseModel):
    rank: Rank
    label: str
    image: str
    probability: float = Field(description="Of the name that the image suggests.")


class Identification(BaseModel):
    unknown: bool = Field(description="Nothing determined is close enough to name the plant; the ranks are empty.")
    not_searched: list[str] = Field([], description="Collections left out because they have another encoder.")
    reason: str | None = None
    family: list[Candidate] = []
    genus: list[Candidate] = []
    species: list[Candidate] = []
    disagreement: Disagreement | None = Field(None, description="The highest rank at which label and image differ.")


class WaitOptions(BaseModel, extra="forbid"):
    wait: float = Field(20, ge=0, le=120, description="Seconds to wait for a result that has to be computed.")


class PageOptions(WaitOptions):
    limit: int = Field(100, ge=1, le=1000)
    offset: int = Field(0, ge=0)
    dismissed: bool = Field(False, description="List the dismissed findings instead.")


class MislabelOptions(PageOptions):
    rank: Rank | None = Field(None, description="By default that of the names in `between`, or else species.")
    between: list[Annotated[str, Field(max_length=100)]] = Field(
        [], max_length=10, description="Judge only these taxa, such as a pair of genera."
    )


class Analysis(BaseModel):
    """Work over a whole collection. With status 202 there is no result yet: follow `job` and ask again."""

    computed_at: datetime | None = None
    job: str | None = Field(None, description="The job that is computing a newer result.")


class Mislabel(Sheet):
    label: str
    suggested: str
    probability: float = Field(description="Of the suggested name, by a model that never saw this sheet.")
    label_probability: float
    evidence: list[Hit] = Field([], description="The most similar sheets that bear the suggested name.")
    dismissed: bool = False


class Mislabels(Analysis):
    rank: Rank = "species"
    judged: int = 0
    too_few: dict[str, int] = Field({}, description="Taxa with too few sheets to judge, and their counts.")
    total: int = 0
    mislabels: list[Mislabel] = []


class MislabelDismissal(BaseModel):
    id: str = Field(max_length=200)
    label: str = Field(max_length=200, description="The name found right. Under another, the sheet is judged anew.")
    dismissed: bool = True


class DuplicateDismissal(BaseModel):
    key: str = Field(max_length=200)
    dismissed: bool = True


class DuplicateGroup(BaseModel):
    key: str = Field(description="Names the group when it is dismissed.")
    kind: Literal["image", "gathering"]
    specimens: list[Sheet]
    conflicts: list[str] = Field([], description="The determinations, where they contradict each other.")
    dismissed: bool = False


class Duplicates(Analysis):
    total: int = 0
    duplicates: list[DuplicateGroup] = []


class Suggestion(BaseModel):
    """Values for terms that the sheet lacks. To accept them, send them as a correction."""

    basis: Basis
    sources: list[Sheet]
    values: Record


class Suggestions(BaseModel):
    suggestions: list[Suggestion]


class Column(BaseModel):
    names: list[str] = []
    codes: list[int] = Field([], description="For each point an index into `names`, or -1.")


class CollectionMap(Analysis):
    """Parallel arrays, one entry a specimen. Coordinates lie between 0 and 1."""

    ids: list[str] = []
    x: list[float] = []
    y: list[float] = []
    cluster: list[int] = []
    year: list[int | None] = []
    family: Column = Column()
    genus: Column = Column()
    species: Column = Column()
    country: Column = Column()


class Placement(BaseModel):
    x: float
    y: float
    cluster: int
