"""Who a key belongs to and what it may do."""

from typing import Literal, TypeAlias

from pydantic import BaseModel

Role: TypeAlias = Literal["read", "write", "admin"]


class Key(BaseModel):
    id: str
    holder: str
    role: Role
    collections: list[str] | None
    revoked: bool
