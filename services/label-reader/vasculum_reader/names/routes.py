"""Name completion and synonymy, from the imported checklist."""

from typing import Annotated

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel, Field

from vasculum_reader.names.checklist import Checklist
from vasculum_reader.names.parsing import parse_name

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
    """The names given, without authors, and every synonym and accepted name that the checklist links to them."""
    if checklist := _checklist(request):
        return Names(names=checklist.with_synonyms(asked.names))
    return Names(names=list(dict.fromkeys(name.canonical for name in map(parse_name, asked.names) if name)))
