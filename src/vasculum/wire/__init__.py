"""Vectors with the identity of their space, and their protobuf form."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from google.protobuf.message import DecodeError
from numpy.typing import NDArray

from vasculum.errors import BadInput
from vasculum.wire import vectors_pb2

PROTOBUF = "application/x-protobuf"


@dataclass(frozen=True)
class Vectors:
    space: str
    rows: NDArray[np.float32]
    context: str = ""

    def encode(self) -> bytes:
        values = self.rows.astype("<f4", copy=False).tobytes()
        message = vectors_pb2.Vectors(
            space=self.space, dimension=self.rows.shape[1], values=values, context=self.context
        )
        return bytes(message.SerializeToString())

    @classmethod
    def decode(cls, body: bytes) -> Self:
        try:
            message = vectors_pb2.Vectors.FromString(body)
            rows = np.frombuffer(message.values, "<f4").reshape(-1, message.dimension)
        except (DecodeError, ValueError) as error:
            raise BadInput("The body is not a Vectors message with whole rows.") from error
        if not np.isfinite(rows).all():
            raise BadInput("A vector holds a value that is not finite.")
        return cls(message.space, rows, message.context)
