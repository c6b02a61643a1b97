"""Turns a page into a reading: tag the text, keep the labels apart, derive the values, and weigh each."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from threadpoolctl import threadpool_limits

from vasculum.reading import Reading, ReadingOptions
from vasculum.settings import Settings
from vasculum_reader.names.checklist import Checklist, LatestChecklist
from vasculum_reader.page import Line, Page
from vasculum_reader.text import event, site
from vasculum_reader.text.assembly import Analysis, assemble
from vasculum_reader.text.catalog import catalog_numbers
from vasculum_reader.text.confidence import Calibrator
from vasculum_reader.text.dating import Calendar
from vasculum_reader.text.document import Document
from vasculum_reader.text.findings import NOT_SURE
from vasculum_reader.text.geography import country_code, geography
from vasculum_reader.text.history import history
from vasculum_reader.text.locality import locality
from vasculum_reader.text.mentions import name_mentions
from vasculum_reader.text.numbers import record_number
from vasculum_reader.text.pretagged import certainty, sheet_from_fields
from vasculum_reader.text.spans import TaggedSheet, tag_sheet
from vasculum_reader.text.tagger import Tagger
from vasculum_reader.text.tags import Tag
from vasculum_reader.text.taxon import taxon
from vasculum_reader.values.gazetteer import gazetteer

SHIPPED_MODEL = Path(__file__).with_name("model")
OWN_MODEL = "label-tagger"
TAGGER_FILE, CONFIDENCE_FILE = "tagger.npz", "confidence.json"
_MAY_BE_THE_OTHERS = ("scientificName", "catalogNumber")


def model_file(settings: Settings, name: str) -> Path:
    """The herbarium's own, once it has trained one."""
    own = settings.data_dir / OWN_MODEL / name
    return own if own.is_file() else SHIPPED_MODEL / name


class Interpreter:
    """Safe to call from several threads."""

    def __init__(self, settings: Settings) -> None:
        self.checklists = LatestChecklist(settings.data_dir)
        self._tagger = Tagger.load(model_file(settings, TAGGER_FILE))
        self._calibrator = Calibrator.load(model_file(settings, CONFIDENCE_FILE))
        gazetteer()
        # The matrices are small, and idle BLAS threads spin on cores that other sheets need.
        threadpool_limits(1, "blas")

    def interpret(self, page: Page, options: ReadingOptions) -> Reading:
        checklist = self.checklists.get()
        sheet = tag_sheet(Document(page), self._tagger, checklist)
        return assemble(analyse(sheet, checklist, options), self._calibrator.confidence)

    def interpret_fields(self, labels: Sequence[Mapping[str, Line]], options: ReadingOptions) -> Reading:
        """For an engine that has already told the fields apart. Confidence follows its own certainties."""
        checklist = self.checklists.get()
        sheet = sheet_from_fields(labels, self._tagger, checklist)
        return assemble(analyse(sheet, checklist, options), partial(certainty, sheet))


def analyse(sheet: TaggedSheet, checklist: Checklist | None, options: ReadingOptions) -> Analysis:
    warnings: list[str] = []
    others = event.other_gatherings(sheet)
    papers = [paper for paper in sheet.papers if paper not in others and paper.kind not in ("ruler", "chart")]
    places = geography(sheet, papers)
    country = country_code(places)
    calendar = Calendar(sheet, papers, options, country)
    mentions = name_mentions(sheet, checklist)
    entries = history(sheet, papers, mentions, calendar.dates(Tag.DET_DATE))
    candidates = [
        *taxon(sheet, papers, entries, checklist, warnings),
        event.collectors(sheet, papers),
        record_number(sheet, papers),
        event.event_date(sheet, calendar.dates(Tag.DATE), warnings),
        *places,
        locality(sheet, papers, places),
        site.elevation(sheet, papers, country),
        site.coordinates(sheet, papers, country, warnings),
        *site.notes(sheet, papers),
        site.cultivation(sheet, papers),
        *catalog_numbers(sheet, options.catalog_pattern, warnings),
    ]
    findings = [finding for finding in candidates if finding]
    if checklist:  # a label whose name was misread is likely misread elsewhere too
        misread = {each.span.paper for each in mentions if not each.match or each.match.distance}
        for finding in findings:
            finding.signals["name_misread"] = any(span.paper in misread for span in finding.spans)
    if others:
        warnings.append("The sheet seems to hold more than one specimen. The record describes the fullest label alone.")
        for finding in findings:
            if finding.terms.keys() & _MAY_BE_THE_OTHERS:
                finding.ceiling = min(finding.ceiling, NOT_SURE)
    return Analysis(sheet, findings, entries, warnings)
