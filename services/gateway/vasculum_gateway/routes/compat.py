from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Annotated, Any
from urllib.parse import urljoin

from fastapi import APIRouter, Depends, Form, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.routing import APIRoute
from pydantic import BaseModel, Field, ValidationError

from vasculum.errors import BadInput, VasculumError, faults
from vasculum.files import file_name, is_url
from vasculum.service.guard import MAX_JSON_BYTES, check_size
from vasculum.service.problems import PROBLEM_JSON, Problem
from vasculum_gateway import vouchervision
from vasculum_gateway.access import Reader, TheGateway, Uploaded
from vasculum_gateway.fetching import checked_url
from vasculum_gateway.intake import Upload
from vasculum_gateway.routes.labels import read_label


class _WithErrorKey(APIRoute):
    """VoucherVision's callers look for `error`, and for 400 where the request is at fault."""

    def get_route_handler(self) -> Callable[[Request], Any]:
        handle: Callable[[Request], Awaitable[Response]] = super().get_route_handler()

        async def handler(request: Request) -> Response:
            try:
                return await handle(request)
            except (RequestValidationError, ValidationError) as error:
                cause, status = faults(error), 400
            except VasculumError as error:
                cause, status = str(error), error.status if error.status in (403, 500, 503) else 400
            return JSONResponse(Refusal(error=cause, detail=cause, status=status).model_dump(), status)

        return handler


class Refusal(BaseModel):
    error: str
    detail: str
    status: int


_REFUSALS: dict[int | str, Any] = {
    status: {"model": Refusal, "content": {PROBLEM_JSON: {"schema": Problem.model_json_schema()}}}
    for status in ("4XX", "5XX")
}
router = APIRouter(prefix="/compat/vouchervision", tags=["Symbiota"], route_class=_WithErrorKey, responses=_REFUSALS)


class UrlRequest(BaseModel):
    """`engines`, `llm_model` and VoucherVision's other options are accepted and ignored."""

    image_url: str = Field(max_length=4000)
    prompt: str | None = None
    ocr_only: bool | None = False


async def _json_or_form(request: Request) -> UrlRequest:
    if "json" not in request.headers.get("content-type", "json"):
        async with request.form(max_fields=100) as form:
            return UrlRequest.model_validate(dict(form))
    body = bytearray()
    async for piece in request.stream():
        body += piece
        check_size(len(body), MAX_JSON_BYTES)
    return UrlRequest.model_validate_json(body)


_BODY = {"required": True, "content": {"application/json": {"schema": UrlRequest.model_json_schema()}}}


@router.post("/process-url", openapi_extra={"requestBody": _BODY})
def process_url(
    gateway: TheGateway,
    caller: Reader,
    asked: Annotated[UrlRequest, Depends(_json_or_form)],
    collection: str | None = None,
) -> dict[str, Any]:
    """Fetch and read a sheet for Symbiota's editor, with a collection's settings if one is named. Nothing is stored."""
    locations, url = gateway.images.locations, asked.image_url
    vouchervision.keys_of(asked.prompt or vouchervision.DEFAULT_PROMPT)
    if url.startswith("/") and not locations.settings.symbiota_url:
        raise BadInput("The image's URL is relative. Set VASCULUM_SYMBIOTA_URL to the portal's address.")
    with suppress(ValueError):
        url = url if is_url(url) else urljoin(locations.settings.symbiota_url or "", url)
    checked_url(url)
    with locations.open(url) as file:
        upload = Upload(file, file_name(url))
        return process(gateway, caller, upload, asked.prompt, bool(asked.ocr_only), collection) | {"url_source": url}


@router.post("/process")
def process(
    gateway: TheGateway,
    caller: Reader,
    upload: Uploaded,
    prompt: Annotated[str | None, Form()] = None,
    ocr_only: Annotated[bool, Form()] = False,
    collection: str | None = None,
) -> dict[str, Any]:
    """The same for an uploaded sheet."""
    reading = read_label(gateway, caller, upload, collection)
    return vouchervision.reply(reading, prompt or vouchervision.DEFAULT_PROMPT, ocr_only)


@router.get("/auth-check")
async def check_key() -> dict[str, str]:
    return {"status": "authenticated"}
