"""A collection's named indexes: a new one is filled by a job while the old one serves, then takes over at once."""

import re
from typing import Any

from sqlalchemy import delete, func, select, update
from sqlalchemy.orm import Session

from vasculum.api.jobs import UNFINISHED
from vasculum.api.search import IndexOrder, NamedIndex
from vasculum.errors import BadInput, Conflict, NotFound, Unavailable, VasculumError
from vasculum.parallel import in_order
from vasculum.wire.index import SpecimenRef
from vasculum_gateway import collections, jobs
from vasculum_gateway.catalogue.curation import IndexBuildRow
from vasculum_gateway.catalogue.tables import ImageRow, IndexRow, JobRow, SpecimenImageRow, SpecimenRow, VectorRow
from vasculum_gateway.gateway import Gateway
from vasculum_gateway.indexing import SUCCESSOR, indexes_of, lacking_vectors
from vasculum_gateway.jobs import Progress, job_kind

BUILD = "build-index"
_IMAGES_A_WORKER = 8  # in one step: few enough that the progress is seen to move


def describe(session: Session, index: IndexRow) -> NamedIndex:
    build = session.get(IndexBuildRow, (index.collection, index.name))
    return NamedIndex(
        name=index.name,
        model=index.model,
        space=index.space,
        default=index.is_default,
        ready=not build,
        job=build.job_id if build else None,
    )


def order_index(gateway: Gateway, collection: str, name: str, order: IndexOrder) -> NamedIndex:
    """Safe to repeat. A name that is in use with another space gets a successor, which replaces it when complete."""
    if not re.fullmatch(r"\w[\w.-]{0,63}", name):
        raise BadInput("An index's name is 1 to 64 letters, digits, '_', '.' or '-'.")
    with gateway.catalogue.reading() as session:
        same_name = session.get(IndexRow, (collections.get(session, collection).name, name))
    model, space = gateway.indexer.encoder(order.model or (same_name.model if same_name else None))
    if same_name and same_name.space != space:
        name += SUCCESSOR
    _abandon_successor(gateway, collection, name.removesuffix(SUCCESSOR), unless_space=space)
    with gateway.catalogue.writing() as session:
        if not (index := session.get(IndexRow, (collection, name))):
            first = not indexes_of(session, collection)
            session.add(index := IndexRow(collection=collection, name=name, model=model, space=space, is_default=first))
            session.flush()
            if not first:
                session.add(IndexBuildRow(collection=collection, name=name))
        if not (build := session.get(IndexBuildRow, (collection, name))):
            if order.default:
                _make_default(session, index)
            return describe(session, index)
        if build.job_id and (job := jobs.get(session, build.job_id)).status in UNFINISHED:
            job.arguments = {"name": name, **order.model_dump()}
            return describe(session, index)
    job = jobs.start(gateway, BUILD, collection, {"name": name, **order.model_dump()})
    with gateway.catalogue.writing() as session:
        session.execute(update(IndexBuildRow).filter_by(collection=collection, name=name).values(job_id=job.id))
    return NamedIndex(name=name, model=model, space=space, default=False, ready=False, job=job.id)


def remove_index(gateway: Gateway, collection: str, name: str) -> None:
    with gateway.catalogue.writing() as session:
        if not (index := session.get(IndexRow, (collection, name))):
            raise NotFound(f"The collection {collection!r} has no index {name!r}.")
        if index.is_default:
            raise Conflict(f"{name!r} is the default index. Make another the default first.")
        session.delete(index)
    _release(gateway, collection, index.space)


