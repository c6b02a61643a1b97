"""The sheets nearest to a stored specimen or an uploaded image."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from sqlalchemy import select

from vasculum.api.search import Hit, Hits
from vasculum.errors import Conflict
from vasculum.wire import Vectors
from vasculum.wire.index import Neighbours, Query, SpecimenRef
from vasculum_gateway import collections, specimens
from vasculum_gateway.catalogue.tables import IndexRow, SpecimenRow, VectorRow
from vasculum_gateway.gateway import Gateway
from vasculum_gateway.indexing import among, as_vectors, indexes_of
from vasculum_gateway.keys import Caller
from vasculum_gateway.views import shown_record


def like_specimen(gateway: Gateway, caller: Caller, ref: SpecimenRef, limit: int, offset: int) -> Hits:
    with gateway.catalogue.reading() as session:
        row = specimens.get(session, ref.collection, ref.id)
        if not row.images:
            raise Conflict(f"The specimen {ref.id!r} has no image to search with.")
        space = indexes_of(session, ref.collection)[0].space
        vector = as_vectors(space, [session.get_one(VectorRow, (row.images[0].sha256, space)).values])
    return _nearest(
        gateway, caller, vector, Query(collections=[ref.collection], limit=limit, offset=offset, exclude=ref)
    )


def like_image(gateway: Gateway, caller: Caller, image: Path, names: Sequence[str], limit: int, offset: int) -> Hits:
    by_space: dict[str, list[IndexRow]] = defaultdict(list)
    with gateway.catalogue.reading() as session:
        for name in names or [row.name for row in collections.visible_to(session, caller)]:
            caller.require("read", name)
            for index in indexes_of(session, collections.get(session, name).name)[:1]:
                by_space[index.space].append(index)
    if len(by_space) > 1:
        raise Conflict("These collections are indexed with different encoders. Name those to search with `collection`.")
    for indexes in by_space.values():
        query = Query(collections=[index.collection for index in indexes], limit=limit, offset=offset)
        return _nearest(gateway, caller, gateway.indexer.embed(image, indexes[0]), query)
    gateway.images.describe(image)
    return Hits(hits=[])


def _nearest(gateway: Gateway, caller: Caller, vector: Vectors, query: Query) -> Hits:
    gateway.indexer.catch_up()
    reply = gateway.peers.search.send_vectors("POST", "/v1/query", replace(vector, context=query.model_dump_json()))
    found = Neighbours.model_validate_json(reply.content).hits
    with gateway.catalogue.reading() as session:
        rows = {(row.collection, row.id): row for row in session.scalars(select(SpecimenRow).where(among(found)))}
    return Hits(
        hits=[
            Hit(collection=hit.collection, id=hit.id, score=hit.score, record=shown_record(row, caller))
            for hit in found
            if (row := rows.get((hit.collection, hit.id)))
        ]
    )
