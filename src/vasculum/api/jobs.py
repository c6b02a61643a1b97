"""Work that outlasts a request."""

from datetime import datetime
from typing import Any, Literal, TypeAlias

from pydantic import BaseModel

JobStatus: TypeAlias = Literal["queued", "running", "succeeded", "failed", "cancelled"]
UNFINISHED = ("queued", "running")


class Job(BaseModel):
    id: str
    kind: str
    collection: str
    status: JobStatus
    done: int
    total: int | None
    seconds_remaining: float | None
    result: dict[str, Any] | None
    error: str | None
    created_at: datetime
    updated_at: datetime


class Jobs(BaseModel):
    jobs: list[Job]
