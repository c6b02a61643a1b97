"""Specimens from JACQ, the consortium's shared herbarium database."""

import re
from contextlib import closing
from typing import Any

from vasculum.errors import BadInput
from vasculum_gateway.catalogue.tables import JobRow
from vasculum_gateway.gateway import Gateway
from vasculum_gateway.imports.iiif import fetch_json
from vasculum_gateway.imports.ledger import OPEN, Ledger
from vasculum_gateway.imports.model import Source, SourceRow, Task
from vasculum_gateway.imports.rows import converted, store_rows
from vasculum_gateway.imports.survey import Survey
from vasculum_gateway.locations import Locations

MAX_IDS = 100_000
_MOST_IMAGES = 1000


def jacq_source(ids: str) -> Source:
    words = re.split(r"[\s,;]+", ids.strip())
    if wrong := [word for word in words if not re.fullmatch("[1-9][0-9]{0,11}", word)]:
        raise BadInput(f"A JACQ specimen id is a whole number, not {wrong[0][:40]!r}.")
    if len(words) > MAX_IDS:
        raise BadInput(f"One import takes at most {MAX_IDS:,} JACQ ids.")
    return Source("jacq", files={f"JACQ {word}": Task(name=f"JACQ {word}", jacq=int(word)) for word in words})


def fetch_record(gateway: Gateway, job: JobRow, number: int, jacq_id: int) -> bool:
    """Stores the record. The item becomes one for its first image, if it has any, and the others get new items."""
    locations = gateway.images.locations
    base = locations.settings.jacq_url.rstrip("/")
    with gateway.catalogue.reading() as session:
        options = Ledger(session, job).plan.options
    cells = _cells(fetch_json(locations, f"{base}/objects/specimens/{jacq_id}"))
    row: SourceRow = {"source": f"JACQ {jacq_id}", "cells": cells}
    has_image = cells.pop("jacq:downloadImage", "?") != "" and not options.skip_images
    count = _image_count(locations, f"{base}/images/list/{jacq_id}", row) if has_image else 0
    urls = [f"{base}/images/download/{jacq_id}/{position}?withredirect=1" for position in range(count)]
    row["images"] = [{"name": url} for url in urls]
    own = options.model_copy(update={"mapping": _mapping(cells), "date_order": "day-first"})
    with closing(Survey([row], own)) as survey:
        rows = [converted(survey.layout, each) for chunk in survey.chunks() for each in chunk]
    with gateway.catalogue.writing() as session:
        ledger = Ledger(session, job)
        if (item := ledger.item(number)).status in OPEN:
            (result,) = store_rows(session, job.collection, survey.layout, rows)
            if urls and result.specimen:
                first, *others = (Task(name=url, location=url, specimen=result.specimen) for url in urls)
                first.record_outcome = result.status
                item.task, item.warnings = first.model_dump(exclude_defaults=True), result.warnings or None
                ledger.add(others)
                return True
            ledger.end(item, result)
    return False


def _image_count(locations: Locations, url: str, row: SourceRow) -> int:
    try:
        match fetch_json(locations, url):
            case {"download": {"full": list(links)}}:
                return min(len(links), _MOST_IMAGES)
    except BadInput as error:
        row["warnings"] = [f"Only the first image is taken, because the list of images is not to be had: {error}"]
    return 1


def _cells(reply: Any) -> dict[str, str]:
    groups = [reply.get(name) for name in ("dwc", "jacq")] if isinstance(reply, dict) else []
    if not groups or not isinstance(groups[0], dict) or not any(groups[0].values()):
        raise BadInput("JACQ has no public record of this specimen.")
    values = {name: value for group in groups if isinstance(group, dict) for name, value in group.items()}
    return {name: str(value or "").strip() for name, value in values.items() if not isinstance(value, list | dict)}


def _mapping(cells: dict[str, str]) -> dict[str, str | None]:
    """JACQ's own fields repeat its Darwin Core in other forms, so they are kept aside."""
    own = {"jacq:stableIdentifier": "occurrenceID", "jacq:specimenID": "sourceID"}
    return {name: own.get(name) for name in cells if name.startswith("jacq:")}
