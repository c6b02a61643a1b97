"""An import's items and counts. An item ends in the transaction that stores it, and so ends exactly once."""

from collections.abc import Sequence

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from vasculum.api.imports import ImportItem, Tally
from vasculum.errors import NotFound
from vasculum_gateway.catalogue.exchange import ImportItemRow, ImportRow
from vasculum_gateway.catalogue.tables import JobRow
from vasculum_gateway.imports.model import Plan, Result, Task

IMPORT = "import"
OPEN = ("pending", "waiting")


class Ledger:
    def __init__(self, session: Session, job: JobRow) -> None:
        row = session.get(ImportRow, job.arguments["import"]) if job.kind == IMPORT else None
        if not row:
            raise NotFound(f"The job {job.id!r} is no import, or its report has been removed.")
        self.session, self.job, self.row = session, job, row
        self.plan = Plan.model_validate(row.plan)
        self.items = select(ImportItemRow).filter_by(import_pk=row.pk).order_by(ImportItemRow.number)

    def item(self, number: int) -> ImportItemRow:
        if not (item := self.session.get(ImportItemRow, (self.row.pk, number))):
            raise NotFound(f"The import has no item {number}.")
        return item

    def add(self, tasks: Sequence[Task]) -> None:
        """For images that came to light only while the import ran."""
        for task in tasks:
            self.plan.images += 1
            number, planned = self.plan.records + self.plan.images, task.model_dump(exclude_defaults=True)
            self.session.add(
                ImportItemRow(import_pk=self.row.pk, number=number, source=task.name, status="pending", task=planned)
            )
        self.row.plan = self.plan.model_dump(mode="json")

    @property
    def progress(self) -> tuple[int, int]:
        """Rows take no time beside images, so they count only where there is no image."""
        before = self.job.arguments.get("done_before", 0)
        return self.row.done - before, (self.plan.images or self.plan.records) - before

    def count(self, results: Sequence[Result], are_images: bool) -> None:
        tally = Tally.model_validate(self.row.tally).model_dump()
        for result in results:
            tally[result.status] += 1
            tally["with_warnings"] += bool(result.warnings)
        self.row.tally = tally
        self.row.done += len(results) if are_images or not self.plan.images else 0
        done, total = self.progress
        self.session.execute(update(JobRow).filter_by(id=self.job.id).values(done=done, total=total, result=tally))

    def end(self, item: ImportItemRow, result: Result) -> None:
        if (earlier := (item.task or {}).get("record_outcome")) and result.status != "failed":
            result.status = result.status if earlier == "unchanged" else earlier
            result.warnings += item.warnings or ()
        for name, value in result.columns().items():
            setattr(item, name, value)
        self.count([result], are_images=True)


def describe(item: ImportItemRow) -> ImportItem:
    shown = {name: getattr(item, name) for name in ImportItem.model_fields}
    return ImportItem(**shown | {"warnings": item.warnings or []})
