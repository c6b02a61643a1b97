"""Where exactly the plant grew, and what the collector noted of it."""

import re
from collections.abc import Iterator, Sequence

from vasculum.darwin_core import Record
from vasculum_reader.text.findings import NOT_SURE, Finding, choose, found, is_prompted, weight
from vasculum_reader.text.spans import Paper, Span, TaggedSheet
from vasculum_reader.text.tags import Tag
from vasculum_reader.values.coordinates import PLAIN_PAIR, parse_coordinates, stated_datum
from vasculum_reader.values.elevation import parse_elevation
from vasculum_reader.values.gazetteer import gazetteer
from vasculum_reader.values.grids import Point
from vasculum_reader.values.status import is_cultivated, is_in_garden
from vasculum_reader.values.words import key, one_line

_PLACE = (Tag.COUNTRY, Tag.STATE, Tag.COUNTY, Tag.LOCALITY, Tag.HABITAT, Tag.ELEVATION, Tag.COORDINATES)
_NOTES = {Tag.HABITAT: "habitat", Tag.REMARK: "occurrenceRemarks", Tag.VERNACULAR: "vernacularName"}
_FEET_COUNTRIES = (None, "US", "CA", "GB")


def locality(sheet: TaggedSheet, papers: Sequence[Paper]) -> Finding | None:
    parts = [spans for paper in papers if (spans := _worded(paper, Tag.LOCALITY))]
    chosen = choose(
        [(sum(weight(s) * len(s.text) ** 0.5 for s in spans), spans) for spans in parts], lambda a, b: a is b
    )
    if not chosen:
        return None
    spans, signals = chosen
    paper, text = spans[0].paper, _running_text(sheet, spans)
    whole = _place_statement(sheet, spans)
    own = sum(sheet.mass(span.start, span.end, Tag.LOCALITY) for span in spans)
    signals |= {
        "prompted": is_prompted(sheet, spans[0]),
        "missed": 1 - own / max(sheet.mass(paper.start, paper.end, Tag.LOCALITY), 1e-6),
        "regular": len(key(text)) / max(len(key(whole)), 1),
        "doubt": min(len(spans) - 1, 3) / 3,
    }
    return found(sheet, "locality", {"locality": text, "verbatimLocality": whole}, spans, **signals)


def _worded(paper: Paper, tag: Tag) -> list[Span]:
    return [span for span in paper.tagged(tag) if re.search(r"[^\W\d_]{2}", span.text) and span.score > 0.4]


def _running_text(sheet: TaggedSheet, spans: Sequence[Span]) -> str:
    """The spans, each with the mark that closes it."""
    parts = [sheet.text[s.start : s.end + (sheet.text[s.end : s.end + 1] in tuple(".,;:)"))] for s in spans]
    return one_line("\n".join(parts)).lstrip(" .,;:-)").rstrip(" ,;:-(")


def _place_statement(sheet: TaggedSheet, locality_spans: Sequence[Span]) -> str:
    """The locality with the units before it and the description of the site that runs on with it."""
    spans = [span for span in locality_spans[0].paper.spans if any(map(str.isalnum, span.text))]
    first = next(n for n, span in enumerate(spans) if span is locality_spans[0])
    last = next(n for n, span in enumerate(spans) if span is locality_spans[-1])

    def runs_on(one: Span, other: Span) -> bool:
        return "\n" not in sheet.text[one.end : other.start]

    while first and spans[first - 1].tag in _PLACE and runs_on(spans[first - 1], spans[first]):
        first -= 1
    while last + 1 < len(spans) and spans[last + 1].tag in _PLACE and runs_on(spans[last], spans[last + 1]):
        last += 1
    return _running_text(sheet, [span for span in spans[first : last + 1] if span.tag in _PLACE])


def notes(sheet: TaggedSheet, papers: Sequence[Paper]) -> Iterator[Finding]:
    for tag, term in _NOTES.items():
        parts = [spans for paper in papers if (spans := _worded(paper, tag))]
        if spans := max(parts, key=lambda each: sum(weight(span) * len(span.text) for span in each), default=[]):
            text = _running_text(sheet, spans)
            yield found(sheet, "habitat", {term: text.strip('."“”') if tag == Tag.VERNACULAR else text}, spans)
    if spans := [span for paper in papers for span in _worded(paper, Tag.ASSOCIATE)]:
        listed = re.split(r"[,;&]| (?:and|y|e|et|und|en|och|og|ja) ", ",".join(one_line(span.text) for span in spans))
        taxa = " | ".join(filter(None, (name.strip(" .:") for name in listed)))
        yield found(sheet, "habitat", {"associatedTaxa": taxa}, spans)


