"""Name completion and synonymy, from the imported checklist."""

from typing import Annotated

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel, Field

from vasculum_reader.names.checklist import Checklist
from vasculum_reader.names.synonymy import with_synonyms

router = APIRouter(prefix="/v1/names", tags=["names"])


class Completion(BaseModel):
    scientificName: str
    family: str | None


class Completions(BaseModel):
    names: list[Completion]


class Names(BaseModel):
    names: list[Annotated[str, Field(max_length=500)]]


class NamesAsked(Names):
    names: list[Annotated[str, Field(max_length=500)]] = Field(max_length=1000)


def _checklist(request: Request) -> Checklist | None:
    checklist: Checklist | None = request.app.state.interpreter.checklists.get()
    return checklist


@router.get("")
def complete_name(
    request: Request, prefix: Annotated[str, Query(max_length=200)], limit: Annotated[int, Query(ge=1, le=100)] = 10
) -> Completions:
    """Names that begin with the prefix, without authors. None without a checklist."""
    checklist = _checklist(request)
    entries = checklist.completions(prefix, limit) if checklist and prefix.strip() else []
    return Completions(names=[Completion(scientificName=e.name.canonical, family=e.family or None) for e in entries])


@router.post("/synonyms")
def list_synonyms(request: Request, asked: NamesAsked) -> Names:
    """The names given, without authors, their synonyms and accepted names, and the members of a family."""
    return Names(names=with_synonyms(asked.names, _checklist(request)))
