"""A sheet's way in: read, embed and store it, then index it."""

from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import select
from sqlalchemy.orm import Session

from vasculum.darwin_core import Record
from vasculum.reading import Reading
from vasculum.wire import Vectors
from vasculum_gateway import collections, specimens
from vasculum_gateway.catalogue.tables import ImageRow, SpecimenImageRow, SpecimenRow, VectorRow
from vasculum_gateway.gateway import Gateway
from vasculum_gateway.layers import merge


@dataclass(frozen=True)
class Upload:
    file: Path
    filename: str | None


@dataclass(frozen=True)
class Examined:
    upload: Upload
    image: ImageRow
    reading: Reading | None
    """None where the specimen has been read from this image before."""
    vectors: list[Vectors]
    """Those that the catalogue lacks."""


def take_in(
    gateway: Gateway,
    collection: str,
    specimen_id: str,
    upload: Upload | None,
    supplied: Record | None,
    reread: bool = False,
) -> SpecimenRow:
    """Safe to repeat. On return the specimen is durable and searchable."""
    specimens.check_id(specimen_id)
    examined = None
    if upload:
        examined = examine(gateway, collection, specimen_id, upload, gateway.images.describe(upload.file), reread)
    with gateway.catalogue.writing() as session:
        protected_names = set(collections.get(session, collection).protected_names)
        row = specimens.find(session, collection, specimen_id) or specimens.new(collection, specimen_id)
        new_image = examined is not None and attach(gateway, session, row, examined)
        new_record = supplied is not None and supply(row, supplied)
        if new_image or new_record or not row.revision:
            specimens.save_replacing(session, row, protected_names)
    gateway.indexer.catch_up()
    return row


def examine(
    gateway: Gateway, collection: str, specimen_id: str | None, upload: Upload, image: ImageRow, reread: bool = False
) -> Examined:
    """The slow part, outside any transaction. What is already known is not computed again."""
    with gateway.catalogue.reading() as session:
        options = collections.settings_of(collections.get(session, collection)).reading
        row = specimens.find(session, collection, specimen_id) if specimen_id else None
        spaces = set(session.scalars(select(VectorRow.space).filter_by(sha256=image.sha256)))
    was_read = row and row.reading and read_from(row) == image.sha256 and not reread
    missing = [index for index in gateway.indexer.indexes(collection) if index.space not in spaces]
    read = gateway.calls.submit(lambda: None if was_read else gateway.peers.read(upload.file, options))
    embedded = gateway.calls.submit(lambda: [gateway.indexer.embed(upload.file, index) for index in missing])
    for call in (read, embedded):
        call.exception()  # both end before the file may go
    examined = Examined(upload, image, read.result(), embedded.result())
    gateway.decoders.submit(gateway.images.keep, image, upload.file).result()
    return examined


def read_from(row: SpecimenRow) -> str | None:
    """A reading that came in an archive says of which image it is."""
    return (row.reading or {}).get("sha256") or (row.images[0].sha256 if row.images else None)


def attach(gateway: Gateway, session: Session, row: SpecimenRow, examined: Examined, first: bool = True) -> bool:
    """Puts the image first, or else last, and keeps the others. Says whether anything changed."""
    image, filename = _catalogued(gateway, session, examined), examined.upload.filename
    if first and examined.reading:
        _replace_reading(row, examined.reading, filename)
        _link(row, image, filename, first=True)
    elif all(link.sha256 != image.sha256 for link in row.images):
        _link(row, image, filename, first=read_from(row) == image.sha256)
    else:
        return bool(examined.vectors)
    return True


def _catalogued(gateway: Gateway, session: Session, examined: Examined) -> ImageRow:
    image = session.get(ImageRow, examined.image.sha256)
    if not image:
        gateway.images.keep(examined.image, examined.upload.file)  # a deletion may have removed it meanwhile
        image = session.merge(examined.image)
    elif image.location:
        image.location = examined.image.location
    session.flush()
    for vectors in examined.vectors:
        session.merge(VectorRow(sha256=image.sha256, space=vectors.space, values=vectors.rows.astype("<f4").tobytes()))
    return image


def _replace_reading(row: SpecimenRow, reading: Reading, filename: str | None) -> None:
    if row.reviewed_at and merge(reading.record, row.supplied, row.corrected).record.items() - row.record.items():
        row.reviewed_by = row.reviewed_at = None  # nobody has seen the new values
    row.reading = reading.model_dump(mode="json") | {"source": filename}


def _link(row: SpecimenRow, image: ImageRow, filename: str | None, first: bool) -> None:
    links = {each.sha256: each for each in row.images}
    own = links.pop(image.sha256, None) or SpecimenImageRow(sha256=image.sha256, image=image, position=0)
    own.filename = filename
    row.images = [own, *links.values()] if first else [*links.values(), own]
    for position, each in enumerate(row.images):
        each.position = position


def supply(row: SpecimenRow, record: Record) -> bool:
    """Replaces the herbarium's layer, but for its occurrenceID. Says whether anything changed."""
    before = row.supplied
    row.supplied = record | {term: value for term, value in before.items() if term == "occurrenceID"}
    return row.supplied != before