def cultivation(sheet: TaggedSheet, papers: Sequence[Paper]) -> Finding | None:
    for paper in papers:
        said = [span for span in paper.spans if span.tag != Tag.HEADING or "cultivated" in span.text.lower()]
        place = paper.tagged(Tag.LOCALITY, Tag.HABITAT)
        context = " ".join(span.text for span in said)
        if is_cultivated(context):
            spans, ceiling = [span for span in said if is_cultivated(f"{span.text}.")] or said, 0.9
        elif is_in_garden(" ".join(span.text for span in place), context) and paper.kind == "collector":
            spans, ceiling = place, NOT_SURE
        else:
            continue
        return Finding("", {"degreeOfEstablishment": "cultivated"}, spans, origin="derived", ceiling=ceiling)
    return None


def elevation(sheet: TaggedSheet, papers: Sequence[Paper], country: str | None) -> Finding | None:
    heights = []
    for span in (span for paper in papers for span in paper.tagged(Tag.ELEVATION)):
        metric = span.paper.english < 0.2 and country not in _FEET_COUNTRIES and is_prompted(sheet, span) > 0.5
        start = span.start - (sheet.text[span.start - 2 : span.start] == " -")
        after = re.match(r"(?i)\.? ?(?:m\b|ft\b|')?\.?(?: below sea level)?", sheet.text[span.end : span.end + 30])
        end = span.end + (len(after[0].rstrip()) if after and (span.text[-1].isdigit() or "below" in after[0]) else 0)
        number = re.search(r"(?<![\w°.,])\d{1,4} $", sheet.text[max(span.paper.start, start - 6) : start])
        start -= len(number[0]) if number and not re.search(r"\d", span.text) else 0
        span = sheet.span(span.tag, start, end, span.paper)
        unit = re.search(r"(?i)\((m|ft)\.?\)\W{0,3}$", sheet.text[max(0, start - 10) : start])  # Alt. (m): 805
        metres = parse_elevation(f"{span.text} {unit[1]}" if unit else span.text, metric)
        if metres or re.search(r"\d\d", span.text):
            heights.append((weight(span) * (1 if metres else 0.4), (span, metres)))
    chosen = choose(heights, lambda one, other: bool(one[1] and other[1] and abs(one[1][0] - other[1][0]) < 20))
    if not chosen:
        return None
    (span, metres), signals = chosen
    terms: Record = {"verbatimElevation": one_line(span.text).strip(" ,;:(")}
    if metres:
        terms["minimumElevationInMeters"], terms["maximumElevationInMeters"] = metres
    return found(sheet, "minimumElevationInMeters", terms, [span], prompted=is_prompted(sheet, span), **signals)


def coordinates(
    sheet: TaggedSheet, papers: Sequence[Paper], country: str | None, warnings: list[str]
) -> Finding | None:
    stated = [(span, parse_coordinates(span.text)) for paper in papers for span in _coordinate_spans(sheet, paper)]
    if not stated:
        return None
    span, points = max(stated, key=lambda each: (bool(each[1]), weight(each[0]) > 0.5, len(each[0].text)))
    written = one_line(span.text).strip(" .,;:")
    terms: Record = {"verbatimCoordinates": written}
    point = _settle(points, country)
    astray = bool(point and country and not gazetteer().is_near(country, *point[:2]))
    if point:
        terms |= {
            "decimalLatitude": round(point.latitude, 6),
            "decimalLongitude": round(point.longitude, 6),
            "coordinatePrecision": float(f"{point.precision:.4g}"),
            "verbatimCoordinateSystem": point.system,
        }
        if datum := stated_datum(sheet.text[span.paper.start : span.paper.end]):
            terms |= {"geodeticDatum": datum, "verbatimSRS": datum}
    elif points:
        warnings.append(f"The hemisphere of '{written}' is not clear, so no point is given.")
    if astray:
        warnings.append(f"The coordinates '{written}' seem to lie outside the country.")
    finding = found(
        sheet, "decimalLatitude", terms, [span], listed=bool(point and country), doubt=astray, regular=len(points) == 1
    )
    finding.ceiling = NOT_SURE if astray else 1
    return finding


def _coordinate_spans(sheet: TaggedSheet, paper: Paper) -> list[Span]:
    """Each span, and each with the next, as a prompt or a row's end often parts latitude from longitude."""
    spans = [span for span in paper.tagged(Tag.COORDINATES) if re.search(r"\d", span.text)][:6]
    stretches = [(a.start, b.end) for n, a in enumerate(spans) for b in spans[n : n + 3] if b.start - a.end < 30]
    if plain := PLAIN_PAIR.search(sheet.text, paper.start, paper.end):
        stretches.append(plain.span())
    return [sheet.span(Tag.COORDINATES, start, end, paper) for start, end in stretches]


def _settle(points: Sequence[Point], country: str | None) -> Point | None:
    """An open hemisphere is settled by the country. An O for west or east is also settled by the sea."""
    if len(points) == 1:
        return points[0]
    for reach in (0, 2) if country or len(points) == 2 else ():
        fitting = [point for point in points if gazetteer().is_near(country, point.latitude, point.longitude, reach)]
        if fitting:
            return fitting[0] if len(fitting) == 1 else None
    return None
