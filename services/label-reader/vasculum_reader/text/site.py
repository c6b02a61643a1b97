"""Where exactly the plant grew, and what the collector noted of it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from vasculum.darwin_core import Record
from vasculum_reader.text.findings import NOT_SURE, Finding, choose, found, is_prompted, weight
from vasculum_reader.text.locality import running_text, worded
from vasculum_reader.text.spans import Paper, Span, TaggedSheet
from vasculum_reader.text.tags import Tag
from vasculum_reader.values.coordinates import PLAIN_PAIR, parse_coordinates, stated_datum
from vasculum_reader.values.elevation import ANNOUNCED_HEIGHT, LONE_HEIGHT, NO_HEIGHT, parse_elevation
from vasculum_reader.values.gazetteer import gazetteer
from vasculum_reader.values.grids import Point
from vasculum_reader.values.status import is_cultivated, is_in_garden
from vasculum_reader.values.words import one_line

_NOTES = {Tag.HABITAT: "habitat", Tag.REMARK: "occurrenceRemarks", Tag.VERNACULAR: "vernacularName"}
_OPEN_HEIGHT = re.compile(r"(?<=\s)-$|(?<![\w°.,])\d{1,4} $")
_MID_NUMBER = re.compile(r"(?i)(?<=[\d\s][abd-z])\d")
"""After a digit that was read as a letter: "l5 m"."""
_UNIT = re.compile(r"(?i)(?:(?<=\d) ?(?:m\b|ft\b|'))?\.?(?: below sea level)?")
_UNIT_IN_PROMPT = re.compile(r"(?i)\((m|ft)\.?\)\W{0,3}$")
_HEMISPHERE = re.compile(r"(?<=\s)[NS]\.? ?$")
_FEET_COUNTRIES = (None, "US", "CA", "GB")


def notes(sheet: TaggedSheet, papers: Sequence[Paper]) -> Iterator[Finding]:
    for tag, term in _NOTES.items():
        parts = [spans for paper in papers if (spans := worded(paper, tag))]
        if spans := max(parts, key=lambda each: sum(weight(span) * len(span.text) for span in each), default=[]):
            text = running_text(sheet, spans)
            yield found(sheet, "habitat", {term: text.strip('."“”') if tag == Tag.VERNACULAR else text}, spans)
    if spans := [span for paper in papers for span in worded(paper, Tag.ASSOCIATE)]:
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


def _elevation_spans(sheet: TaggedSheet, paper: Paper) -> list[Span]:
    """What the tagger found, with a sign, number or unit that it left outside; and a height that a prompt announces."""
    spans = []
    for span in paper.tagged(Tag.ELEVATION)[:6]:
        if _MID_NUMBER.match(sheet.text, span.start):
            continue
        before = _OPEN_HEIGHT.search(sheet.text, max(paper.start, span.start - 7), span.start)
        after = _UNIT.match(sheet.text, span.end, paper.end)
        start = before.start() if before and (before[0] == "-") == span.text[0].isdigit() else span.start
        spans.append(sheet.span(Tag.ELEVATION, start, after.end() if after else span.end, paper))
    if lone := LONE_HEIGHT.search(sheet.text, paper.start, paper.end):
        span = sheet.span(Tag.ELEVATION, *lone.span(1), paper)
        of_site = sheet.share(span.start, span.end, Tag.ELEVATION, Tag.LOCALITY, Tag.COORDINATES)
        if of_site > 0.5 and all(each.score < 0.5 for each in spans):
            spans = [replace(span, score=0.7 * of_site)]
    for announced in list(ANNOUNCED_HEIGHT.finditer(sheet.text, paper.start, paper.end))[:3]:
        span = sheet.span(Tag.ELEVATION, *announced.span(1), paper)
        if sheet.share(span.start, span.end, Tag.REMARK) < 0.5:
            spans = [each for each in spans if each.end <= span.start or each.start >= span.end or each.end > span.end]
            spans.append(replace(span, score=max(span.score, 0.8)))
    return spans


def _is_a_distance(sheet: TaggedSheet, span: Span) -> bool:
    around = NO_HEIGHT.finditer(sheet.text, max(span.paper.start, span.start - 16), min(span.paper.end, span.end + 30))
    named = re.search(r"(?i)(?:\balt|\belev|höhe)\w*\W{0,3}$", sheet.text[max(0, span.start - 14) : span.start])
    return not named and any(each.start() < span.end and span.start < each.end() for each in around)


def elevation(sheet: TaggedSheet, papers: Sequence[Paper], country: str | None) -> Finding | None:
    heights = []
    for span in (span for paper in papers for span in _elevation_spans(sheet, paper)):
        if _is_a_distance(sheet, span):
            continue
        metric = span.paper.english < 0.2 and country not in _FEET_COUNTRIES and is_prompted(sheet, span) > 0.5
        unit = _UNIT_IN_PROMPT.search(sheet.text, max(0, span.start - 10), span.start)
        metres = parse_elevation(f"{span.text} {unit[1]}" if unit else span.text, metric)
        if metres or (re.search(r"\d\d", span.text) and is_prompted(sheet, span) > 0.5):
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
    span, points = max(
        stated,
        key=lambda each: (len(each[1]) == 1, bool(each[1]), weight(each[0]) > 0.5, -each[0].start, len(each[0].text)),
    )
    written = one_line(span.text).strip(" .,;:")
    terms: Record = {"verbatimCoordinates": written}
    point = _settle(points, country)
    astray = bool(point and country and not gazetteer().is_near(country, *point[:2]))
    if astray:
        warnings.append(f"The coordinates '{written}' seem to lie outside the country.")
    # A point far from every town may be on a remote island. One in another land was misread or miswritten.
    if point and not (astray and gazetteer().is_near(None, *point[:2], reach=1)):
        terms |= {
            "decimalLatitude": round(point.latitude, 6),
            "decimalLongitude": round(point.longitude, 6),
            "coordinatePrecision": float(f"{point.precision:.4g}"),
            "verbatimCoordinateSystem": point.system,
        }
        if datum := stated_datum(sheet.text[span.paper.start : span.paper.end]):
            terms |= {"geodeticDatum": datum, "verbatimSRS": datum}
    elif points and not point:
        warnings.append(f"The hemisphere of '{written}' is not clear, so no point is given.")
    finding = found(sheet, "decimalLatitude", terms, [span], listed=bool(point and country), regular=len(points) == 1)
    finding.ceiling = NOT_SURE if astray else 1
    return finding


def _coordinate_spans(sheet: TaggedSheet, paper: Paper) -> list[Span]:
    """Each span, and each with the next, as a prompt or a row's end often parts latitude from longitude."""
    spans = [span for span in paper.tagged(Tag.COORDINATES) if re.search(r"\d", span.text)][:6]
    stretches = [(a.start, b.end) for n, a in enumerate(spans) for b in spans[n : n + 3] if b.start - a.end < 30]
    lettered = ((_HEMISPHERE.search(sheet.text, max(paper.start, start - 4), start), end) for start, end in stretches)
    stretches += [(letter.start(), end) for letter, end in lettered if letter]
    spans = [sheet.span(Tag.COORDINATES, start, end, paper) for start, end in stretches]
    if plain := PLAIN_PAIR.search(sheet.text, paper.start, paper.end):
        spans.append(sheet.span(Tag.COORDINATES, *plain.span(), paper))
        return [replace(span, score=max(span.score, 0.9)) if span.start == plain.start() else span for span in spans]
    return spans


def _settle(points: Sequence[Point], country: str | None) -> Point | None:
    """An open hemisphere is settled by the country. An O for west or east is also settled by the sea."""
    if len(points) == 1:
        return points[0]
    for reach in (0, 2) if country or len(points) == 2 else ():
        fitting = [point for point in points if gazetteer().is_near(country, point.latitude, point.longitude, reach)]
        if fitting:
            return fitting[0] if len(fitting) == 1 else None
    return None
