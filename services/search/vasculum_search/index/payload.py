"""The part of a record that is stored beside its vector, and filters as conditions on it."""

import uuid
from collections.abc import Iterator
from datetime import date

from vasculum import facts
from vasculum.errors import BadInput
from vasculum.filters import Filters
from vasculum.wire.index import Point, SpecimenRef
from vasculum_search.index.store import Between, Condition, Near, OneOf, Payload

KEYWORD_FIELDS = ("collection", "access", "family", "genus", "species", "country", "collector", "type")
INTEGER_FIELDS = ("first_day", "last_day")
GEO_FIELD = "position"


def point_id(specimen: SpecimenRef) -> str:
    return str(uuid.uuid5(uuid.NAMESPACE_OID, f"{len(specimen.collection)}:{specimen.collection}{specimen.id}"))


def payload_of(point: Point) -> Payload:
    record = point.record
    payload: Payload = {
        **facts.taxon_of(record)._asdict(),
        "country": sorted(
            {facts.country_key(str(record[term])) for term in ("countryCode", "country") if term in record}
        ),
        "collector": sorted(set(facts.words(record.get("recordedBy", "")))),
        "type": facts.type_words(record),
    }
    if span := facts.collected(record):
        payload |= {"first_day": _day(span[0]), "last_day": _day(span[1])}
    if position := facts.position(record):
        payload[GEO_FIELD] = {"lat": position[0], "lon": position[1]}
    identity = {"collection": point.collection, "id": point.id, "access": "protected" if point.protected else "open"}
    return identity | {key: value for key, value in payload.items() if value}


def conditions_of(filters: Filters, sees_protected: bool) -> Iterator[Condition]:
    if filters.family:
        yield OneOf("family", [facts.taxon_of({"family": filters.family}).family])
    if filters.genus:
        yield OneOf("genus", [facts.taxon_of({"genus": filters.genus}).genus])
    if filters.species:
        yield OneOf("species", [_species(filters)])
    if filters.country:
        yield OneOf("country", [facts.country_key(filters.country)])
    if filters.collector:
        yield from (OneOf("collector", [word]) for word in facts.words(filters.collector) or [""])
    if filters.type_status:
        kinds = [kind for kind in facts.type_words({"typeStatus": filters.type_status}) if kind != "type"]
        yield OneOf("type", kinds or [facts.fold(filters.type_status)])
    if span := facts.date_span(filters.date_from):
        yield Between("first_day", least=_day(span[0]))
    if span := facts.date_span(filters.date_to):
        yield Between("last_day", most=_day(span[1]))
    if filters.latitude is not None and filters.longitude is not None and filters.radius_km:
        yield Near(GEO_FIELD, filters.latitude, filters.longitude, filters.radius_km * 1000)
    if filters.probes_locality and not sees_protected:
        yield OneOf("access", ["open"])


def _species(filters: Filters) -> str:
    name = filters.species or ""
    if filters.genus and " " not in name:
        name = f"{filters.genus} {name}"
    if species := facts.taxon_of({"scientificName": name.lower()}).species:
        return species
    raise BadInput(f'The species filter needs a genus and an epithet, such as "Carex nigra"; "{name}" is not that.')


def _day(day: date) -> int:
    return day.toordinal()
