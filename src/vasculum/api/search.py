"""Vectors and similar sheets."""

from pydantic import BaseModel

from vasculum.darwin_core import Record


class Embedding(BaseModel):
    source: str | None
    space: str
    embedding: list[float]


class Hit(BaseModel):
    collection: str
    id: str
    score: float
    record: Record


class Hits(BaseModel):
    hits: list[Hit]
