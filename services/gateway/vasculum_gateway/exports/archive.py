"""A Darwin Core Archive: occurrences, identification history, multimedia and EML."""

import csv
import io
import mimetypes
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import islice
from urllib.parse import quote
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from pydantic_core import to_json

from vasculum.darwin_core import TERM_CLASS
from vasculum.files import is_url
from vasculum.tables import starts_formula
from vasculum_gateway.catalogue.tables import ImageRow, SpecimenImageRow
from vasculum_gateway.exports.markup import DWC, marked, term_uri, xml_text
from vasculum_gateway.exports.packing import Spool, zipped
from vasculum_gateway.exports.selection import Selection, Shown
from vasculum_gateway.image_store import ImageStore
from vasculum_gateway.imports import state

_REQUIRED = ("occurrenceID", "basisOfRecord", "scientificName", "eventDate")
_ADDED = ("institutionCode", "collectionCode", "catalogNumber", "countryCode", "dynamicProperties")
_DETERMINATION = ("scientificName", "verbatimIdentification", "identifiedBy", "dateIdentified", "identificationRemarks")
_AC, _DC, _EXIF = "http://rs.tdwg.org/ac/terms/", "http://purl.org/dc/", "http://ns.adobe.com/exif/1.0/"
_MEDIA = {
    **{name: f"{_DC}terms/{name}" for name in ("identifier", "title")},
    **{name: f"{_DC}elements/1.1/{name}" for name in ("type", "format")},
    **{name: _AC + name for name in ("accessURI", "hashFunction", "hashValue")},
    **{name: _EXIF + name for name in ("PixelXDimension", "PixelYDimension")},
}
_LICENCES = {
    "CC0-1.0": ("Public Domain (CC0 1.0)", "http://creativecommons.org/publicdomain/zero/1.0/legalcode"),
    "CC-BY-4.0": ("Creative Commons Attribution (CC-BY) 4.0", "http://creativecommons.org/licenses/by/4.0/legalcode"),
    "CC-BY-NC-4.0": (
        "Creative Commons Attribution Non Commercial (CC-BY-NC) 4.0",
        "http://creativecommons.org/licenses/by-nc/4.0/legalcode",
    ),
}
MACHINE_REMARK = "Read from the label by machine"


@dataclass(frozen=True)
class _Table:
    file: str
    row_type: str
    terms: Mapping[str, str]


class Archive:
    def __init__(self, selection: Selection, store: ImageStore) -> None:
        self._selection, self._store = selection, store
        self._history, self._media, self._states, self._originals = Spool(), Spool(), Spool(), Spool()
        self._history_terms = dict.fromkeys(_DETERMINATION)
        self._packed: set[str] = set()

    def write(self) -> Iterator[bytes]:
        return zipped(self._members())

    def _members(self) -> Iterator[tuple[str, Iterable[bytes]]]:
        terms = self._selection.terms(*_REQUIRED, *_ADDED)
        tables = [_Table("occurrence.txt", f"{DWC}Occurrence", {term: term_uri(term) for term in terms})]
        yield tables[0].file, _text(tables[0], map(self._core_row, self._selection))
        history = {term: term_uri(term) for term in self._history_terms}
        extensions = [
            (_Table("identification.txt", f"{DWC}Identification", history), self._history),
            (_Table("multimedia.txt", f"{_AC}Multimedia", _MEDIA), self._media),
        ]
        if not self._states.is_empty:
            extensions.append((_Table("vasculum.txt", state.ROW_TYPE, {"state": state.TERM}), self._states))
        for table, rows in extensions:
            tables.append(table)
            yield table.file, _text(table, rows)
        yield "meta.xml", [_serialised(_descriptor(tables))]
        yield "eml.xml", [_serialised(_eml(self._selection))]
        for name, image in self._originals:
            yield name, self._content(ImageRow(**image))

    def _core_row(self, shown: Shown) -> dict[str, str]:
        row, scope = shown.row, self._selection.scope
        cells = {term: str(value) for term, value in marked(self._selection.published(shown), shown).items()}
        for each, layer in shown.determinations:
            kept = {term: value for term, value in each.items() if value and term in TERM_CLASS}
            self._history_terms |= dict.fromkeys(kept)
            self._history.add(
                {"id": row.id, **kept} | ({"identificationRemarks": MACHINE_REMARK} if layer == "read" else {})
            )
        for position, link in enumerate(shown.images):
            self._media.add({"id": row.id, **self._medium(shown, position, link)})
        if not (shown.withheld or scope.public or scope.options.sure):
            self._states.add({"id": row.id, "state": to_json(state.state_of(row, cells)).decode()})
        return {"id": row.id, **cells}

    def _medium(self, shown: Shown, position: int, link: SpecimenImageRow) -> dict[str, str]:
        image, selection = link.image, self._selection
        address = f"{selection.base_url}v1/collections/{quote(shown.row.collection)}/specimens/"
        address += f"{quote(shown.row.id, safe='')}/image?position={position}"
        if selection.scope.options.with_images:
            address = f"images/{image.sha256}{mimetypes.guess_extension(image.media_type) or '.jpg'}"
            if image.sha256 not in self._packed:
                self._packed.add(image.sha256)
                self._originals.add((address, {"sha256": image.sha256, "location": image.location}))
        elif image.location and is_url(image.location):
            address = image.location
        return {
            "identifier": f"hash://sha256/{image.sha256}",
            "title": link.filename or "",
            "type": "StillImage",
            "format": image.media_type,
            "accessURI": address,
            "hashFunction": "SHA-256",
            "hashValue": image.sha256,
            "PixelXDimension": str(image.width),
            "PixelYDimension": str(image.height),
        }

    def _content(self, image: ImageRow) -> Iterator[bytes]:
        with self._store.original(image) as file, file.open("rb") as content:
            yield from iter(lambda: content.read(2**20), b"")


