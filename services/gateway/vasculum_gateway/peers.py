"""The gateway's calls to the other three services."""

from pathlib import Path
from typing import Any
from urllib.parse import quote

import httpx
from pydantic import BaseModel

from vasculum.errors import Unavailable, VasculumError, error_from
from vasculum.reading import SURE, LabelText, Reading, ReadingOptions
from vasculum.service.logs import request_id
from vasculum.service.metrics import FIELDS_READ
from vasculum.service.work import FILE_HEADER
from vasculum.wire import PROTOBUF, Vectors
from vasculum_gateway.settings import GatewaySettings


class Peer:
    def __init__(self, name: str, url: str, token: str, shared_disk: bool = False) -> None:
        self.name, self._shared_disk = name, shared_disk
        self._http = httpx.Client(
            base_url=url,
            headers={"X-API-Key": token},
            timeout=httpx.Timeout(600, connect=3),
            limits=httpx.Limits(max_connections=None, keepalive_expiry=30),
            trust_env=False,  # a proxy must not see the cluster's token
        )

    def call(self, method: str, path: str, **request: Any) -> httpx.Response:
        request["params"] = {name: value for name, value in request.get("params", {}).items() if value is not None}
        request["headers"] = {"X-Request-Id": request_id.get(), **request.get("headers", {})}
        try:
            response = self._http.request(method, path, **request)
        except httpx.TransportError as error:
            raise Unavailable(f"The {self.name} service does not answer. Try again shortly.") from error
        if response.status_code == 401:
            raise VasculumError(f"The {self.name} service refuses the gateway's VASCULUM_CLUSTER_TOKEN.")
        if response.is_error:
            raise error_from(response)
        return response

    def send_json(self, path: str, body: BaseModel) -> httpx.Response:
        return self.call("POST", path, content=body.model_dump_json(), headers={"Content-Type": "application/json"})

    def send_vectors(self, method: str, path: str, vectors: Vectors) -> httpx.Response:
        return self.call(method, path, content=vectors.encode(), headers={"Content-Type": PROTOBUF})

    def send_image(self, path: str, image: Path, **params: Any) -> httpx.Response:
        with image.open("rb") as file:  # also where only its name goes, so that a missing file fails here
            if self._shared_disk:
                return self.call("POST", path, params=params, headers={FILE_HEADER: quote(bytes(image.absolute()))})
            headers = {"Content-Type": "application/octet-stream"}
            return self.call("POST", path, content=file, params=params, headers=headers)


class Peers:
    def __init__(self, settings: GatewaySettings) -> None:
        token = settings.cluster_token.get_secret_value() if settings.cluster_token else ""
        self.reader = Peer("label-reader", settings.reader_url, token, settings.shared_disk)
        self.embedder = Peer("embedder", settings.embedder_url, token, settings.shared_disk)
        self.search = Peer("search", settings.search_url, token)

    def check_ready(self) -> None:
        for peer in (self.reader, self.embedder, self.search):
            peer.call("GET", "/readyz", timeout=5)

    def read(self, image: Path, options: ReadingOptions) -> Reading:
        reply = self.reader.send_image("/v1/read", image, options=options.model_dump_json())
        reading = Reading.model_validate_json(reply.content)
        for confidence in reading.confidence.values():
            FIELDS_READ.labels("yes" if confidence < SURE else "no").inc()
        return reading

    def parse(self, label: LabelText) -> Reading:
        return Reading.model_validate_json(self.reader.send_json("/v1/parse", label).content)

    def embed(self, image: Path, model: str | None = None, region: str | None = None) -> Vectors:
        return Vectors.decode(self.embedder.send_image("/v1/embed", image, model=model, region=region).content)
