"""Real sheets with what people recorded of them, and whether a reading agrees with that."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from rapidfuzz.distance import OSA

from vasculum.darwin_core import Record
from vasculum.dates import parse_date
from vasculum.images import ImageSource, open_image
from vasculum.settings import Settings
from vasculum.text import plain_words
from vasculum_reader.evaluation.truth import json_lines, read_truth
from vasculum_reader.page import Page
from vasculum_reader.reader import Reader
from vasculum_reader.text import page_from_text
from vasculum_reader.values.catalogue import digits
from vasculum_reader.values.gazetteer import bare
from vasculum_reader.values.words import key

_SPELLED_OUT = {"names": "scientificName", "coordinates": "decimalLatitude"}


@dataclass(frozen=True)
class Transcription:
    name: str
    herbarium: str
    page: Page
    record: Mapping[str, str]
    """An empty value says that the sheet has none; a missing term says nothing."""


def scanned_transcriptions(sources: Sequence[Path], settings: Settings) -> list[Transcription]:
    reader = cache(lambda: Reader(settings))  # text alone needs no recogniser

    def scan(image: ImageSource) -> Page:
        return reader().scanner.scan(open_image(image, settings.max_pixels))

    return [sheet for source in sources for sheet in read_transcriptions(source, scan)]


def read_transcriptions(source: Path, scan: Callable[[ImageSource], Page]) -> Iterator[Transcription]:
    """Any truth that `vasculum eval labels` takes. A row with an image is scanned, and one without is taken as text."""
    sheets = read_truth(source)
    scored = source / "truth.jsonl"
    rows = json_lines(scored) if scored.is_file() else ({} for _ in sheets)
    for sheet, row in zip(sheets, rows, strict=True):
        record = sheet.record | _beyond_darwin_core(row)
        series = re.sub(r"[\d\W]", "", record["catalogNumber"]) if record.get("catalogNumber") else "-"
        herbarium = row.get("herbarium") or record.get("institutionCode") or f"{source.name} {series}".strip()
        page = scan(sheet.image()) if sheet.image else page_from_text(sheet.text)
        yield Transcription(sheet.name, herbarium, page, record)


def _beyond_darwin_core(row: Mapping[str, Any]) -> dict[str, str]:
    record = {_SPELLED_OUT.get(term, term): "" for term in row.get("absent", ())}
    if "names" in row:
        record["scientificName"] = " | ".join(row["names"])
    if "coordinates" in row:
        record["decimalLatitude"], record["decimalLongitude"] = map(str, row["coordinates"])
    if "associatedCollectors" in row:
        record["recordedBy"] = f"{row.get('recordedBy', '')} | {row['associatedCollectors']}"
    return record


def agrees(term: str, found: Record, truth: Mapping[str, str]) -> bool | None:
    """None where there is nothing to compare. Allows for the ways in which catalogues tidy what a label says."""
    if term not in found or term not in truth:
        return None
    ours, theirs = str(found[term]), truth[term]
    if not theirs:
        return False
    match term:
        case "scientificName":
            species = plain_words(f"{found['genus']} {found.get('specificEpithet', '')}")
            return any(
                OSA.distance(" ".join(species), " ".join(plain_words(name)[:2])) <= 1 for name in theirs.split("|")
            )
        case "recordedBy":
            return _same_people(ours, theirs)
        case "eventDate":
            date = parse_date(theirs)
            return ours == (date.iso if date else theirs)
        case "locality" | "habitat":
            return any(_overlap(str(found.get(each, "")), theirs) >= 0.7 for each in (term, "verbatimLocality"))
        case "decimalLatitude":
            return all(_near(found[each], truth.get(each, ""), 0.002) for each in (term, "decimalLongitude"))
        case "minimumElevationInMeters":
            return _near(ours, theirs, 1)
        case "catalogNumber":
            return digits(ours) == digits(theirs)
    return "".join(plain_words(bare(ours))) == "".join(plain_words(bare(theirs)))


def _same_people(ours: str, theirs: str) -> bool:
    """Each word of three letters or more is on both sides, if only as an initial."""
    one, other = ({*plain_words(team)} - {"and", "with"} for team in (ours, theirs))
    unmatched = [word for word in one - other if word[0] not in other and "et al" not in key(theirs)]
    unmatched += [word for word in other - one if word[0] not in one]
    return any(len(word) > 2 for word in one & other) and all(len(word) < 3 for word in unmatched)


def _overlap(ours: str, theirs: str) -> float:
    one, other = Counter(plain_words(ours)), Counter(plain_words(theirs))
    return 2 * (one & other).total() / max(1, one.total() + other.total())


def _near(ours: object, theirs: str, tolerance: float) -> bool:
    return bool(re.fullmatch(r"-?\d+(\.\d+)?", theirs)) and abs(float(str(ours)) - float(theirs)) <= tolerance
