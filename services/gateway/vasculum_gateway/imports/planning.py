"""Goes through a source before anything is stored: for a dry run, or to stage it for the job."""

import uuid
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import timedelta
from itertools import islice

from pydantic_core import to_json
from sqlalchemy import delete, select

from vasculum.api.imports import ImportOptions, ImportPreview, PreviewItem, Tally
from vasculum.darwin_core import TERMS
from vasculum.errors import BadInput, VasculumError
from vasculum.files import is_url, stem
from vasculum_gateway import collections, jobs, specimens
from vasculum_gateway.catalogue.exchange import ImportChunkRow, ImportItemRow, ImportRow
from vasculum_gateway.catalogue.tables import JobRow, now
from vasculum_gateway.gateway import Gateway
from vasculum_gateway.imports.columns import OTHER_TARGETS
from vasculum_gateway.imports.identity import Finder
from vasculum_gateway.imports.ledger import IMPORT
from vasculum_gateway.imports.matching import Matcher, checked_pattern, number_in
from vasculum_gateway.imports.model import Plan, Source, SourceRow, Task
from vasculum_gateway.imports.rows import Converted, converted
from vasculum_gateway.imports.sources import tasks_for, unpacked
from vasculum_gateway.imports.survey import CHUNK, Survey
from vasculum_gateway.keys import Caller
from vasculum_gateway.layers import merge
from vasculum_gateway.locations import below

REPORTS_KEPT = timedelta(days=90)
_SAMPLE, _FLAGGED = 20, 100


def check_options(gateway: Gateway, options: ImportOptions) -> None:
    if options.name_pattern:
        checked_pattern(options.name_pattern)
    if options.webhook_url and not options.webhook_secret:
        raise BadInput("A webhook needs a webhook_secret, of 16 characters or more, to sign with.")
    if options.webhook_url:
        gateway.images.locations.fetcher.check(options.webhook_url)
    if options.images:
        gateway.images.locations.check(options.images)


