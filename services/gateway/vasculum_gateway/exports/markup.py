"""Structured labels as XML and RDF, the two outputs of LABELX, with Darwin Core's terms as their elements."""

import re
from collections.abc import Iterator
from urllib.parse import quote
from xml.sax.saxutils import escape, quoteattr

from vasculum.darwin_core import Record
from vasculum_gateway.exports.selection import Selection, Shown
from vasculum_gateway.exports.tabular import in_blocks

DWC, _DCTERMS = "http://rs.tdwg.org/dwc/terms/", "http://purl.org/dc/terms/"
_DUBLIN_CORE = {
    *("type", "modified", "language", "license", "rightsHolder", "accessRights", "bibliographicCitation", "references")
}
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_IRI = re.compile(r"(?:https?|urn|ark|doi):[^\s<>\"{}|\\^`]+")


def term_uri(term: str) -> str:
    return (_DCTERMS if term in _DUBLIN_CORE else DWC) + term


def xml_text(value: object) -> str:
    return _NOT_XML.sub(" ", str(value))


def marked(record: Record, shown: Shown) -> Record:
    """Darwin Core has no term for how a value came about, so dynamicProperties names those that a machine filled."""
    if not shown.machine_filled:
        return record
    mark, known = f'"machineFilled": "{" | ".join(shown.machine_filled)}"', str(record.get("dynamicProperties", ""))
    if re.fullmatch(r'\{\s*".*\}', known, re.DOTALL):
        return record | {"dynamicProperties": f"{known[:-1]}, {mark}}}"}
    return record | {"dynamicProperties": f"{known}; {mark}" if known else f"{{{mark}}}"}


def write_xml(selection: Selection) -> Iterator[bytes]:
    """Simple Darwin Core XML."""
    records = (f"  <SimpleDarwinRecord>\n{_elements(selection, each)}  </SimpleDarwinRecord>\n" for each in selection)
    return _document("SimpleDarwinRecordSet", 'xmlns="http://rs.tdwg.org/dwc/xsd/simpledarwincore/"', records)


def write_rdf(selection: Selection) -> Iterator[bytes]:
    records = (
        f"  <dwc:Occurrence rdf:about={quoteattr(_iri(each))}>\n{_elements(selection, each)}  </dwc:Occurrence>\n"
        for each in selection
    )
    return _document("rdf:RDF", 'xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"', records)


def _document(root: str, namespace: str, records: Iterator[str]) -> Iterator[bytes]:
    yield f'<?xml version="1.0" encoding="UTF-8"?>\n<{root} {namespace}'.encode()
    yield f' xmlns:dwc="{DWC}" xmlns:dcterms="{_DCTERMS}">\n'.encode()
    yield from in_blocks(map(str.encode, records))
    yield f"</{root}>\n".encode()


def _elements(selection: Selection, shown: Shown) -> str:
    record = marked(selection.published(shown), shown)
    tags = {term: f"{'dcterms' if term in _DUBLIN_CORE else 'dwc'}:{term}" for term in record}
    return "".join(f"    <{tags[term]}>{escape(xml_text(value))}</{tags[term]}>\n" for term, value in record.items())


def _iri(shown: Shown) -> str:
    given = xml_text(shown.record["occurrenceID"])
    if _IRI.fullmatch(given):
        return given
    return f"urn:uuid:{quote(given.lower() if _UUID.fullmatch(given) else shown.row.occurrence_id)}"
