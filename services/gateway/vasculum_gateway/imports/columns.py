"""Matches a table's headers to Darwin Core terms, or to a target that is turned into terms."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache

from vasculum.darwin_core import TERMS
from vasculum.errors import BadInput
from vasculum.files import IMAGE_SUFFIX
from vasculum.text import plain_words
from vasculum_gateway.imports.cells import metres_per
from vasculum_gateway.records import checked_term

# Each target, then other headers for it, the more telling first.
_OTHER_TARGETS = """
    specimenID
    sourceID: occid, id, dbpk, gbif id
    image: file, filename, image file, image filename, image name, image url, image path, image uri, access uri, images,
        image files, original url, attachment location, photo, scan, media url, url, path
    protected: record security, locality security, sensitive, is sensitive
    species: especie
    subspecies: subsp, ssp
    variety: var
    forma: form
    determinations
    associatedCollectors: other collectors, additional collectors, addcoll
    endDate: event date 2, event date end, date end, collection date end, collection end date
    elevation: altitude, elev, alt
    elevationUnit: elevation units, altitude unit, altitude units
    latitudeMinutes: lat min, lat minutes
    latitudeSeconds: lat sec, lat seconds
    latitudeHemisphere: lat ns, ns, lat dir, latitude direction
    longitudeMinutes: long min, lon min, long minutes
    longitudeSeconds: long sec, lon sec, long seconds
    longitudeHemisphere: long ew, lon ew, ew, long dir, longitude direction
    machineFilled
"""
_TERM_HEADERS = """
    catalogNumber: catalogue number, barcode, catalog no, catalogue no, cat no, catalog, accession number, accession no,
        accession, specimen number, herbarium number, numero de catalogo, codigo de barras
    occurrenceID: guid, stable identifier
    scientificName: sciname, taxon name, taxon, species name, latin name, full name, determination, current name,
        nombre cientifico, nome cientifico
    scientificNameAuthorship: authorship, author, authors, species author, taxon author, authority
    specificEpithet: epithet, species epithet
    acceptedNameUsage: accepted scientific name, accepted name
    family: familia, famille, familie
    genus: genero, gattung
    recordedBy: collector, collectors, primary collector, collected by, collector name, leg, legit, colector, coletor
    recordNumber: collector number, collectors number, collection number, collector no, coll no, coll number,
        collection no, number
    eventDate: collection date, date collected, collecting date, start date, date, coll date, fecha
    verbatimEventDate: verbatim date, verbatim collection date
    year: collection year, start year, year collected, collyy
    month: collection month, start month, month collected, collmm
    day: collection day, start day, day collected, colldd
    identifiedBy: determiner, determined by, det by, det
    dateIdentified: determined date, determination date, det date, date determined, identification date, identified date
    identificationQualifier: qualifier
    country: country name, pais, pays
    stateProvince: state, province, state or province, estado, provincia
    county: district
    municipality: municipio
    locality: locality name, location, localidad, localidade, fundort
    decimalLatitude: latitude, lat, latitude degrees, lat deg, decimal lat, latitud
    decimalLongitude: longitude, long, lon, lng, longitude degrees, long deg, lon deg, decimal long, longitud
    geodeticDatum: datum
    coordinateUncertaintyInMeters: coordinate uncertainty
    minimumElevationInMeters: minimum elevation, min elevation, elevation min, min altitude, minimum altitude, min elev
    maximumElevationInMeters: maximum elevation, max elevation, elevation max, max altitude, maximum altitude, max elev
    associatedTaxa: associated species, associates
    occurrenceRemarks: remarks, notes
    vernacularName: common name
    institutionCode: institution, herbarium
