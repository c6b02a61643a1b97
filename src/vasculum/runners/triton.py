"""Runs a model on a Triton server, over gRPC."""

import asyncio
import threading
from collections.abc import Coroutine, Sequence
from functools import cache
from typing import Any, TypeVar

import tritonclient.grpc.aio as triton
from tritonclient.utils import InferenceServerException, np_to_triton_dtype

from vasculum.errors import Unavailable, VasculumError
from vasculum.runners import Tensor

Result = TypeVar("Result")

_RUN_SECONDS, _ASK_SECONDS = 300, 5
_CHANNEL = [
    ("grpc.max_send_message_length", -1),
    ("grpc.max_receive_message_length", -1),
    ("grpc.max_reconnect_backoff_ms", 1000),  # by default a long outage is followed by two minutes of waiting
    ("grpc.enable_http_proxy", 0),
]


class _Connection:
    """One channel, on an event loop of its own, carries the calls of all threads at once. Triton batches them."""

    def __init__(self, address: str) -> None:
        async def connect() -> Any:
            return triton.InferenceServerClient(address, channel_args=_CHANNEL)

        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, name="triton", daemon=True).start()
        self.client = self.wait_for(connect())

    def wait_for(self, call: Coroutine[Any, Any, Result]) -> Result:
        return asyncio.run_coroutine_threadsafe(call, self._loop).result()


_connection_to = cache(_Connection)


class TritonRunner:
    def __init__(self, url: str, model: str) -> None:
        """`url` is the host and gRPC port. The server need not be up yet."""
        self._connection, self._model = _connection_to(url.removeprefix("grpc://")), model
        self._metadata: Any = None

    def run(self, *inputs: Tensor) -> list[Tensor]:
        """Each input's first axis is the batch."""
        try:
            return self._connection.wait_for(self._infer(inputs))
        except InferenceServerException as error:
            if "INVALID_ARGUMENT" in str(error.status()):
                raise VasculumError(f"Triton refused the input of {self._model}: {error.message()}") from error
            raise Unavailable(f"Triton cannot run {self._model}: {error.message()}") from error

    def ready(self) -> bool:
        asking = self._connection.client.is_model_ready(self._model, client_timeout=_ASK_SECONDS)
        try:
            return bool(self._connection.wait_for(asking))
        except InferenceServerException:
            return False

    async def _infer(self, tensors: Sequence[Tensor]) -> list[Tensor]:
        client = self._connection.client
        self._metadata = self._metadata or await client.get_model_metadata(self._model, client_timeout=_ASK_SECONDS)
        inputs = []
        for declared, tensor in zip(self._metadata.inputs, tensors, strict=True):
            inputs.append(triton.InferInput(declared.name, tensor.shape, np_to_triton_dtype(tensor.dtype)))
            inputs[-1].set_data_from_numpy(tensor)
        reply = await client.infer(self._model, inputs, client_timeout=_RUN_SECONDS)
        if not all(reply.get_response().raw_output_contents):
            raise VasculumError(f"Triton gave an empty output for {self._model}. Its Python needs numpy<2.")
        return [reply.as_numpy(declared.name).copy() for declared in self._metadata.outputs]
