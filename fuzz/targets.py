"""Each parser as a function of text. It may refuse with an error meant for the user; any other error is a fault."""

import io
import json
import os
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZipFile

import openpyxl
from pydantic import ValidationError
from pydantic_core import from_json

from fuzz import seeds
from tests.exchange.support import zipped
from vasculum import collectors, dates, facts, tables, taxa
from vasculum.api.imports import ImportOptions
from vasculum.errors import BadInput, VasculumError
from vasculum.filters import Filters
from vasculum.reading import MAX_TEXT_CHARACTERS, Reading, ReadingOptions
from vasculum.settings import Settings
from vasculum_gateway import layers, protection, records, specimens
from vasculum_gateway.imports import cells, columns, rows, sources, state
from vasculum_gateway.imports.survey import Survey
from vasculum_reader.engines import fields, vision_language
from vasculum_reader.engines.donut.network import tags
from vasculum_reader.evaluation import truth
from vasculum_reader.names.importing import import_names
from vasculum_reader.names.parsing import parse_name
from vasculum_reader.text import Interpreter, page_from_text
from vasculum_reader.values import coordinates, elevation, grids, people


class Target(NamedTuple):
    parse: Callable[[str], object]
    seeds: list[str]

    def run(self, text: str) -> None:
        """A result must also be fit to store and to send: no NaN, no half of a surrogate pair."""
        try:
            result = self.parse(text)
        except VasculumError as error:
            assert error.status < 500
        else:
            json.dumps(result, allow_nan=False, ensure_ascii=False, default=_plain).encode()


TARGETS: dict[str, Target] = {}


def target(*examples: str) -> Callable[[Callable[[str], object]], None]:
    return lambda parse: TARGETS.update({parse.__name__: Target(parse, list(examples))})


@target(*seeds.DATES)
def date(text: str) -> object:
    written = [dates.parse_date(text), dates.parse_date(text, "month-first", 1850, 1950)]
    assert all(facts.date_span(each.iso) for each in written if each and each.iso)
    return written, facts.date_span(text), cells.iso_date(text, None), cells.order_shown(text)


@target(*seeds.PEOPLE)
def collector(text: str) -> object:
    first = collectors.first_collector(text)
    return people.split_people(text), first and collectors.collecting_number(text.rpartition(" ")[2], first)


@target(*seeds.NAMES)
def name(text: str) -> object:
    parsed = parse_name(text)
    return parsed and parsed.terms(), taxa.taxon_of({"scientificName": text}), protection.protected_names([text])


@target(*seeds.PLACES)
def position(text: str) -> object:
    points = [*coordinates.parse_coordinates(text), *grids.grid_points(text, coordinates.stated_datum(text))]
    assert all(abs(point.latitude) <= 90 and abs(point.longitude) <= 180 for point in points)
    return points


@target(*seeds.HEIGHTS)
def height(text: str) -> object:
    return elevation.parse_elevation(text), elevation.parse_elevation(text, metres_implied=True)


@target(seeds.LABEL)
def label(text: str) -> object:
    return _checked(_interpreter().interpret(page_from_text(text[:MAX_TEXT_CHARACTERS]), ReadingOptions()))


@target(*seeds.HEIGHTS, "59°54'30,5\"N", "Lat (')", "1,10.locality.minElevation", "occ_catalogNumber", "IV")
def cell(text: str) -> None:
    for parse, *given in ((cells.number, text), (cells.degrees, text, "NS"), (cells.heights, text, 1)):
        with suppress(ValueError):
            parse(*given)
    with suppress(ValueError):
        cells.date_part("month", text)
    columns.match_columns({header: [text] for header in text.split("|")[:50]}, {})
    assert tables.unescaped(tables.spreadsheet_safe(text)) == text


@target(seeds.TABLE, "sep=|\nid|locality\n1|Fen", 'id\tlocality\n1\t"Fen\n2\tMoor')
def table(text: str) -> object:
    return _imported(text.encode())


@target(seeds.SHEET)
def workbook(text: str) -> object:
    sheet = f'<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main">{text}</worksheet>'
    return _imported(zipped(_workbook_parts() | {"xl/worksheets/sheet1.xml": sheet}))


