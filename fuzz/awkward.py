"""Puts the values that databases and encoders stumble on into each input of each operation, one at a time.

Random requests seldom get past validation with only one thing wrong, and schemathesis writes no NaN or deep nesting.
"""

import json
import random
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

import httpx

from fuzz.confinement import Scene, confined, existing
from tests.exchange.support import card

_LONG = "".join(random.Random(0).choices("abcdefghijklmnopqrstuvwxyzö", k=6000))  # too mixed to be compressed
_TEXTS = ["a\0b", "\ud800", "", "%_\\'\"", "²", _LONG, "0001-01-01T00:00:00+23:00", "9999-12-31T23:59:59-23:00"]
_NUMBERS = [2**31, 2**63, -(10**400), float("nan"), float("inf")]
_NESTED = "nested"
_USUAL = {
    **{"text": "Carex nigra", "term": "locality", "terms": ["locality"], "holder": "admin", "id": "1", "level": 1},
    **{"record": "{}", "wait": 0, "scales": [1], "selection": {}, "prefix": "C", "image_url": ""},
}


def faults(http: httpx.Client, scene: Scene) -> Iterator[str]:
    document, chance = http.get("/openapi.json").json(), random.Random(0)
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            for what, known, query, body in _requests(operation, document):
                known = existing(method, path, scene, chance) | known
                address = path.format(**{name: _quoted(value) for name, value in known.items()})
                address += "?" + "&".join(f"{name}={_quoted(value)}" for name, value in query.items())
                try:
                    reply = http.request(method, address, **_encoded(operation, confined(path, body, scene, chance)))
                    if reply.is_server_error and "Try again shortly" not in reply.text:
                        yield f"{method} {path} with {what}: {reply.status_code} {reply.text[:150]}"
                except httpx.TransportError as error:
                    yield f"{method} {path} with {what}: {error!r}"


def _requests(operation: Any, document: Any) -> Iterator[tuple[str, dict[str, Any], dict[str, Any], Any]]:
    parameters = operation.get("parameters", [])
    asked = [each for each in parameters if each["in"] == "query"]
    query = {each["name"]: _USUAL[each["name"]] for each in asked if each["required"] or each["name"] == "wait"}
    schemas = [each["schema"] for each in operation.get("requestBody", {}).get("content", {}).values()]
    usual = _usual(schemas[0], document) if schemas else None
    for each in parameters:
        for value in _awkward(each["schema"], document):
            changed = {each["name"]: value[0] if isinstance(value, list) else value}
            yield f"{changed!a:.80}", *((changed, query) if each["in"] == "path" else ({}, query | changed)), usual
    for body in _awkward(schemas[0], document) if schemas else ():
        yield f"{body!a:.200}", {}, query, body
    if schemas:
        yield "deep nesting", {}, query, usual | {"record": _NESTED, "mapping": _NESTED}


def _resolved(schema: Any, document: Any) -> list[Any]:
    if "$ref" in schema:
        return [document["components"]["schemas"][schema["$ref"].rpartition("/")[2]]]
    return [each for choice in schema.get("anyOf", ()) for each in _resolved(choice, document)] or [schema]


def _usual(schema: Any, document: Any) -> dict[str, Any]:
    first = _resolved(schema, document)[0]
    needed = {*first.get("required", ()), *first.get("properties", {}).keys() & {"file"}}
    return {name: _USUAL.get(name, "1") for name in needed}


def _awkward(schema: Any, document: Any) -> Iterator[Any]:
    for each in _resolved(schema, document):
        kind = each.get("type")
        if kind == "string" and not each.keys() & {"enum", "const"}:
            yield from _TEXTS
        elif kind in ("integer", "number"):
            yield from _NUMBERS
        elif kind == "array":
            yield from ([value] for value in _awkward(each["items"], document))
        elif kind == "object":
            free = each.get("additionalProperties")
            inner = each.get("properties") or dict.fromkeys(("genus", "year"), free if isinstance(free, dict) else {})
            usual = _usual(each, document)
            yield from (usual | {name: _TEXTS[0]} for name in _TEXTS[:2])
            for name in sorted(inner.keys() - {"file"}):
                yield from (usual | {name: value} for value in _awkward(inner[name], document))


def _quoted(value: object) -> str:
    return quote(str(value), safe="", errors="surrogatepass")


def _encoded(operation: Any, body: Any) -> dict[str, Any]:
    kinds, deep = operation.get("requestBody", {}).get("content", {}), "[" * 100_000 + "]" * 100_000
    if "application/json" in kinds:
        return {
            "content": json.dumps(body).replace(f'"{_NESTED}"', deep),
            "headers": {"Content-Type": "application/json"},
        }
    if not kinds:
        return {}
    texts = {
        name: deep if value == _NESTED else value for name, value in body.items() if name.isascii() and name != "file"
    }
    files = {name: (None, str(value).encode(errors="surrogatepass")) for name, value in texts.items()}
    return {"files": files | {"file": ("a.png", body["file"] if isinstance(body.get("file"), bytes) else card(1))}}
