"""Removes specimens or a whole collection, with the images that no other specimen has."""

from collections.abc import Sequence

from sqlalchemy import delete, select

from vasculum.api.jobs import UNFINISHED
from vasculum.errors import Conflict
from vasculum_gateway import collections, specimens
from vasculum_gateway.catalogue.exchange import ImportRow
from vasculum_gateway.catalogue.tables import BacklogRow, ImageRow, JobRow, SpecimenImageRow, SpecimenRow
from vasculum_gateway.gateway import Gateway

_PAGE = 200


def remove_specimens(gateway: Gateway, collection: str, ids: Sequence[str]) -> None:
    chosen = (SpecimenRow.collection == collection) & SpecimenRow.id.in_(ids)
    in_use = select(SpecimenImageRow).where(SpecimenImageRow.sha256 == ImageRow.sha256).exists()
    with gateway.catalogue.writing() as session:
        images = set(session.scalars(select(SpecimenImageRow.sha256).join(SpecimenRow).where(chosen)))
        session.execute(delete(SpecimenRow).where(chosen))
        session.execute(delete(ImageRow).where(ImageRow.sha256.in_(images), ~in_use))
        session.add_all(BacklogRow(collection=collection, id=each) for each in ids)
    with gateway.catalogue.writing() as session:  # after the commit, so that a crash leaves no row without its image
        for sha256 in images - set(session.scalars(select(ImageRow.sha256).where(ImageRow.sha256.in_(images)))):
            gateway.images.remove(sha256)
    gateway.indexer.catch_up()


def remove_collection(gateway: Gateway, name: str, confirmed: int) -> None:
    """A page to a transaction, so that other collections can be worked on meanwhile."""
    with gateway.catalogue.reading() as session:
        size = collections.describe(session, collections.get(session, name)).specimens
        if size != confirmed:
            raise Conflict(f"The collection {name!r} holds {size:,} specimens. Confirm that number to delete them.")
        if job := session.scalar(select(JobRow).where(JobRow.collection == name, JobRow.status.in_(UNFINISHED))):
            raise Conflict(f"The {job.kind} job {job.id} is at work on this collection. Wait for it, or cancel it.")
        staged = session.scalars(select(ImportRow.folder).filter_by(collection=name)).all()
    for folder in staged:
        gateway.images.delete(*gateway.images.keys(folder))
    while True:
        with gateway.catalogue.writing() as session:
            if not (ids := session.scalars(specimens.page(name, None, _PAGE).with_only_columns(SpecimenRow.id)).all()):
                return session.delete(collections.get(session, name))
        remove_specimens(gateway, name, ids)
