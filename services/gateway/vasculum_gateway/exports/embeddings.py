"""The vectors of a collection's sheets, as Parquet."""

from collections.abc import Iterator

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from vasculum.errors import NotFound
from vasculum_gateway.catalogue.tables import IndexRow, SpecimenImageRow, SpecimenRow, VectorRow
from vasculum_gateway.exports.packing import Outlet
from vasculum_gateway.exports.selection import Selection
from vasculum_gateway.indexing import ready_indexes

_ROW_GROUP = 5000
_TERMS = ("occurrenceID", "catalogNumber", "scientificName")  # none is ever withheld


def chosen_index(session: Session, collection: str, name: str | None) -> IndexRow | None:
    indexes = [index for index in ready_indexes(session, collection) if name in (None, index.name)]
    if name and not indexes:
        raise NotFound(f"The collection {collection!r} has no finished index {name!r}.")
    return indexes[0] if indexes else None


def write_parquet(selection: Selection) -> Iterator[bytes]:
    import pyarrow as arrow
    from pyarrow.parquet import ParquetWriter

    index = chosen_index(selection.session, selection.scope.collection, selection.scope.options.index)
    space = index.space if index else ""
    texts = [(name, arrow.string()) for name in ("id", *_TERMS)]
    schema = arrow.schema([*texts, ("embedding", arrow.list_(arrow.float32()))], metadata={"space": space})
    query = (
        select(SpecimenRow.id, SpecimenRow.record, VectorRow.values)
        .join(SpecimenImageRow, (SpecimenImageRow.specimen_pk == SpecimenRow.pk) & (SpecimenImageRow.position == 0))
        .join(VectorRow, (VectorRow.sha256 == SpecimenImageRow.sha256) & (VectorRow.space == space))
        .where(*selection.conditions())
        .order_by(SpecimenRow.id)
    )
    outlet = Outlet()
    with ParquetWriter(outlet, schema) as writer:
        for rows in selection.session.execute(query.execution_options(yield_per=_ROW_GROUP)).partitions():
            columns = {term: [record.get(term) for _, record, _ in rows] for term in _TERMS}
            vectors = [np.frombuffer(values, "<f4") for *_, values in rows]
            writer.write_table(arrow.table({"id": [row.id for row in rows], **columns, "embedding": vectors}, schema))
            yield outlet.take()
    yield outlet.take()
