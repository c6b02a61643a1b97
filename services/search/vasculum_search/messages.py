"""Request bodies that FastAPI does not parse itself."""

from typing import TypeVar

from fastapi import Request
from pydantic import BaseModel, ValidationError

from vasculum.errors import BadInput, faults
from vasculum.wire import Vectors

Message = TypeVar("Message", bound=BaseModel)


def validated(kind: type[Message], content: str | bytes) -> Message:
    try:
        return kind.model_validate_json(content)
    except ValidationError as error:
        raise BadInput(f"Not a valid {kind.__name__}: {faults(error)}") from error


async def vectors_with(request: Request, context: type[Message]) -> tuple[Vectors, Message]:
    vectors = Vectors.decode(await request.body())
    return vectors, validated(context, vectors.context)
