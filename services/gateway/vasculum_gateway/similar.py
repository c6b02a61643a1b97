"""The sheets nearest to a stored specimen or an uploaded image."""

from dataclasses import replace
from pathlib import Path

from vasculum import facts
from vasculum.api.search import Hit, Hits, Order, SearchOptions
from vasculum.collectors import first_collector
from vasculum.darwin_core import Record
from vasculum.errors import Conflict
from vasculum.filters import Filters
from vasculum.text import plain_words
from vasculum.wire import Vectors
from vasculum.wire.index import Query
from vasculum_gateway import scope
from vasculum_gateway.catalogue.tables import SpecimenRow
from vasculum_gateway.gateway import Gateway
from vasculum_gateway.keys import Caller
from vasculum_gateway.views import is_withheld

_PLACE_TERMS = ("stateProvince", "county", "municipality", "locality")


def find_similar(gateway: Gateway, caller: Caller, subject: SpecimenRow | Path, options: SearchOptions) -> Hits:
    stored = scope.reference_to(subject)
    if not (searched := scope.resolve(gateway, caller, options, stored.collection if stored else None)):
        check_subject(gateway, subject)
        return Hits(hits=[])
    by_similarity = options.sort == "similarity"
    query = Query(
        collections=searched.collections,
        limit=options.limit + 1 if by_similarity else options.among,
        offset=options.offset if by_similarity else 0,
        exclude=stored,
        filters=Filters(**options.model_dump(include=set(Filters.model_fields))),
        sees_protected=caller.sees_protected,
    )
    found = nearest(gateway, scope.vector_of(gateway, caller, subject, searched.index, options.region), query)
    with gateway.catalogue.reading() as session:
        if searched.was_replaced(session):
            return find_similar(gateway, caller, subject, options)
        rows = scope.rows_of(session, found)
    if options.probes_locality:  # a specimen may have been protected since the index answered
        rows = {key: row for key, row in rows.items() if not is_withheld(row, caller)}
    hits = scope.with_records(found, rows, caller)
    if not by_similarity:  # by the records as shown, so that the order tells nothing that they withhold
        hits = sorted(hits, key=lambda hit: _sort_key(hit.record, options.sort))[options.offset :]
    more = len(found if by_similarity else hits) > options.limit
    return Hits(
        hits=hits[: options.limit],
        next_offset=options.offset + options.limit if more else None,
        not_searched=searched.left_out,
    )


def nearest(gateway: Gateway, vector: Vectors, query: Query) -> list[Hit]:
    """Without records."""
    reply = gateway.peers.search.send_vectors("POST", "/v1/query", replace(vector, context=query.model_dump_json()))
    return Hits.model_validate_json(reply.content).hits


def check_subject(gateway: Gateway, subject: SpecimenRow | Path) -> None:
    """With nothing to compare it with, a bad subject is still refused."""
    if isinstance(subject, Path):
        gateway.images.describe(subject)
    elif not subject.images:
        raise Conflict(f"The specimen {subject.id!r} has no image to search with.")


def _sort_key(record: Record, order: Order) -> tuple[bool, list[str]]:
    """Records that lack the value come last."""
    if order == "date":
        parts = [str(day) for day in facts.collected(record) or ()]
    elif order == "place":
        country = facts.country_key(str(record.get("countryCode") or record.get("country") or ""))
        parts = [country, *(" ".join(plain_words(record.get(term, ""))) for term in _PLACE_TERMS)]
    else:
        collector = first_collector(str(record.get("recordedBy", "")))
        parts = [collector.surname, collector.initials] if collector else []
    return not any(parts[:1]), parts