@target(seeds.ARCHIVE)
def archive(text: str) -> object:
    return _imported(zipped(dict(zip(("meta.xml", "a", "b"), text.split("~~"), strict=False))))


@target(*(each.decode("latin-1") for each in seeds.PACKED))
def packed_file(text: str) -> object:
    content = text.encode("latin-1", "ignore")
    with suppress(BadInput):
        import_names([str(_file(content))], _scratch() / "imported")
    return _imported(content)


@target(seeds.STATE)
def archived_state(text: str) -> object:
    row = specimens.new("main", "1")
    state.restore(row, state.parse_state(text))
    specimens.derive(row, {"Poa"})
    return row.record, row.reading, row.doubt


@target(*seeds.MANIFESTS)
def manifest(text: str) -> object:
    return _imported(text.encode())


@target(seeds.RECORDS)
def record(text: str) -> object:
    match _json(text):
        case [dict(read), dict(supplied), dict(corrected)]:
            given = records.checked_record(read), records.checked_record(supplied)
            merged = layers.merge(*given, records.checked_corrections(corrected)).record
            told = facts.collected(merged), facts.position(merged), facts.type_words(merged)
            return merged, told, layers.disagreements(*given, {}), protection.public_record(merged)
    return None


@target(seeds.FILTERS)
def filters(text: str) -> object:
    with suppress(ValidationError):
        return Filters.model_validate_json(text)
    return None


@target(seeds.ANSWER)
def vision_language_answer(text: str) -> object:
    with suppress(vision_language._NoAnswer):
        answer = vision_language._fields(json.dumps({"choices": [{"message": {"content": text}}]}).encode(), None)
        return _checked(fields.interpret(_interpreter(), [answer], ReadingOptions()))
    return None


@target(seeds.DONUT)
def donut_answer(text: str) -> object:
    written = (line.partition("=") for line in text[:5000].splitlines())
    answer = {fields.HER_T_KEYS.get(key, key): fields.value(tags.plain(value), 0.9) for key, _, value in written}
    given = {term: line for term, line in answer.items() if line.text and term in fields.ENGINE_TERMS}
    return _checked(fields.interpret(_interpreter(), [given], ReadingOptions()))


@target(seeds.TRUTH)
def truth_lines(text: str) -> object:
    return [truth.transcribed_row(row, "row").record for row in truth.json_lines(_file(text.encode()))]


@target(seeds.CHECKLIST)
def checklist(text: str) -> object:
    return import_names([str(_file(text.encode()))], _scratch() / "imported")


class _Offline:
    """Stands where the gateway would fetch the members of a IIIF collection."""

    def open(self, *_: object) -> None:
        raise BadInput("Nothing is fetched.")


def _imported(content: bytes) -> object:
    """All that an import does with a file before it needs the catalogue."""
    with ExitStack() as stack:
        source = sources.open_file(_Offline(), _file(content), "upload", stack)
        survey = stack.enter_context(closing(Survey(source.rows, ImportOptions())))
        entries = (rows.converted(survey.layout, row).entry for chunk in survey.chunks() for row in chunk)
        return [layers.merge({}, entry.record, {}).record for entry in entries]


def _checked(reading: Reading) -> Reading:
    """The gateway refuses an archive whose reading would not pass as a supplied record."""
    try:
        records.checked_record({term: value for term, value in reading.record.items() if not isinstance(value, str)})
    except BadInput as error:
        raise AssertionError(error) from error
    return reading


@cache
def _interpreter() -> Interpreter:
    import_names([str(_file(seeds.CHECKLIST.encode()))], _scratch())
    return Interpreter(Settings(data_dir=_scratch()))


@cache
def _workbook_parts() -> dict[str, Any]:
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"], book.active["A1"].number_format = "shared", "yyyy-mm-dd"
    book.save(file)
    with ZipFile(file) as packed:
        return {name: packed.read(name) for name in packed.namelist()}


def _scratch() -> Path:
    return Path(os.environ["VASCULUM_DATA_DIR"])


def _file(content: bytes) -> Path:
    (file := _scratch() / "upload").write_bytes(content)
    return file


def _json(text: str) -> object:
    with suppress(ValueError):
        return from_json(text)
    return None


def _plain(value: Any) -> object:
    return vars(value) if hasattr(value, "__dict__") else str(value)