def _text(table: _Table, rows: Iterable[Mapping[str, str]]) -> Iterator[bytes]:
    """What would start a formula gets a leading space, which aggregators trim and an apostrophe would outlast."""
    columns, rows = ["id", *table.terms], iter(rows)
    block: list[Sequence[str | None]] = [columns]
    while block:
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows(block)
        yield text.getvalue().encode()
        block = [
            [
                f" {cell}" if cell and cell[0] in "=+-@" and starts_formula(cell) else cell
                for cell in map(row.get, columns)
            ]
            for row in islice(rows, 500)
        ]


def _descriptor(tables: Sequence[_Table]) -> Element:
    root = Element("archive", xmlns="http://rs.tdwg.org/dwc/text/", metadata="eml.xml")
    form = {"fieldsTerminatedBy": ",", "linesTerminatedBy": "\\n", "fieldsEnclosedBy": '"', "ignoreHeaderLines": "1"}
    for number, table in enumerate(tables):
        node = SubElement(root, "extension" if number else "core", form, encoding="UTF-8", rowType=table.row_type)
        _add(node, "files/location", table.file)
        SubElement(node, "coreid" if number else "id", index="0")
        for index, uri in enumerate(table.terms.values(), 1):
            SubElement(node, "field", index=str(index), term=uri)
    return root


def _eml(selection: Selection) -> Element:
    name, publication = selection.scope.collection, selection.settings.publication
    title = selection.settings.title or name
    schema = "https://eml.ecoinformatics.org/eml-2.2.0"
    root = Element("eml:eml", {"xmlns:eml": schema}, packageId=name, system="Vasculum", scope="system")
    dataset = SubElement(root, "dataset")

    def party(role: str) -> None:
        node = SubElement(dataset, role)
        _add(node, "organizationName", publication.publisher or title)
        if publication.contact_email:
            _add(node, "electronicMailAddress", publication.contact_email)

    _add(dataset, "title", title)
    party("creator")
    party("metadataProvider")
    _add(dataset, "pubDate", date.today().isoformat())
    _add(dataset, "abstract/para", publication.description or f"Herbarium specimens of {title}.")
    if publication.licence:
        licence, url = _LICENCES[publication.licence]
        link = SubElement(_add(dataset, "intellectualRights/para", "This work is licensed under "), "ulink", url=url)
        _add(link, "citetitle", licence)
    party("contact")
    party("publisher")
    note = "Terms that were read from labels by machine are listed as machineFilled in each record's dynamicProperties."
    _add(dataset, "methods/methodStep/description/para", note)
    return root


def _add(parent: Element, path: str, text: str) -> Element:
    for tag in path.split("/"):
        parent = SubElement(parent, tag)
    parent.text = xml_text(text)
    return parent


def _serialised(root: Element) -> bytes:
    indent(root)
    return bytes(tostring(root, "utf-8", xml_declaration=True))
