"""The web app's files. They hold no data, so they need no key."""

import re
from pathlib import Path
from urllib.parse import unquote

from fastapi import APIRouter, Request, Response
from fastapi.staticfiles import StaticFiles

router = APIRouter(include_in_schema=False)

_FILES = StaticFiles(directory=Path(__file__).parents[1] / "web")
_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self' 'sha256-9xTiqzfwFaL2SGb1rmr8gysEwVVjIvqWAgmZgqFqpEE='",  # OpenSeadragon's one rule
    "img-src 'self' blob:",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
)
_HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}
# Windows takes media types from its registry, where they are often wrong.
_TYPES = {".js": "text/javascript; charset=utf-8", ".css": "text/css; charset=utf-8", ".svg": "image/svg+xml"}


def download_key(request: Request) -> str:
    """A link carries no header. So that the browser can stream an export to disk, the app sets a brief cookie."""
    is_export = request.method == "GET" and re.search(r"/v1/collections/[^/]+/export$", request.url.path)
    return unquote(request.cookies.get("vasculum-download", "")) if is_export else ""


@router.get("/app/{path:path}")
async def get_file(request: Request, path: str) -> Response:
    response = await _FILES.get_response(path, request.scope)
    response.headers.update(_HEADERS)
    if media_type := _TYPES.get(Path(path).suffix):
        response.headers["Content-Type"] = media_type
    return response


@router.get("/")
async def get_app(request: Request) -> Response:
    return await get_file(request, "index.html")


@router.get("/docs")
async def get_reference(request: Request) -> Response:
    return await get_file(request, "reference.html")
