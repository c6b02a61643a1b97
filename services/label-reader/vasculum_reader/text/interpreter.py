"""Turns a page into a reading."""

import re

from vasculum.darwin_core import Record
from vasculum.reading import Label, Reading, ReadingOptions
from vasculum.settings import Settings
from vasculum_reader.names.checklist import LatestChecklist
from vasculum_reader.page import Page


class Interpreter:
    def __init__(self, settings: Settings) -> None:
        self.checklists = LatestChecklist(settings.data_dir)

    def interpret(self, page: Page, options: ReadingOptions) -> Reading:
        import pycountry

        texts = ["\n".join(" ".join(line.text for line in row) for row in region.rows) for region in page.regions]
        text = "\n\n".join(texts)
        record: Record = {}
        if name := re.search(r"^([A-Z][a-z]{2,}) ([a-z]{4,})( \(?[A-Z].*)?$", text, re.M):
            record |= {"scientificName": name[0], "genus": name[1], "specificEpithet": name[2]}
        if who := re.search(r"(?i:coll?\.|leg\.?|collector:?) ([^\d\n]{1,80}?)(?: (\d+))?$", text, re.M):
            record |= {"recordedBy": who[1]} | ({"recordNumber": who[2]} if who[2] else {})
        if when := re.search(r"\b(\d\d?) (Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z.]* (\d{4})", text):
            month = "JanFebMarAprMayJunJulAugSepOctNovDec".index(when[2]) // 3 + 1
            record |= {"eventDate": f"{when[3]}-{month:02}-{int(when[1]):02}", "verbatimEventDate": when[0]}
        for country in pycountry.countries:
            if country.name.lower() in text.lower():
                record |= {"country": country.name, "countryCode": country.alpha_2}
        if page.barcodes:
            record["catalogNumber"] = page.barcodes[0].text
        labels = [
            Label(kind=region.kind or "other", text=words, box=region.box, rotation=region.rotation)
            for region, words in zip(page.regions, texts, strict=True)
        ]
        return Reading(
            record=record,
            confidence=dict.fromkeys(record, 0.5),
            labels=labels,
            barcodes=list(page.barcodes),
            warnings=list(page.warnings),
            text=text,
        )