"""
_FEW_VALUES = 200
_LONGEST_HEADER = 200
_MAY_REPEAT = {"image"}
_MARKED_ANGLE = re.compile(r"(lat|lon)\w*[ _(]*(''|[\"″]|['′])\)?", re.IGNORECASE)
_NOTE = re.compile(r"\(.*\)|\[.*\]|#1$|(?<=[a-z])1$|[⁰°º]|\b(?:in )?(?:m|ft|feet|meters|metres)$", re.IGNORECASE)


def _plain(header: str) -> str:
    return "".join(plain_words(header))


def _listed(text: str) -> dict[str, list[str]]:
    lines = (line.strip().partition(":") for line in re.sub(r",\n\s+", ", ", text.strip()).splitlines())
    return {target: [_plain(each) for each in headers.split(",") if each] for target, _, headers in lines}


OTHER_TARGETS = tuple(_listed(_OTHER_TARGETS))
_KNOWN: dict[str, tuple[int, str]] = {
    **{
        header: (rank, target)
        for target, headers in (_listed(_OTHER_TARGETS) | _listed(_TERM_HEADERS)).items()
        for rank, header in enumerate(headers, 1)
    },
    **{_plain(target): (0, target) for target in (*TERMS, *OTHER_TARGETS)},
}


def is_known(header: str) -> bool:
    return _by_name(header) is not None


def match_columns(examples: Mapping[str, Sequence[str]], mapping: Mapping[str, str | None]) -> dict[str, str | None]:
    """`examples` has some values of each column. Of several columns for one target, the best named gets it."""
    chosen = {_own_header(header, examples): _checked_target(target) for header, target in mapping.items()}
    if doubled := [t for t, count in Counter(chosen.values()).items() if t and count > 1 and t not in _MAY_REPEAT]:
        raise BadInput(f"The mapping gives {doubled[0]} to more than one column.")
    prefix = _shared_prefix(list(examples))
    guesses = [
        (not values, guess[0], position, header, guess[1])
        for position, (header, values) in enumerate(examples.items())
        if header not in chosen and (guess := _guess(header.removeprefix(prefix), values[:_FEW_VALUES], position))
    ]
    for *_, header, target in sorted(guesses):
        if target in _MAY_REPEAT or target not in chosen.values():
            chosen[header] = target
    return {header: chosen.get(header) for header in examples}


def _guess(header: str, values: Sequence[str], position: int) -> tuple[int, str] | None:
    named = _by_name(header)
    has_images = bool(values) and 2 * sum(bool(IMAGE_SUFFIX.search(value)) for value in values) > len(values)
    if named and _plain(header) in ("url", "path", "photo", "scan", "images") and not has_images:
        return None
    if named:
        return named
    if has_images and re.search("image|file|photo|scan", _plain(header)) and "thumb" not in _plain(header):
        return 50, "image"
    if _plain(header).endswith("barcode"):
        return 50, "catalogNumber"
    if values and 10 * sum(metres_per(value) is not None for value in values) > 8 * len(values):
        return (50, "elevationUnit") if any(len(value) > 1 for value in values) else None
    if position < 3 and re.search(r"(?:[ _.]id|ID)$", header) and len(set(values)) == len(values):
        return 50, "sourceID"
    return None


@lru_cache(4096)
def _by_name(header: str) -> tuple[int, str] | None:
    if len(header) > _LONGEST_HEADER:
        return None
    if angle := _MARKED_ANGLE.fullmatch(header):
        axis = "latitude" if angle[1].lower() == "lat" else "longitude"
        return 0, axis + ("Minutes" if angle[2] in "'′" else "Seconds")
    # A term's URI, dwc:term, and Specify's 1,10.table.field all end in the name.
    last = re.split(r"[/:.#]", header)[-1] if re.match(r"https?://|\w+:\w+$|[\d,]+\S*\.\w+$", header) else header
    for penalty, spelling in enumerate((last, _NOTE.sub("", last.replace("_", " ")))):
        if known := _KNOWN.get(_plain(spelling.replace("#", " number ") if not penalty else spelling)):
            return known[0] + 20 * penalty, known[1]
    return None


def _shared_prefix(headers: Sequence[str]) -> str:
    """Such as "occ_", where more terms bear it than stand alone."""
    split = (re.fullmatch(r"([^\W_]+[_.])(.+)", header) for header in headers if not is_known(header))
    prefixes = Counter(match[1] for match in split if match and match[2] in TERMS).most_common(1)
    return next((prefix for prefix, count in prefixes if count > max(2, sum(map(is_known, headers)))), "")


def _own_header(header: str, headers: Mapping[str, object]) -> str:
    alike = [header] if header in headers else [each for each in headers if _plain(each) == _plain(header)]
    if len(alike) != 1:
        raise BadInput(f"The mapping names {header!r}, but the columns are: {', '.join(list(headers)[:60])}.")
    return alike[0]


def _checked_target(target: str | None) -> str | None:
    others = {each.lower(): each for each in OTHER_TARGETS} | {"id": "specimenID", "file": "image"}
    return (others.get(target.lower()) or checked_term(target)) if target else None
