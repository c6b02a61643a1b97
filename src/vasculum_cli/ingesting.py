"""`vasculum ingest`: starts the imports, shows their progress, and says what became of them."""

import csv
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, Literal
from urllib.parse import quote

from vasculum import Client
from vasculum.api.imports import ImportItem, ImportPreview, Tally
from vasculum.api.jobs import Job
from vasculum.errors import BadInput, Conflict
from vasculum.folders import entries_below, is_image
from vasculum.tables import TABLE_SUFFIXES, spreadsheet_safe
from vasculum_cli.batch import note_passed_over, progress_bar
from vasculum_cli.gateway import connect
from vasculum_cli.listing import note, printable
from vasculum_cli.outputs import check_new

_SHOWN_ITEMS = 20
_RETRIES = 14  # two minutes, which sees a gateway through a restart


def parsed_mapping(pairs: Sequence[str]) -> dict[str, str | None]:
    if wrong := [pair for pair in pairs if "=" not in pair]:
        raise BadInput(f"--map takes HEADER=TERM, not {wrong[0]!r}.")
    return {pair.rpartition("=")[0]: pair.rpartition("=")[2].strip() or None for pair in pairs}


@dataclass
class Ingestion:
    collection: str
    options: dict[str, Any]
    kind: Literal["path", "jacq", "retry"]
    client: Client = field(init=False)

    def __post_init__(self) -> None:
        self.client = connect(retries=_RETRIES)

    def run(self, sources: Sequence[str], report: Path | None) -> None:
        check_new(report)
        known = [each.name for each in self.client.collections()]
        if known and self.collection not in known and self.kind != "retry":
            note(f"{self.collection} will be a new collection, beside {', '.join(known)}.")
        try:
            with progress_bar() as bar:
                task = bar.add_task("Importing", total=None)
                jobs = list(self._jobs(sources, lambda job: bar.update(task, completed=job.done, total=job.total)))
        except KeyboardInterrupt:
            note("Stopped. What has arrived is kept, and the same command does the rest.")
            raise
        for folder in (Path(source) for source in sources if self._is_here(source) and Path(source).is_dir()):
            others = (entry for entry in entries_below(folder) if not is_image(entry))
            note_passed_over([entry for entry in others if not entry.name.lower().endswith(TABLE_SUFFIXES)])
        for job in jobs:
            self._summarise(job)
        if not self.options["skip_images"] and (awaited := next(self.client.awaited_images(self.collection), None)):
            _say(f"Some images that records name have not arrived yet, such as {awaited.name}")
        if report:
            self._write_report(jobs, report)
        if failed := sum(Tally.model_validate(job.result or {}).failed for job in jobs):
            raise BadInput(f"{failed:,} failed; the rest is stored. Mend the cause and run the same command again.")
        if any(job.status == "cancelled" for job in jobs):
            raise Conflict("The import was cancelled. What it had done is stored.")
        note(f"Review it at {self.client.url}/#/{quote(self.collection)}/review")

    def preview(self, sources: Sequence[str]) -> None:
        if self.kind != "path":
            raise BadInput("--dry-run is for files, folders and URLs.")
        options = self.options | ({"images": None} if self._is_here(self.options["images"]) else {})
        blockers = []
        for source in sources:
            if self._is_here(source):
                previews = self.client.preview_ingest(self.collection, source, **options)
            else:
                previews = [self.client.preview_import(self.collection, source=_absolute(source), **options)]
            for preview in previews:
                _show(preview)
                blockers += preview.blockers
        if blockers:
            raise BadInput(" ".join(blockers))

    def _jobs(self, sources: Sequence[str], on_progress: Callable[[Job], object]) -> Iterator[Job]:
        client, collection, options = self.client, self.collection, self.options
        if self.kind == "retry":
            yield from (client.wait(client.retry_import(job_id), on_progress) for job_id in sources)
        elif self.kind == "jacq":
            client.put_collection(collection)
            yield client.wait(client.start_import(collection, jacq=sources, **options), on_progress)
        for source in sources if self.kind == "path" else ():
            if self._is_here(source):
                yield from client.ingest(collection, source, on_progress=on_progress, **options)
            else:
                client.put_collection(collection)
                given = options | {"images": options["images"] and _absolute(options["images"])}
                is_table_here = Path(source).is_file() and options["images"]
                what = {"file": source} if is_table_here else {"source": _absolute(source)}
                yield client.wait(client.start_import(collection, **what, **given), on_progress)

    def _is_here(self, source: str | None) -> bool:
        return bool(source) and "://" not in str(source) and not self.options["in_place"]

    def _summarise(self, job: Job) -> None:
        tally = Tally.model_validate(job.result or {})
        counts = ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in tally)
        _say(f"Import {job.id} into {job.collection}: {counts}")
        failed = list(islice(self.client.import_items(job.id, status="failed"), _SHOWN_ITEMS))
        warned = (item for item in self.client.import_items(job.id, flagged=True) if item.status != "failed")
        _list([*failed, *islice(warned, _SHOWN_ITEMS - len(failed))], tally.failed + tally.with_warnings)

    def _write_report(self, jobs: Sequence[Job], report: Path) -> None:
        with report.open("x", encoding="utf-8-sig", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(ImportItem.model_fields)
            for item in (item for job in jobs for item in self.client.import_items(job.id)):
                writer.writerow(map(spreadsheet_safe, (vars(item) | {"warnings": " ".join(item.warnings)}).values()))


def _absolute(source: str) -> str:
    return str(Path(source).absolute()) if "://" not in source and Path(source).exists() else source


def _show(preview: ImportPreview) -> None:
    _say(f"{preview.records:,} records and {preview.images:,} images")
    width = min(40, max((len(column.header) for column in preview.columns), default=0))
    for column in preview.columns:
        _say(f"  {column.header:{width}}  ->  {column.target or '(kept aside)':30}  {column.example[:40]}")
    for item in preview.sample[:3]:
        _say(f"{item.source} becomes {item.specimen or 'a specimen of its own'}")
        for term, value in item.record.items():
            _say(f"  {term}: {str(value)[:100]}")
    for remark in preview.notes:
        _say(remark)
    _list(preview.flagged[:_SHOWN_ITEMS], preview.flagged_total)


def _list(items: Sequence[ImportItem], total: int) -> None:
    for item in items:
        _say(f"  {item.source}: {' '.join(filter(None, (item.error, *item.warnings)))}")
    if total > len(items):
        _say(f"  ... and {total - len(items):,} more, which --report FILE lists")


def _say(line: str) -> None:
    print(printable(line))
