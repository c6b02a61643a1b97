"""The images and metadata of a IIIF manifest or collection, in Presentation API 2 or 3."""

import hashlib
import html
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from vasculum.errors import BadInput, TooLarge
from vasculum.files import IMAGE_SUFFIX, is_url
from vasculum_gateway.imports.columns import match_columns
from vasculum_gateway.imports.model import ImageRef, Source, SourceRow
from vasculum_gateway.locations import Locations
from vasculum_gateway.specimens import MAX_ID_CHARACTERS

MAX_JSON_BYTES = 64 * 2**20
MAX_MANIFESTS = 1000
_NUMBER_LIKE = re.compile(r"[A-Za-z]*[\w .-]*\d{5}[\w.-]*|[A-Z]+[ ._-]?\d{3,}")


def read_json(file: Path) -> Any:
    if file.stat().st_size > MAX_JSON_BYTES:
        raise TooLarge(f"The JSON document is larger than the limit of {MAX_JSON_BYTES:,} bytes.")
    try:
        return json.loads(file.read_bytes())
    except (ValueError, RecursionError) as error:
        raise BadInput("The document is not valid JSON.") from error


def fetch_json(locations: Locations, url: str) -> Any:
    if not is_url(url):
        raise BadInput(f"{url[:200]!r} is not an http or https URL.")
    with locations.open(url, MAX_JSON_BYTES) as file:
        return read_json(file)


def iiif_source(locations: Locations, document: Any) -> Source:
    try:
        rows = [row for manifest in _manifests(locations, document) for row in _rows(manifest)]
    except (AttributeError, KeyError, IndexError, TypeError) as error:
        raise BadInput("The JSON document is not a IIIF manifest or collection.") from error
    if not rows:
        raise BadInput("The JSON document is not a IIIF manifest or collection with images.")
    return Source("iiif", rows)


def _manifests(locations: Locations, document: Any) -> Iterator[Any]:
    if not _kind(document).endswith("Collection"):
        yield document
        return
    members = document.get("items") or document.get("manifests") or document.get("members") or []
    if len(members) > MAX_MANIFESTS or document.get("collections") or any("Collection" in _kind(m) for m in members):
        raise BadInput(f"A IIIF collection may hold up to {MAX_MANIFESTS:,} manifests, and no other collection.")
    for member in members:
        yield fetch_json(locations, _id(member))


def _rows(manifest: Any) -> Iterator[SourceRow]:
    """One specimen where the manifest has a catalogue number or a single canvas, or else one for each canvas."""
    canvases = manifest.get("items") or [c for each in manifest.get("sequences", [])[:1] for c in each["canvases"]]
    canvases = [canvas for canvas in canvases if _images(canvas)]
    shared = _metadata(manifest)
    is_one = _has_number(shared) and not any(_has_number(_metadata(canvas)) for canvas in canvases)
    if canvases and (is_one or len(canvases) == 1):
        labels = [_text(each.get("label")) for each in (manifest, canvases[0])]
        images = [image for canvas in canvases for image in _images(canvas)]
        yield _row(labels, shared | _metadata(canvases[0]), images)
    else:
        yield from (_row([_text(each.get("label"))], _metadata(each), _images(each)) for each in canvases)


def _row(labels: list[str], cells: dict[str, str], images: list[ImageRef]) -> SourceRow:
    """A label such as "page 1" would name a sheet of every other manifest too."""
    short = (each for each in labels if len(each) <= MAX_ID_CHARACTERS)
    label = next((each for each in short if _NUMBER_LIKE.fullmatch(IMAGE_SUFFIX.sub("", each))), None)
    if not _has_number(cells):
        mark = hashlib.sha256(images[0]["name"].encode()).hexdigest()[:8]
        cells = cells | {"specimenID": IMAGE_SUFFIX.sub("", label) if label else f"{labels[0][:80]}~{mark}"}
    return {"source": label or labels[0] or images[0]["name"], "cells": cells, "images": images}


def _has_number(cells: dict[str, str]) -> bool:
    return "catalogNumber" in match_columns({name: [text] for name, text in cells.items() if text}, {}).values()


def _images(canvas: Any) -> list[ImageRef]:
    annotations = canvas.get("images") or [each for page in canvas.get("items", []) for each in page["items"]]
    bodies = [_first(each.get("resource") or each["body"]) for each in annotations]
    chosen = [_first(body.get("default") or body["items"]) if "Choice" in _kind(body) else body for body in bodies]
    return [{"name": url} for url in map(_full_size, chosen) if is_url(url)]


def _full_size(body: Any) -> str:
    """The body itself is often a reduced copy."""
    service = _first(body.get("service") or [None])
    if not service:
        return _id(body)
    is_third = _kind(service) == "ImageService3" or "image/3" in str(service.get("@context"))
    return f"{_id(service).removesuffix('/info.json').rstrip('/')}/full/{'max' if is_third else 'full'}/0/default.jpg"


def _metadata(resource: Any) -> dict[str, str]:
    return {_text(each.get("label")): _text(each.get("value")) for each in resource.get("metadata") or []}


def _text(value: Any) -> str:
    """In English where there is a choice, and without markup."""
    if isinstance(value, dict):
        value = value.get("@value") or value.get("en") or value.get("none") or next(iter(value.values()), "")
    if isinstance(value, list):
        return _text(value[0]) if value and isinstance(value[0], dict) else " | ".join(map(_text, value))
    text = str(value or "").replace("\0", "").encode(errors="replace").decode().strip()
    return html.unescape(re.sub("<[^<>]*>", "", text)).strip() if text.startswith("<") else text


def _first(value: Any) -> Any:
    return value[0] if isinstance(value, list) else value


def _id(resource: Any) -> str:
    return _text(resource.get("id") or resource["@id"])


def _kind(resource: Any) -> str:
    return str(resource.get("type") or resource.get("@type") or "")
