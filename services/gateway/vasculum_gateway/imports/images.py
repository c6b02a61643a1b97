"""Takes in one image of an import."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import select

from vasculum.api.imports import ImportItem
from vasculum.errors import BadInput, NotFound
from vasculum.files import file_name
from vasculum_gateway import collections, intake, specimens
from vasculum_gateway.catalogue.exchange import NamedImageRow
from vasculum_gateway.catalogue.tables import ImageRow, JobRow, SpecimenImageRow, SpecimenRow
from vasculum_gateway.gateway import Gateway
from vasculum_gateway.imports.ledger import OPEN, Ledger, describe
from vasculum_gateway.imports.matching import Matcher
from vasculum_gateway.imports.model import Plan, Result, Task
from vasculum_gateway.imports.rows import differences


class ImageImport:
    def __init__(self, gateway: Gateway, job: JobRow, number: int) -> None:
        self.gateway, self.job, self.number = gateway, job, number
        with gateway.catalogue.reading() as session:
            ledger = Ledger(session, job)
            self.plan: Plan = ledger.plan
            self.item = ledger.item(number)
            if not self.item.task:
                raise NotFound(f"The item {number} is not an image.")
            self.task = Task.model_validate(self.item.task)
            if self.task.row:
                self.task.specimen = ledger.item(self.task.row).specimen

    def fetch(self) -> None:
        """For an image that the gateway can reach by itself."""
        if self.task.row and not self.task.specimen:
            raise BadInput("The record that names this image could not be stored.")
        # A URL that has been fetched is taken to be unchanged; a file is hashed.
        is_on_web = self.task.specimen and (self.task.location or "").lower().startswith("http")
        if (is_on_web or self.task.sha256) and self.end_if_known(self.task.sha256):
            return
        with self._opened() as (file, location):
            self.store(file, location)

    def end_if_known(self, sha256: str | None) -> bool:
        with self.gateway.catalogue.reading() as session:
            matcher = Matcher(session, self.job.collection, self.plan.options, self.task, sha256)
            holding = [] if self.plan.options.reread else matcher.already_holding()
        if holding:
            self.end(Result("unchanged", holding[0].id))
        return bool(holding)

    def store(self, file: Path, location: str | None = None) -> None:
        gateway, collection, options = self.gateway, self.job.collection, self.plan.options
        image = gateway.images.describe(file, location)
        if self.end_if_known(image.sha256):
            return
        with gateway.catalogue.reading() as session:
            named = Matcher(session, collection, options, self.task, image.sha256).by_name()
        upload = intake.Upload(file, file_name(self.task.name))
        known_id = named[0].id if len(named) == 1 else None
        examined = intake.examine(gateway, collection, known_id, upload, image, options.reread)
        with gateway.catalogue.writing() as session:
            ledger = Ledger(session, self.job)
            self.item = ledger.item(self.number)
            if self.item.status in OPEN:
                ledger.end(
                    self.item, self._attach(Matcher(session, collection, options, self.task, image.sha256), examined)
                )

    def end(self, result: Result) -> None:
        with self.gateway.catalogue.writing() as session:
            ledger = Ledger(session, self.job)
            self.item = ledger.item(self.number)
            if self.item.status in OPEN:
                ledger.end(self.item, result)

    def outcome(self) -> ImportItem:
        return describe(self.item)

    def _attach(self, matcher: Matcher, examined: intake.Examined) -> Result:
        session, sha256 = matcher.session, examined.image.sha256
        protected = set(collections.get(session, self.job.collection).protected_names)
        naming = {row.specimen_pk: row for row in matcher.naming()}
        rows = matcher.choose(examined.reading)
        result = Result("updated" if rows[0].revision else "created", rows[0].id, warnings=matcher.warnings)
        for row in rows:
            named = naming.get(row.pk)
            if any(link.filename == examined.upload.filename and link.sha256 != sha256 for link in row.images):
                result.warnings.append("The specimen has an earlier image of this name, which is kept too.")
            first = _comes_first(matcher, row, named, examined.upload.filename or "")
            if intake.attach(self.gateway, session, row, examined, first):
                specimens.save_replacing(session, row, protected)
            if named:
                named.sha256 = sha256
            if first and examined.reading:
                result.warnings += differences(row)
        return result

    @contextmanager
    def _opened(self) -> Iterator[tuple[Path, str | None]]:
        """The file, and the place to refer to if it is not to be copied."""
        store, task = self.gateway.images, self.task
        location = task.location if self.plan.options.in_place else None
        if task.blob:
            opened = store.file(task.blob)
        elif own := self._already_here():
            opened, location = store.original(own), own.location
        elif task.location:
            opened = store.locations.open(task.location)
        else:
            raise NotFound("The archive does not hold this image. Import the file itself, and it finds its record.")
        with opened as file:
            yield file, location

    def _already_here(self) -> ImageRow | None:
        """An archive gives each image's hash, and this installation may have the image."""
        query = select(ImageRow).join(SpecimenImageRow).join(SpecimenRow).where(ImageRow.sha256 == self.task.sha256)
        if self.plan.visible is not None:
            query = query.where(SpecimenRow.collection.in_(self.plan.visible))
        with self.gateway.catalogue.reading() as session:
            return session.scalar(query.limit(1)) if self.task.sha256 else None


def _comes_first(matcher: Matcher, row: SpecimenRow, named: NamedImageRow | None, filename: str) -> bool:
    """The first image is the one that is read and searched: the first that the record names, or else by file name."""
    if matcher.task.sha256 and (read := (row.reading or {}).get("sha256")):
        return bool(read == matcher.sha256)
    if not row.images:
        return True
    first = row.images[0]
    if first.sha256 == matcher.sha256:
        return True
    place = select(NamedImageRow.position).filter_by(specimen_pk=row.pk, sha256=first.sha256)
    position = matcher.session.scalar(place.order_by(NamedImageRow.position).limit(1))
    if named and position is not None:
        return named.position <= position
    return _sort_key(filename) <= _sort_key(first.filename or filename)


def _sort_key(filename: str) -> tuple[int, str]:
    """Sheet.jpg, then sheet_2.jpg, then sheet_10.jpg."""
    return len(Path(filename).stem), filename.casefold()
