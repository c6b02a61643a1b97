"""Keeps generated requests from making the gateway fetch anything but the fuzzer's own server and folder."""

import random
from typing import Any, NamedTuple

from fuzz import seeds
from tests.exchange.support import card, zipped

_FETCHING_ROUTES = ("/imports", "/compat/")
_NO_ADDRESS = {
    *("mapping", "date_order", "skip_images", "in_place", "name_pattern", "match", "reread", "dry_run"),
    *("webhook_secret", "prompt", "ocr_only"),
    "jacq",  # whole numbers, asked of VASCULUM_JACQ_URL, which is the fuzzer's server
}


class Scene(NamedTuple):
    """What the gateway has been given, so that requests find something."""

    web: str
    folder: str
    jobs: list[str]


def confined(path: str, body: Any, scene: Scene, chance: random.Random) -> Any:
    """On a route that fetches, a field that is not known to be harmless is overwritten or left out."""
    if not any(part in path for part in _FETCHING_ROUTES):
        return body
    own = {
        "source": [f"{scene.web}/a.png", f"{scene.web}/missing", scene.folder],
        "images": [scene.web, scene.folder],
        "image_url": [f"{scene.web}/a.png", f"{scene.web}/missing", "/a.png"],
        "webhook_url": [f"{scene.web}/hook"],
        "file": [seeds.TABLE.encode(), zipped({"a.png": card(1)}), card(1), b"a.png\nb.png", b""],  # none holds a URL
    }
    given = body.items() if isinstance(body, dict) else ()
    return {k: chance.choice(own[k]) if k in own else v for k, v in given if k in own or k in _NO_ADDRESS}


def existing(method: str, path: str, scene: Scene, chance: random.Random) -> dict[str, Any]:
    """Path parameters that name something. What is deleted is not what the other routes need."""
    specimen = chance.choice(scene.jobs) if path.startswith("/v1/jobs") else chance.choice("0123")
    known = {"collection": "main", "id": specimen, "name": "second", "batch": 1, "number": chance.choice((1, 2))}
    spare = {"collection": "spare"} if path.endswith("{collection}") else {"id": "spare", "batch": 2}
    return known | spare if method.upper() == "DELETE" else known
