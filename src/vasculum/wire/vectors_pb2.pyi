from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Optional as _Optional

DESCRIPTOR: _descriptor.FileDescriptor

class Vectors(_message.Message):
    __slots__ = ("space", "dimension", "values", "context")
    SPACE_FIELD_NUMBER: _ClassVar[int]
    DIMENSION_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    CONTEXT_FIELD_NUMBER: _ClassVar[int]
    space: str
    dimension: int
    values: bytes
    context: str
    def __init__(self, space: _Optional[str] = ..., dimension: _Optional[int] = ..., values: _Optional[bytes] = ..., context: _Optional[str] = ...) -> None: ...
