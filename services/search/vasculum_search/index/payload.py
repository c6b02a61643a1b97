"""The part of a record that is stored beside its vector, and filters as conditions on it."""

import uuid
from collections.abc import Iterator

from vasculum import facts
from vasculum.errors import BadInput
from vasculum.filters import Filters
from vasculum.taxa import RANKS, Taxon, name_at, taxon_of
from vasculum.text import plain_words
from vasculum.wire.index import Point, SpecimenRef
from vasculum_search.index.store import Between, Condition, Near, OneOf, Payload

# All that is matched by equality shares one field, as "genus:Carex": every indexed field slows every flush.
KEYWORD_FIELDS = ("collection", "tags")
INTEGER_FIELDS = ("first_day", "last_day")
GEO_FIELD = "position"
DETERMINED = OneOf("tags", ["determined:yes"])


def point_id(specimen: SpecimenRef) -> str:
    return str(uuid.uuid5(uuid.NAMESPACE_OID, f"{len(specimen.collection)}:{specimen.collection}{specimen.id}"))


def payload_of(point: Point) -> Payload:
    record, taxon = point.record, taxon_of(point.record)
    pairs = [
        ("access", "protected" if point.protected else "open"),
        ("determined", "yes" if any(taxon) else ""),
        *taxon._asdict().items(),
        *facts.facets(record),
    ]
    tags = list(dict.fromkeys(f"{kind}:{value}" for kind, value in pairs if value))
    payload: Payload = {"collection": point.collection, "id": point.id, "tags": tags}
    if span := facts.collected(record):
        payload |= {"first_day": span[0].toordinal(), "last_day": span[1].toordinal()}
    if position := facts.position(record):
        payload[GEO_FIELD] = {"lat": position[0], "lon": position[1]}
    return payload


def reference_in(payload: Payload) -> SpecimenRef:
    return SpecimenRef(collection=payload["collection"], id=payload["id"])


def taxon_in(payload: Payload) -> Taxon:
    tags = dict(tag.split(":", 1) for tag in payload["tags"])
    return Taxon(*(tags.get(rank, "") for rank in RANKS))


def country_in(payload: Payload) -> str:
    return next((tag.partition(":")[2] for tag in payload["tags"] if tag.startswith("country:")), "")


def tagged(kind: str, *values: str) -> Condition:
    return OneOf("tags", [f"{kind}:{value}" for value in values])


def conditions_of(filters: Filters, sees_protected: bool) -> Iterator[Condition]:
    if filters.family:
        yield tagged("family", name_at("family", filters.family))
    if filters.genus:
        yield tagged("genus", name_at("genus", filters.genus))
    if filters.species:
        yield tagged("species", _species(filters.species, filters.genus))
    if filters.country:
        yield tagged("country", *facts.country_keys(filters.country))
    if filters.collector:
        yield from (tagged("collector", word) for word in plain_words(filters.collector) or [""])
    if filters.type_status:
        kinds = [kind for kind in facts.type_words({"typeStatus": filters.type_status}) if kind != "type"]
        yield tagged("type", *kinds or [filters.type_status.lower()])
    if span := facts.date_span(filters.date_from):
        yield Between("first_day", least=span[0].toordinal())
    if span := facts.date_span(filters.date_to):
        yield Between("last_day", most=span[1].toordinal())
    if filters.latitude is not None and filters.longitude is not None and filters.radius_km:
        yield Near(GEO_FIELD, filters.latitude, filters.longitude, filters.radius_km * 1000)
    if filters.probes_locality and not sees_protected:
        yield tagged("access", "open")


def _species(name: str, genus: str | None) -> str:
    if species := name_at("species", f"{genus} {name}" if genus and " " not in name else name):
        return species
    raise BadInput(f'The species filter needs a genus and an epithet, such as "Carex nigra"; "{name}" is not that.')