@job_kind(BUILD)
def build_step(gateway: Gateway, job: JobRow) -> Progress:
    """Goes through the specimens in order, then through those that were changed behind it."""
    cursor: dict[str, Any] = job.cursor or {"after": "", "unreadable": []}
    if "release" in cursor:
        _release(gateway, job.collection, cursor["release"])
        return Progress(job.done, job.done, result=job.result)
    of_collection, size = SpecimenRow.collection == job.collection, _IMAGES_A_WORKER * gateway.settings.workers
    with gateway.catalogue.reading() as session:
        if not session.get(IndexBuildRow, (job.collection, job.arguments["name"])):
            return Progress(job.done, job.done)
        index = session.get_one(IndexRow, (job.collection, job.arguments["name"]))
        total = job.total or session.scalar(select(func.count()).where(of_collection)) or 0
        following = select(SpecimenRow.id).where(of_collection, SpecimenRow.id > cursor["after"])
        page = session.scalars(following.order_by(SpecimenRow.id).limit(size)).all()
        due = SpecimenRow.id.in_(page) if page else SpecimenRow.id.not_in(cursor["unreadable"])
        lacking = session.execute(lacking_vectors(index).where(due).limit(size)).all()
    if not page and not lacking:
        return _complete(gateway, job, index, cursor["unreadable"])
    unreadable = cursor["unreadable"] + _embed(gateway, index, dict(lacking))
    ids = page or [specimen for specimen, _ in lacking]
    gateway.indexer.send(SpecimenRef(collection=job.collection, id=specimen) for specimen in ids)
    done = job.done + len(page)
    return Progress(done, max(total, done), {"after": page[-1] if page else cursor["after"], "unreadable": unreadable})


def _embed(gateway: Gateway, index: IndexRow, images: dict[str, ImageRow]) -> list[str]:
    """Returns the specimens whose image could not be read."""
    unreadable = []
    for specimen, outcome in in_order(
        lambda specimen: gateway.indexer.add_vector(images[specimen], index), images, gateway.settings.workers
    ):
        try:
            outcome.result()
        except (Unavailable, Conflict):
            raise
        except (VasculumError, OSError):
            unreadable.append(specimen)
    return unreadable


def _complete(gateway: Gateway, job: JobRow, index: IndexRow, unreadable: list[str]) -> Progress:
    if unreadable and not job.arguments["skip_unreadable"]:
        raise Conflict(
            f"The images of {len(unreadable)} specimens cannot be read, such as {unreadable[0]!r}. "
            "Restore them and order the index again, or order it with skip_unreadable."
        )
    with gateway.catalogue.writing() as session:
        job = jobs.get(session, job.id)
        build = session.get(IndexBuildRow, (index.collection, index.name))
        if not build or job.status not in UNFINISHED:
            return Progress(job.done, job.done)
        if session.execute(lacking_vectors(index).where(SpecimenRow.id.not_in(unreadable)).limit(1)).first():
            return Progress(job.done, job.total, job.cursor or {"after": "", "unreadable": []})
        session.delete(build)
        session.flush()
        index = session.get_one(IndexRow, (index.collection, index.name))
        released = None
        if index.name.endswith(SUCCESSOR):
            replaced = session.get(IndexRow, (index.collection, index.name.removesuffix(SUCCESSOR)))
            if replaced:
                released, replaced.space, replaced.model = replaced.space, index.space, index.model
                session.delete(index)
                index = replaced
            else:
                index.name = index.name.removesuffix(SUCCESSOR)
        if job.arguments["default"]:
            _make_default(session, index)
    return Progress(job.done, job.done, {"release": released} if released else None, {"unreadable": unreadable})


def _make_default(session: Session, chosen: IndexRow) -> None:
    for index in session.scalars(select(IndexRow).filter_by(collection=chosen.collection)):
        index.is_default = index.name == chosen.name


def _abandon_successor(gateway: Gateway, collection: str, name: str, unless_space: str) -> None:
    with gateway.catalogue.reading() as session:
        successor = session.get(IndexRow, (collection, name + SUCCESSOR))
    if successor and successor.space != unless_space:
        remove_index(gateway, collection, successor.name)


def _release(gateway: Gateway, collection: str, space: str) -> None:
    """Frees the points and vectors of a space, as far as no index needs them."""
    needed = (
        select(SpecimenImageRow.sha256)
        .join(SpecimenRow)
        .join(IndexRow, (IndexRow.collection == SpecimenRow.collection) & (IndexRow.space == space))
    )
    with gateway.catalogue.writing() as session:
        if session.scalar(select(IndexRow).filter_by(collection=collection, space=space).limit(1)):
            return
        session.execute(delete(VectorRow).where(VectorRow.space == space, VectorRow.sha256.not_in(needed)))
    gateway.peers.search.call("DELETE", "/v1/points", params={"space": space, "collection": collection})
