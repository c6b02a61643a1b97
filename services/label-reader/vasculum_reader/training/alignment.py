"""Finds a record's values in its sheet's text, to say which tags each token may have.

A record tells only part: it leaves fields out and tidies the rest. So a token that matches a value is tied to that
value's tag, a tag whose value was found is barred elsewhere, and all else is left to the tagger.
"""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import fuzz

from vasculum.dates import parse_date
from vasculum.text import fold, plain_words
from vasculum_reader.text.tags import Tag
from vasculum_reader.text.tokens import Gap, Token
from vasculum_reader.values.gazetteer import UNIT_WORDS

_ANY = (1 << len(Tag)) - 1
_WORDED = {
    "habitat": Tag.HABITAT,
    "occurrenceRemarks": Tag.REMARK,
    "locality": Tag.LOCALITY,
    "county": Tag.COUNTY,
    "stateProvince": Tag.STATE,
    "verbatimElevation": Tag.ELEVATION,
    "verbatimEventDate": Tag.DATE,
    "recordNumber": Tag.NUMBER,
    "catalogNumber": Tag.CATALOG,
    "identifiedBy": Tag.DETERMINER,
}
# What else the same words may be, where they stand more than once or a catalogue runs fields together.
_ALSO = {
    Tag.LOCALITY: (Tag.COUNTRY, Tag.STATE, Tag.COUNTY, Tag.ELEVATION, Tag.COORDINATES),
    Tag.HABITAT: (Tag.ASSOCIATE, Tag.REMARK),
    Tag.REMARK: (Tag.HABITAT, Tag.ASSOCIATE, Tag.VERNACULAR),
}
_IF_REPEATED = (
    Tag.HEADING,
    Tag.OTHER,
    Tag.DET_DATE,
    Tag.DETERMINER,
    Tag.COLLECTOR,
    Tag.AUTHOR,
    Tag.LOCALITY,
    Tag.ACCESSION,
)
_ABSENT = {"recordNumber": Tag.NUMBER, "minimumElevationInMeters": Tag.ELEVATION, "eventDate": Tag.DATE}
_LONGEST_DATE = 10


def _bits(*tags: Tag) -> int:
    return sum(1 << tag for tag in set(tags))


def allowed_tags(text: str, tokens: Sequence[Token], record: Mapping[str, str]) -> NDArray[np.int32]:
    folded = [fold(token.text) for token in tokens]
    tied = np.zeros(len(tokens), np.int32)
    barred = np.full(len(tokens), _bits(*(tag for term, tag in _ABSENT.items() if record.get(term) == "")), np.int32)
    places = {tag: list(_occurrences(folded, record.get(term, ""), tag)) for term, tag in _WORDED.items()}
    places[Tag.DATE] = places[Tag.DATE] or list(_dates(text, tokens, record.get("eventDate", "")))
    places[Tag.TAXON] = [
        each
        for name in record.get("scientificName", "").split("|")
        for each in _occurrences(folded, " ".join(name.split()[:2]), Tag.TAXON)
    ]
    for tag, found in places.items():
        for start, end in found:
            tied[start:end] |= _bits(
                tag, *_ALSO.get(tag, ()), *(_IF_REPEATED if len(found) > 1 and tag != Tag.TAXON else ())
            )
            if tag in _ALSO:
                for n in range(start, end):
                    prose = tokens[n].text.islower() or not tokens[n].text.isalnum()
                    tied[n] |= _bits(Tag.HABITAT) * prose | _bits(Tag.PROMPT) * (
                        tokens[n].gap >= Gap.WIDE and n > start
                    )
        if found and tag in (Tag.DATE, Tag.NUMBER, Tag.LOCALITY):
            barred |= _bits(tag)
    _tie_collectors(folded, record.get("recordedBy", ""), tied, barred)
    is_mark = np.array([not word.isalnum() or word in UNIT_WORDS for word in folded])
    return np.where(
        tied > 0,
        tied | _bits(Tag.OTHER) * (is_mark & (np.roll(tied, -1) != tied)),
        np.where(is_mark, _ANY, _ANY & ~barred),
    ).astype(np.int32)


def _occurrences(folded: Sequence[str], value: str, tag: Tag) -> Iterator[tuple[int, int]]:
    """Stretches of whole tokens that spell the value, or nearly. Numbers must be exact."""
    wanted = "".join(plain_words(value))
    if not wanted:
        return
    owners = [n for n, word in enumerate(folded) if word.isalnum() for _ in word]
    letters = "".join(word for word in folded if word.isalnum())
    cutoff = 100 if tag in (Tag.NUMBER, Tag.CATALOG) or len(wanted) < 6 else 75
    for _ in range(4):
        found = fuzz.partial_ratio_alignment(wanted, letters, score_cutoff=cutoff)
        if not found or len(letters) < len(wanted):
            return
        start, end = owners[found.dest_start], owners[found.dest_end - 1] + 1
        stretches = [(a, b) for a in (start, start + 1) for b in (end, end - 1) if a < b]
        score, start, end = max(
            (fuzz.ratio(wanted, "".join(filter(str.isalnum, folded[a:b]))), a, b) for a, b in stretches
        )
        if score >= cutoff:
            yield start, end
        letters = letters[: found.dest_start].ljust(found.dest_end, "\0") + letters[found.dest_end :]


def _dates(text: str, tokens: Sequence[Token], iso: str) -> Iterator[tuple[int, int]]:
    wanted = parse_date(iso)
    year = wanted.start.year if wanted else None
    for anchor, token in enumerate(tokens):
        if not wanted or not year or not token.text.endswith(f"{year % 100:02}"):
            continue
        for start in range(anchor, max(-1, anchor - _LONGEST_DATE), -1):
            readings = (
                parse_date(text[tokens[start].start : token.end], order, year, year)
                for order in ("day-first", "month-first")
            )
            if any(date and date.iso == wanted.iso for date in readings):
                yield start, anchor + 1
                break


def _tie_collectors(folded: Sequence[str], team: str, tied: NDArray[np.int32], barred: NDArray[np.int32]) -> None:
    """Word by word, as catalogues reorder names and cut given names to initials."""
    names = {word for word in plain_words(team) if len(word) > 2 and word not in ("and", "with")}
    places = [[n for n, word in enumerate(folded) if fuzz.ratio(name, word) >= 75] for name in names]
    for found in places:
        tied[found] |= _bits(Tag.COLLECTOR, *(_IF_REPEATED if len(found) > 1 else ()))
    if names and all(places) and "al" not in plain_words(team):
        near = {n + step for found in places for n in found for step in range(-5, 5)}
        barred[[n for n in range(len(folded)) if n not in near]] |= _bits(Tag.COLLECTOR)
