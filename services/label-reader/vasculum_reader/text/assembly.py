"""Puts the findings together as a reading."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from vasculum.darwin_core import TERMS
from vasculum.reading import Box, Evidence, Identification, Label, Origin, Reading
from vasculum_reader.text.findings import NOT_SURE, Finding
from vasculum_reader.text.history import Determination
from vasculum_reader.text.spans import Paper, TaggedSheet
from vasculum_reader.text.tokens import RUN_BREAK
from vasculum_reader.values.words import one_line

_LIKELIER_RIGHT = 0.5
_WORTH_SHOWING = 0.1
"""Words as written are kept well below that, as they help whoever fills the empty field."""
_DERIVED = re.compile(
    r"year|month|day|eventDate|dateIdentified|taxonRank|decimal.*|.*InMeters|coordinatePrecision|.*System"
)


@dataclass(frozen=True)
class Analysis:
    sheet: TaggedSheet
    findings: Sequence[Finding]
    history: Sequence[Determination]
    warnings: Sequence[str]


def assemble(analysis: Analysis, confidence_of: Callable[[Finding], float]) -> Reading:
    sheet, page = analysis.sheet, analysis.sheet.document.page
    labels, positions = _labels(sheet)
    reading = Reading(
        labels=labels,
        identifications=[_identification(entry, positions[entry.paper]) for entry in analysis.history],
        barcodes=list(page.barcodes),
        warnings=[*page.warnings, *analysis.warnings],
        text="\n\n".join(label.text for label in labels if label.text),
    )
    for finding in (*analysis.findings, *_whole_label(sheet)):
        of_value = round(confidence_of(finding), 3)
        text = finding.barcode.text if finding.barcode else " ".join(one_line(span.text) for span in finding.spans)
        boxes = [box for span in finding.spans for box in sheet.document.boxes(span.start, span.end)]
        boxes += [finding.barcode.box] if finding.barcode else []
        for term, value in finding.terms.items():
            # Words that needed mending may have been misread, however sure the mended value is.
            confidence = min(of_value, NOT_SURE) if term.startswith("verbatim") and _was_mended(finding) else of_value
            if value != "" and confidence >= (_WORTH_SHOWING if term.startswith("verbatim") else _LIKELIER_RIGHT):
                reading.record[term], reading.confidence[term] = value, confidence
                reading.evidence[term] = Evidence(origin=_origin(term, finding), text=text, boxes=boxes)
    if "decimalLatitude" not in reading.record:
        for by_term in (reading.record, reading.confidence, reading.evidence):
            by_term.pop("verbatimCoordinateSystem", None)
    reading.record = {term: reading.record[term] for term in TERMS if term in reading.record}
    return reading


def _was_mended(finding: Finding) -> bool:
    return bool(finding.signals.get("corrected") and finding.signals.get("seen"))


def _origin(term: str, finding: Finding) -> Origin:
    if _DERIVED.fullmatch(term):
        return "derived"
    return "read" if term.startswith("verbatim") else finding.origins.get(term, finding.origin)


def _whole_label(sheet: TaggedSheet) -> list[Finding]:
    """verbatimLabel is as sure as all of its letters together."""
    papers = [paper for paper in sheet.papers if paper.kind in ("collector", "determination", "type")]
    if not papers:
        return []
    seen = [each for paper in papers for each in sheet.document.certainties(paper.start, paper.end)]
    spans = [sheet.span(paper.spans[0].tag, paper.start, paper.end, paper) for paper in papers]
    text = "\n\n".join(_plain(span.text) for span in spans)
    return [Finding("", {"verbatimLabel": text}, spans, ceiling=max(_WORTH_SHOWING, min(seen, default=1) * 0.99))]


def _plain(text: str) -> str:
    return text.replace(RUN_BREAK, " ")


def _labels(sheet: TaggedSheet) -> tuple[list[Label], dict[Paper, int]]:
    """A region is one label, unless its text shows it to be several."""
    document = sheet.document
    in_region: dict[int, list[Paper]] = {}
    for paper in sheet.papers:
        in_region.setdefault(document.region_at(paper.start), []).append(paper)
    labels: list[Label] = []
    positions: dict[Paper, int] = {}
    for number, region in enumerate(document.page.regions):
        papers = in_region.get(number, [])
        if not papers and region.kind:
            text = "\n".join(" ".join(line.text for line in row) for row in region.rows)
            labels.append(Label(kind=region.kind, text=text, box=region.box, rotation=region.rotation))
        for paper in papers:
            box = region.box if len(papers) == 1 else _around(document.boxes(paper.start, paper.end))
            positions[paper] = len(labels)
            text = _plain(sheet.text[paper.start : paper.end])
            labels.append(Label(kind=paper.kind, text=text, box=box, rotation=region.rotation))
    return labels, positions


def _around(boxes: Sequence[Box]) -> Box | None:
    if not boxes:
        return None
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def _identification(entry: Determination, label: int) -> Identification:
    mention = entry.mention
    return Identification(
        scientificName=mention.name.full if mention else None,
        verbatimIdentification=mention.written if mention and not entry.confirms else None,
        identificationQualifier=(mention.name.qualifier or None) if mention else None,
        identifiedBy=entry.people,
        dateIdentified=entry.date,
        typeStatus=entry.type_status,
        label=label,
    )
