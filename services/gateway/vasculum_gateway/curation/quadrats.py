"""The species in a plot photo, by a head fitted on a collection of reference photos or by a checkpoint."""

from collections import Counter
from pathlib import Path

import numpy as np
from sqlalchemy import select

from vasculum.api.quadrats import QuadratOptions, QuadratRequest, Survey, Tiling
from vasculum.errors import BadInput
from vasculum.parallel import in_order
from vasculum.quadrats.head import REFERENCE_TILING, SpeciesHead
from vasculum.quadrats.survey import survey
from vasculum.taxa import taxon_of
from vasculum.wire import Vectors
from vasculum.wire.analysis import HeadRequest
from vasculum_gateway import collections
from vasculum_gateway.catalogue.tables import SpecimenImageRow, SpecimenRow
from vasculum_gateway.curation.analyses import Question, Task
from vasculum_gateway.gateway import Gateway
from vasculum_gateway.image_store import thumbnail_key
from vasculum_gateway.keys import Caller

_HEAD_VERSION = 2  # a stored head is fitted again when this or the tiles' space changes
_PHOTOS_A_SPECIES = 50
_MOST_PHOTOS = 20_000
_TOO_FEW = "The collection needs reference photos that are determined to at least two species."


def _fit(gateway: Gateway, task: Task) -> SpeciesHead:
    """On thumbnails, which hold a tile's detail and need no fetching. The embedder keeps each one's features."""

    def features_of(sha256: str) -> Vectors:
        with gateway.images.file(thumbnail_key(sha256)) as file:
            return _features(gateway, file, REFERENCE_TILING)

    names, images = zip(*_reference_photos(gateway, task.collection), strict=True)
    each = [outcome.result() for _, outcome in in_order(features_of, images, gateway.settings.workers)]
    rows, context = (
        np.concatenate([features.rows for features in each]),
        HeadRequest(names=list(names)).model_dump_json(),
    )
    reply = gateway.peers.search.send_vectors("POST", "/v1/head", Vectors(each[0].space, rows, context))
    return SpeciesHead.model_validate_json(reply.content)


QUADRAT_HEAD = Question("quadrat-head", _fit)


def survey_plot(gateway: Gateway, caller: Caller, image: Path, request: QuadratRequest) -> Survey:
    if request.model and request.collection:
        raise BadInput("Name a collection of reference photos or a model, not both.")
    if request.model:
        params = request.model_dump(include={"model", *QuadratOptions.model_fields})
        return Survey.model_validate_json(gateway.peers.embedder.send_image("/v1/quadrats", image, **params).content)
    collection = request.collection or _only_collection(gateway, caller)
    caller.require("read", collection)
    gateway.images.describe(image)
    _check_references(gateway, collection)
    space = gateway.peers.embedder.call("GET", "/v1/quadrats/space").json()["space"]
    answer = QUADRAT_HEAD.answer(gateway, collection, request.wait, space=space, version=_HEAD_VERSION)
    if not answer.content:
        return Survey(job=answer.job)
    found = survey(SpeciesHead.model_validate_json(answer.content), _features(gateway, image, request), request)
    found.computed_at, found.job = answer.computed_at, answer.job
    return found


def _features(gateway: Gateway, image: Path, tiling: Tiling) -> Vectors:
    params = tiling.model_dump(include=set(Tiling.model_fields))
    return Vectors.decode(gateway.peers.embedder.send_image("/v1/quadrats/features", image, **params).content)


def _only_collection(gateway: Gateway, caller: Caller) -> str:
    with gateway.catalogue.reading() as session:
        visible = collections.visible_to(session, caller)
    if len(visible) != 1:
        raise BadInput("Name the `collection` that holds your reference photos, or a `model` with a classifier.")
    return visible[0].name


def _check_references(gateway: Gateway, collection: str) -> None:
    named = select(SpecimenRow.species).filter_by(collection=collection).where(SpecimenRow.species.is_not(None))
    with gateway.catalogue.reading() as session:
        collections.get(session, collection)
        if len(session.scalars(named.where(SpecimenRow.images.any()).distinct().limit(2)).all()) < 2:
            raise BadInput(_TOO_FEW)


def _reference_photos(gateway: Gateway, collection: str) -> list[tuple[str, str]]:
    """The species and the image's hash of each."""
    query = (
        select(SpecimenRow.record, SpecimenImageRow.sha256)
        .join(SpecimenImageRow, SpecimenImageRow.specimen_pk == SpecimenRow.pk)
        .where(SpecimenRow.collection == collection)
        .order_by(SpecimenRow.pk, SpecimenImageRow.position)
    )
    photos: list[tuple[str, str]] = []
    counts: Counter[str] = Counter()
    with gateway.catalogue.reading() as session:
        for record, image in session.execute(query.execution_options(yield_per=1000)):
            if (name := taxon_of(record).species) and counts[name] < _PHOTOS_A_SPECIES:
                counts[name] += 1
                photos.append((name, image))
            if len(photos) > _MOST_PHOTOS:
                raise BadInput(f"{collection!r} has more than the limit of {_MOST_PHOTOS:,} reference photos.")
    if len(counts) < 2:
        raise BadInput(_TOO_FEW)
    return photos
