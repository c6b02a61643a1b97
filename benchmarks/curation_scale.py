"""Mislabels, duplicates, the map and more on a large made-up collection, through the four running services.

python -m benchmarks.curation_scale [--size 100000] [--dimension 768]
"""

import argparse
import hashlib
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import numpy as np
from sqlalchemy import insert

from benchmarks.search_data import Flora, PeakMemory, letters, names
from tests.stack import Stack, sheet
from vasculum.text import plain_words
from vasculum.wire import Vectors
from vasculum.wire.index import Point
from vasculum_gateway.catalogue import tables
from vasculum_gateway.catalogue.database import Catalogue
from vasculum_gateway.image_store import ImageStore, thumbnail_key
from vasculum_gateway.settings import GatewaySettings
from vasculum_search.index.embedded import EmbeddedStore
from vasculum_search.specimens import SpecimenIndex

BATCH, SPACE, COPIES = 5000, "benchmark", 50
MISNAMED, DUPLICATED = 50, 20  # one sheet in so many


def record(row: int, species: int) -> dict[str, Any]:
    gathering = row - (row % DUPLICATED == 1)
    return {
        **names(species),
        "recordedBy": f"A. C{letters(gathering % 500)}",
        "recordNumber": str(1 + gathering // 500),
        "eventDate": str(date(1900, 1, 1) + timedelta(gathering // 500)),
        "countryCode": "NO",
        "locality": " ".join(f"w{letters(row * word % 9973)}" for word in range(1, 40)),
    }


def fill(folder: Path, species: np.ndarray, rows: np.ndarray) -> None:
    """Straight into the stores: there are no images to read."""
    settings, now = GatewaySettings(data_dir=folder), tables.now()
    digests = [hashlib.sha256(str(row).encode()).hexdigest() for row in range(len(rows))]
    images = ImageStore(settings)
    for digest in digests[:COPIES] + digests[-COPIES:]:
        images.put(thumbnail_key(digest), sheet(0, 512))
    constants = {
        **{"collection": "c", "revision": 1, "created_at": now, "updated_at": now, "occurrence_id": "", "doubt": 0},
        **{
            "flagged": False,
            "protected": False,
            "corrected": {},
            "supplied_identifications": [],
            "supplied_extras": {},
        },
    }
    with Catalogue(settings).writing() as session, closing(EmbeddedStore(folder, 2**31)) as store:
        session.add(tables.CollectionRow(name="c", settings={}))
        session.flush()
        session.add(tables.IndexRow(collection="c", name="default", model="plant", space=SPACE, is_default=True))
        for start in range(0, len(rows), BATCH):
            part = {row: record(row, int(species[row])) for row in range(start, min(start + BATCH, len(rows)))}
            for table, values in [
                (tables.SpecimenRow, lambda r, d: {"pk": r + 1, "id": str(r), "record": d, "supplied": d, **constants}),
                (
                    tables.SpecimenTextRow,
                    lambda r, d: {"specimen_pk": r + 1, "words": " ".join(["", *plain_words(d.values())])},
                ),
                (
                    tables.ImageRow,
                    lambda r, _: {"sha256": digests[r], "media_type": "", "width": 1, "height": 1, "size": 1},
                ),
                (tables.SpecimenImageRow, lambda r, _: {"specimen_pk": r + 1, "sha256": digests[r], "position": 0}),
                (tables.VectorRow, lambda r, _: {"sha256": digests[r], "space": SPACE, "values": rows[r].tobytes()}),
            ]:
                session.execute(insert(table), [values(*each) for each in part.items()])
            points = [Point(collection="c", id=str(row), record=each) for row, each in part.items()]
            SpecimenIndex(store).put(Vectors(SPACE, rows[start : start + BATCH]), points)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=100_000)
    parser.add_argument("--dimension", type=int, default=768)
    arguments = parser.parse_args()
    flora = Flora(arguments.size // 50, arguments.dimension)
    species, rows = flora.sheets(arguments.size)
    rows[-COPIES:], species[-COPIES:] = rows[:COPIES], species[:COPIES]
    misnamed = {str(row) for row in range(COPIES, arguments.size - COPIES, MISNAMED)}
    species[[int(row) for row in misnamed]] = flora.random.integers(flora.species, size=len(misnamed))
    with tempfile.TemporaryDirectory() as folder:
        fill(Path(folder), species, rows)
        with Stack(Path(folder), index_build_threshold=2**31, log_level="warning") as stack:
            client, services = stack.client, [stack.service("gateway"), stack.service("search")]

            def mislabels() -> str:
                report = client.mislabels("c", limit=1000)
                right = np.mean([each.id in misnamed for each in report.mislabels[: len(misnamed) // 2]])
                return f"{report.total:,} flagged of {len(misnamed):,} planted; of the first, {right:.2f} are planted"

            def drawn() -> str:
                found = client.map("c")
                return f"{len(found.ids):,} points, {max(found.cluster) + 1} clusters"

            tasks: dict[str, Callable[[], object]] = {
                "mislabels": mislabels,
                "duplicates": lambda: (
                    f"{client.duplicates('c').total:,} groups of {len(rows) // DUPLICATED + COPIES:,} planted"
                ),
                "map": drawn,
                "map, cached": drawn,
                "identify, first": lambda: client.identify_specimen("c", "70").species[0].name,
                "identify, next": lambda: client.identify_specimen("c", "71").species[0].name,
                "suggestions": lambda: f"{len(client.suggestions('c', '1201'))} offered",
                "text search": lambda: f"{len(list(client.specimens('c', q='cbc wbcd')))} found",
            }
            print(
                f"{arguments.size:,} specimens of {flora.species:,} species; memory is the gateway's and the search's"
            )
            print(f"{'':18}{'seconds':>8}{'CPU s':>8}{'peak GB':>9}")
            for name, task in tasks.items():
                started, used = time.perf_counter(), -sum(sum(each.cpu_times()[:2]) for each in services)
                with PeakMemory(*services) as memory:
                    outcome = task()
                used += sum(sum(each.cpu_times()[:2]) for each in services)
                print(
                    f"{name:18}{time.perf_counter() - started:8.1f}{used:8.1f}{memory.gigabytes:9.2f}  {outcome}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
