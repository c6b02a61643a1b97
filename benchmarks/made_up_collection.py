"""A collection of any size, written straight into the catalogue: reading 100,000 images would take a day."""

import csv
import hashlib
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import numpy as np
from sqlalchemy.orm import Session

from benchmarks.made_up_flora import Flora, letters, names
from tests.stack import Stack, sheet
from vasculum_gateway import specimens
from vasculum_gateway.catalogue import tables
from vasculum_gateway.catalogue.database import Catalogue
from vasculum_gateway.image_store import thumbnail_key
from vasculum_gateway.settings import GatewaySettings

_BATCH = 2000
_MISNAMED, _DUPLICATED = 50, 20  # one sheet in so many


def record(row: int, species: int) -> dict[str, Any]:
    gathering = row - (row % _DUPLICATED == 1)
    return {
        **names(species),
        "catalogNumber": f"HB{row:07}",
        "recordedBy": f"A. C{letters(gathering % 500)}",
        "recordNumber": str(1 + gathering // 500),
        "eventDate": str(date(1900, 1, 1) + timedelta(gathering // 500)),
        "countryCode": "NO" if row % 10 == 0 else "BR",
        "locality": " ".join(f"w{letters(row * word % 9973)}" for word in range(1, 40)),
    }


def write_table(file: Path, size: int) -> Path:
    with file.open("w", encoding="utf-8", newline="") as out:
        writer = csv.DictWriter(out, record(0, 0))
        writer.writeheader()
        writer.writerows(record(row, row * 7919 % 2000) for row in range(size))
    return file


def fill(stack: Stack, collection: str, size: int) -> np.ndarray:
    """Returns the vectors. Each specimen carries a whole reading, so that its row is as long as a real one."""
    reading, embedding = stack.client.read(sheet()).model_dump(mode="json"), stack.client.embed(sheet())
    flora = Flora(max(10, size // 50), len(embedding.embedding))
    species, vectors = flora.sheets(size)
    species[::_MISNAMED] = flora.random.integers(flora.species, size=len(species[::_MISNAMED]))
    stack.client.put_collection(collection)
    stack.client.put_specimen(collection, "real", sheet())
    with Catalogue(GatewaySettings(data_dir=stack.data_dir)).writing() as session:
        for start in range(0, size, _BATCH):
            numbers = range(start, min(start + _BATCH, size))
            rows = [specimens.new(collection, str(number)) for number in numbers]
            for number, row in zip(numbers, rows, strict=True):
                read = record(number, int(species[number]))
                confidence = {term: 0.5 + hash((number, len(term))) % 50 / 100 for term in read}
                row.reading = reading | {"record": read, "confidence": confidence}
                specimens.derive(row, ())
            specimens.save_new(session, rows)
            for digest in _attach_images(session, rows, embedding.space, vectors[start : start + _BATCH]):
                (thumbnail := stack.data_dir / "images" / thumbnail_key(digest)).parent.mkdir(exist_ok=True)
                thumbnail.write_bytes(sheet(0, 128))
    return vectors


def _attach_images(session: Session, rows: list[tables.SpecimenRow], space: str, vectors: np.ndarray) -> list[str]:
    """They are said to lie elsewhere, as after an import in place."""
    digests = [{"sha256": hashlib.sha256(vector.tobytes()).hexdigest()} for vector in vectors]
    image = {"media_type": "image/jpeg", "width": 1000, "height": 1500, "size": 1, "location": "elsewhere"}
    links = [digest | {"specimen_pk": row.pk, "position": 0} for digest, row in zip(digests, rows, strict=True)]
    values = [digest | {"space": space, "values": row.tobytes()} for digest, row in zip(digests, vectors, strict=True)]
    specimens.insert_rows(session, tables.ImageRow, [digest | image for digest in digests])
    specimens.insert_rows(session, tables.SpecimenImageRow, links)
    specimens.insert_rows(session, tables.VectorRow, values)
    return [digest["sha256"] for digest in digests]
