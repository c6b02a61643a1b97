"""What a caller is shown of a specimen. Every route that returns a record goes through here."""

from vasculum.api.specimens import ImageInfo, Specimen
from vasculum.darwin_core import Record
from vasculum.reading import Identification, Reading
from vasculum_gateway.catalogue.tables import SpecimenRow
from vasculum_gateway.determinations import determinations
from vasculum_gateway.keys import Caller
from vasculum_gateway.layers import disagreements, merge
from vasculum_gateway.protection import public_record


def is_withheld(row: SpecimenRow, caller: Caller) -> bool:
    return row.protected and not caller.sees_protected


def shown_record(row: SpecimenRow, caller: Caller) -> Record:
    return public_record(row.record) if is_withheld(row, caller) else row.record


def shown_specimen(row: SpecimenRow, caller: Caller) -> Specimen:
    whole = _whole(row)
    if not is_withheld(row, caller):
        return whole
    record = public_record(row.record)
    return whole.model_copy(
        update={
            "record": record,
            "sources": {term: layer for term, layer in whole.sources.items() if term in record},
            "confidence": {term: value for term, value in whole.confidence.items() if term in record},
            "reading": None,
            **{name: [] for name in ("identifications", "disagreements", "images")},
            **{name: {} for name in ("supplied", "corrected")},
        }
    )


def _whole(row: SpecimenRow) -> Specimen:
    reading = Reading.model_validate(row.reading or {})
    layers = (reading.record, row.supplied, row.corrected)
    sources = merge(*layers).sources
    return Specimen(
        collection=row.collection,
        id=row.id,
        revision=row.revision,
        record=row.record,
        sources=sources,
        confidence={term: value for term, value in reading.confidence.items() if sources.get(term) == "read"},
        identifications=[Identification(**each) for each, _ in determinations(row)],
        disagreements=disagreements(*layers),
        reading=reading if row.reading else None,
        supplied=row.supplied,
        corrected=row.corrected,
        images=[
            ImageInfo(
                sha256=link.sha256,
                filename=link.filename,
                media_type=link.image.media_type,
                width=link.image.width,
                height=link.image.height,
                size=link.image.size,
            )
            for link in row.images
        ],
        protected=row.protected,
        reviewed_by=row.reviewed_by,
        reviewed_at=row.reviewed_at,
        created_at=row.created_at,
        updated_at=row.updated_at,
    )