class Planner:
    def __init__(self, gateway: Gateway, collection: str, source: Source, options: ImportOptions) -> None:
        self.gateway, self.collection, self.source, self.options = gateway, collection, source, options
        if options.images and not is_url(options.images):
            names = gateway.images.locations.names_below(options.images)
            if names is None:
                raise BadInput("`images` is not a folder, or it is empty.")
            source.files |= tasks_for(names, options.images)
        self.survey = Survey(source.rows, options)
        source.only_named |= bool(options.images and self.survey.layout.image_headers)
        self._by_stem = defaultdict(list)
        for name in source.files:
            self._by_stem[stem(name).casefold()].append(name)
        self._named: set[str] = set()
        self._awaited = 0

    def blockers(self) -> list[str]:
        if not self.survey.count and not self.source.files:
            return [" ".join(["There is no row below a header, and no image.", *self.source.notes])]
        if self.survey.count and not self.survey.layout.headers and self.source.kind == "table":
            headers = ", ".join(islice(self.survey.layout.targets, 20))
            return [f"No header is a Darwin Core term or a known name for one ({headers[:500]}). Give a `mapping`."]
        return self.survey.blockers

    def preview(self) -> ImportPreview:
        survey, images = self.survey, 0
        preview = ImportPreview(kind=self.source.kind, records=survey.count, images=0, columns=survey.columns)
        for chunk in survey.chunks():
            images += len(self._tasks_of(chunk))
            rows = [converted(survey.layout, row) for row in chunk]
            flagged = [
                each for each in rows if each.error or each.entry.warnings or each.row.keys() & {"shared", "repeats"}
            ]
            preview.flagged_total += len(flagged)
            preview.sample += self._shown(rows[: _SAMPLE - len(preview.sample)])
            preview.flagged += self._shown(flagged[: _FLAGGED - len(preview.flagged)])
        files = self._file_tasks()
        numbered = islice(enumerate(files, survey.count + images + 1), _SAMPLE - len(preview.sample))
        preview.sample += [self._shown_image(number, task) for number, task in numbered]
        preview.images, preview.blockers = images + len(files), self.blockers()
        preview.targets, preview.notes = [*OTHER_TARGETS, *sorted(TERMS)], [*self.source.notes, *self._notes()]
        return preview

    def start(self, caller: Caller) -> JobRow:
        """Once this returns, the catalogue and the image store hold all that the job needs, on any replica."""
        if blockers := self.blockers():
            raise BadInput(" ".join(blockers))
        catalogue, survey = self.gateway.catalogue, self.survey
        _remove_old(self.gateway)
        row = ImportRow(collection=self.collection, folder=f"imports/{uuid.uuid4()}", tally=Tally().model_dump())
        with catalogue.writing() as session:
            collections.get(session, self.collection)
            session.add(row)
        number = survey.count
        for chunk in survey.chunks():
            number = self._stage(row, self._tasks_of(chunk), number, chunk)
        files = iter(self._file_tasks())
        while tasks := list(islice(files, CHUNK)):
            number = self._stage(row, tasks, number)
        counts = {"records": survey.count, "images": number - survey.count}
        plan = Plan(options=self.options, layout=survey.layout, visible=caller.collections, **counts)
        with catalogue.writing() as session:
            session.get_one(ImportRow, row.pk).plan = plan.model_dump(mode="json")
        return jobs.start(self.gateway, IMPORT, self.collection, {"import": row.pk})

    def close(self) -> None:
        self.survey.close()

    def _stage(self, row: ImportRow, tasks: list[Task], last: int, chunk: list[SourceRow] | None = None) -> int:
        items = [self._item(row, number, task) for number, task in enumerate(tasks, last + 1)]
        packed = zlib.compress(to_json(chunk), 1)
        with self.gateway.catalogue.writing() as session:
            if chunk:
                session.add(ImportChunkRow(import_pk=row.pk, number=chunk[0]["number"], rows=packed))
            specimens.insert_rows(session, ImportItemRow, items)
        return last + len(tasks)

    def _item(self, row: ImportRow, number: int, task: Task) -> dict[str, object]:
        """An image that came in the request is put where every replica finds it."""
        source, key = self.source, f"{row.folder}/{number}"
        if source.single:
            self.gateway.images.put(key, source.single)
            task.blob = key
        elif source.packed and not task.location and (task.blob or task.name) in source.files:
            try:
                with unpacked(source.packed, task.blob or task.name) as file:
                    self.gateway.images.put(key, file)
            except BadInput:  # one damaged member fails alone
                self.gateway.images.put(key, b"")
            task.blob = key
        item = {"import_pk": row.pk, "number": number, "source": task.name[:2000], "attempts": 0}
        return item | {
            "status": "waiting" if task.is_upload else "pending",
            "task": task.model_dump(exclude_defaults=True),
        }

    def _tasks_of(self, chunk: Iterable[SourceRow]) -> list[Task]:
        """For the images that rows name by their address. Those named by file are matched as they are taken in."""
        return [] if self.options.skip_images else [task for row in chunk for task in self._addressed(row)]

    def _addressed(self, row: SourceRow) -> Iterator[Task]:
        base, files = self.options.images, self.source.files
        for image in row["images"]:
            name, address = image["name"], image.get("url", image["name"])
            task = Task(name=name, row=row["number"], sha256=image.get("sha256"))
            if self.source.kind == "archive" and address in files and not files[address].location:
                yield task.model_copy(update={"blob": address})
            elif not is_url(name) and (found := self._by_stem.get(stem(name).casefold())):
                self._named.update(found)
            elif is_url(address) or (base and is_url(base)):
                yield task.model_copy(update={"location": address if is_url(address) else below(base or "", name)})
            elif task.sha256:
                yield task
            else:
                self._awaited += 1
                if files:
                    row["warnings"] = [*row.get("warnings", ()), f"The image {name!r} is not among the files."]

    def _file_tasks(self) -> list[Task]:
        files = self.source.files.values()
        if self.options.skip_images:
            return [task for task in files if task.jacq]
        return [task for task in files if task.name in self._named or not self.source.only_named]

    def _notes(self) -> Iterator[str]:
        layout = self.survey.layout
        for header, order in layout.date_orders.items():
            yield f"The dates in {header!r} are read as {order}."
        if self._awaited:
            yield f"{self._awaited:,} images are named but not here. Import them later, and each finds its record."
        if self.survey.count and not layout.headers.keys() & {
            "specimenID",
            "catalogNumber",
            "occurrenceID",
            "sourceID",
        }:
            what = "file name" if layout.image_headers else "content, so a row that is edited becomes a new specimen"
            yield f"No column holds a catalogue number or other id. Each row is known by its {what}."

    def _shown(self, rows: list[Converted]) -> list[PreviewItem]:
        if not rows:
            return []
        with self.gateway.catalogue.reading() as session:
            finder = Finder(session, self.collection, [(each.row, each.entry) for each in rows])
            return [
                PreviewItem(
                    number=each.row["number"],
                    source=each.row["source"],
                    status="failed" if each.error else "pending",
                    specimen=None if each.error else finder.find(each.row, each.entry).id,
                    error=each.error,
                    warnings=list(dict.fromkeys(each.entry.warnings))
                    or [f"It repeats {r}." for r in [each.row.get("repeats")] if r],
                    record=merge({}, each.entry.record, {}).record,
                )
                for each in rows
            ]

    def _shown_image(self, number: int, task: Task) -> PreviewItem:
        item = PreviewItem(number=number, source=task.name, status="pending")
        with self.gateway.catalogue.reading() as session:
            try:
                known = Matcher(session, self.collection, self.options, task, None).by_name()
                item.specimen = known[0].id if known else number_in(task.name, self.options.name_pattern)
            except VasculumError as error:
                item.status, item.error = "failed", str(error)
        return item


def _remove_old(gateway: Gateway) -> None:
    """Old reports, and what a request that was cut off has staged."""
    is_old = (ImportRow.updated_at < now() - REPORTS_KEPT) | (
        ImportRow.plan.is_(None) & (ImportRow.updated_at < now() - timedelta(days=1))
    )
    with gateway.catalogue.reading() as session:
        old = session.scalars(select(ImportRow).where(is_old)).all()
    for row in old:
        gateway.images.delete(*gateway.images.keys(row.folder))
        with gateway.catalogue.writing() as session:
            session.execute(delete(ImportRow).filter_by(pk=row.pk))
