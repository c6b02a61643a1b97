"""A collection's map, and where an image would lie on it."""

from pathlib import Path

import numpy as np

from vasculum.api.curation import CollectionMap, Placement
from vasculum.api.search import Scope
from vasculum.errors import Conflict, Unavailable
from vasculum.placing import ANCHORS, place_among
from vasculum.wire.analysis import Layout, MapRequest
from vasculum.wire.index import Query
from vasculum_gateway import scope
from vasculum_gateway.curation.analyses import Question, Task, ask_search
from vasculum_gateway.gateway import Gateway
from vasculum_gateway.keys import Caller
from vasculum_gateway.similar import nearest


def _compute(gateway: Gateway, task: Task) -> Layout:
    request = MapRequest(space=task.space, collection=task.collection)
    if task.previous:
        before = Layout.model_validate_json(task.previous)
        request.previous, request.laid_out = before.map, before.laid_out
    return Layout.model_validate_json(ask_search(gateway, "/v1/map", request, "application/octet-stream"))


MAP = Question("map", _compute)


def map_of(gateway: Gateway, collection: str, wait: float) -> CollectionMap:
    """It holds only what is shown of a protected specimen too: names, country and year."""
    answer = MAP.answer(gateway, collection, wait)
    drawn = Layout.model_validate_json(answer.content).map if answer.content else CollectionMap()
    drawn.computed_at, drawn.job = answer.computed_at, answer.job
    return drawn


def place(gateway: Gateway, caller: Caller, collection: str, image: Path, region: str | None) -> Placement:
    searched = scope.resolve(gateway, caller, Scope(), collection)
    drawn = map_of(gateway, collection, wait=20)
    if not drawn.computed_at:
        raise Unavailable(f"The map is being laid out by the job {drawn.job}. Try again shortly.")
    if not searched or not drawn.ids:
        raise Conflict(f"The collection {collection!r} has no images, so its map is empty.")
    vector = gateway.indexer.embed(image, searched.index, region)
    numbers = {specimen: number for number, specimen in enumerate(drawn.ids)}
    hits = [hit for hit in nearest(gateway, vector, Query(collections=[collection], limit=100)) if hit.id in numbers]
    if not (anchors := [numbers[hit.id] for hit in hits[:ANCHORS]]):
        raise Unavailable("The sheets like this one are not on the map yet. Try again shortly.")
    places = np.array([[(drawn.x[anchor], drawn.y[anchor]) for anchor in anchors]])
    ((x, y),), (closest,) = place_among(places, np.array([[hit.score for hit in hits[:ANCHORS]]]))
    return Placement(x=x, y=y, cluster=drawn.cluster[anchors[closest]])
