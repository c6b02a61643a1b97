"""Lays phrases out as labels: forms, running text, slips, stamps and the aids that lie beside a sheet."""

import random
from dataclasses import dataclass, replace

from vasculum.reading import LabelKind
from vasculum_reader.synthetic.grammar import Marked, Writer
from vasculum_reader.synthetic.material import Material
from vasculum_reader.synthetic.specimen import Specimen, any_language
from vasculum_reader.text.tags import TERM_TAGS, Tag
from vasculum_reader.values.words import one_line

_TERMS = {tag: term for term, tag in TERM_TAGS.items()}
_NEW_ROW = Marked.of("\n")

# Each field of a form, with how often a form has it and how often it is then left blank.
_FORM = {
    "number": (0.5, 0.15),
    "family": (0.45, 0.15),
    "name": (1.0, 0.02),
    "vernacular": (0.2, 0.6),
    "country": (0.2, 0.05),
    "state": (0.3, 0.1),
    "county": (0.3, 0.15),
    "locality": (0.95, 0.03),
    "coordinates": (0.3, 0.15),
    "elevation": (0.45, 0.25),
    "habitat": (0.6, 0.15),
    "host": (0.1, 0.3),
    "map": (0.08, 0.1),
    "other": (0.25, 0.3),
    "associates": (0.08, 0.2),
    "remarks": (0.35, 0.3),
    "collector": (0.98, 0.02),
    "date": (0.95, 0.03),
    "determiner": (0.55, 0.35),
}


@dataclass(frozen=True)
class SyntheticLabel:
    kind: LabelKind
    language: str
    marked: Marked

    @property
    def text(self) -> str:
        """Rows end in a line feed, and a tab is a wide gap within a row."""
        return self.marked.text

    @property
    def fields(self) -> dict[str, str]:
        """Each Darwin Core term's words as written. Parts that lie apart are joined by a space."""
        parts: dict[str, list[str]] = {}
        named = replace(self.marked, tags=self.marked.tags.replace(bytes([Tag.AUTHOR]), bytes([Tag.TAXON])))
        for tag, text in named.runs():
            if tag in _TERMS and text.strip():
                parts.setdefault(_TERMS[tag], []).append(text)
        return {term: one_line(" ".join(texts)) for term, texts in parts.items()}


def make_label(material: Material, rng: random.Random, language: str | None = None) -> SyntheticLabel:
    """A collector's label."""
    return collector_label(Specimen(material, rng, language))


def collector_label(specimen: Specimen) -> SyntheticLabel:
    rng, writer = specimen.rng, specimen.writer()
    body = rng.choices((_form, _running_text, _terse), (32, 43, 25))[0](writer)
    heading_language = specimen.language if rng.random() < 0.8 else rng.choice(("la", "en"))
    frame = specimen.writer(heading_language)
    whole = _NEW_ROW.join(filter(None, (frame.write("<top>"), body, frame.write("<bottom>"))))
    if rng.random() < 0.08:
        whole = whole.recased(str.upper)
    return SyntheticLabel("collector", specimen.language, _wrapped(whole, rng.randint(32, 85), rng))


def later_label(specimen: Specimen, kind: LabelKind) -> SyntheticLabel:
    """Anything added to the sheet after the collector's label."""
    rng = specimen.rng
    language = rng.choice((specimen.language, specimen.language, "en", any_language(rng)))
    marked = specimen.writer(language).write(f"<{kind}_label>")
    width = rng.randint(6, 40) if kind in ("stamp", "barcode") else rng.randint(45, 90)
    return SyntheticLabel(kind, language, _wrapped(marked, width, rng))


def _form(writer: Writer) -> Marked:
    rng = writer.rng
    writers = [writer, writer.in_language(rng.choice(("en", "fr", "la")))] if rng.random() < 0.06 else [writer]
    fields = [field for field, (share, _) in _FORM.items() if rng.random() < share]
    for _ in range(rng.choice((0, 1, 2, 3, 5))):
        fields.insert(rng.randint(0, len(fields) - 1), fields.pop(rng.randrange(len(fields))))
    after_prompt = rng.choice((": ", ": ", ": ", " ", " ", ":\t", "\t", ". ", " : ", ".... ", ".", ""))
    case = rng.choice((str, str, str, str.upper))
    rows: list[Marked] = []
    for field in fields:
        prompt = Marked.of("/", Tag.PROMPT).join(each.write(f"<k_{field}>") for each in writers).recased(case)
        value = Marked() if rng.random() < _FORM[field][1] else writer.write(f"<f_{field}>")
        if rng.random() < (0.55 if field in ("name", "family") else 0.06):
            entry = value
        else:
            entry = Marked.of(after_prompt.removeprefix(prompt.text[-1]), Tag.PROMPT).join([prompt, value])
        if rows and len(rows[-1].text) + len(entry.text) < 60 and rng.random() < 0.45:
            rows[-1] = Marked.of(rng.choice("\t\t ")).join([rows[-1], entry])
        elif entry:
            rows.append(entry)
    return _NEW_ROW.join(rows)


def _running_text(writer: Writer) -> Marked:
    rng = writer.rng
    site = _some(writer, {"locality": 0.96, "coordinates_said": 0.4, "elevation_said": 0.5, "habitat_said": 0.65})
    _disturb(site, rng, rng.choice((0, 0, 1, 2)))
    parts = [writer.write("<geography>")]
    for part in site:
        parts += [part, Marked.of(rng.choice((". ", ". ", ", ", ", ", "; ", ".\n", ".\n", "\n")))]
    if rng.random() < 0.1:
        parts.append(writer.write("<geography_after>"))
    blocks = [writer.write("<named>"), Marked().join(parts)]
    blocks += _some(writer, {"remarks_said": 0.6, "vernacular_said": 0.12, "associates_said": 0.1, "type_said": 0.03})
    blocks += [writer.write("<event>"), *_some(writer, {"determined": 0.2})]
    _disturb(blocks, rng, rng.choice((0, 0, 0, 1, 1, 2)))
    return Marked.of(rng.choice(("\n", "\n", "\n\n"))).join(blocks)


def _terse(writer: Writer) -> Marked:
    """An old label, a packet, or a number in a set of exsiccatae."""
    blocks = [writer.write(f"<{rule}>") for rule in ("tersely_named", "terse_place", "terse_event")]
    _disturb(blocks, writer.rng, writer.rng.choice((0, 0, 0, 0, 1)))
    return _NEW_ROW.join(blocks)


def _some(writer: Writer, shares: dict[str, float]) -> list[Marked]:
    return [writer.write(f"<{rule}>") for rule, share in shares.items() if writer.rng.random() < share]


def _disturb(parts: list[Marked], rng: random.Random, moves: int) -> None:
    for _ in range(moves if len(parts) > 1 else 0):
        parts.insert(rng.randrange(len(parts)), parts.pop(rng.randrange(len(parts))))


def _wrapped(marked: Marked, width: int, rng: random.Random) -> Marked:
    rows = []
    start = 0
    for text in marked.text.split("\n"):
        row = marked[start : start + len(text.rstrip())]
        start += len(text) + 1
        while len(row.text) > width + 8 and (cut := row.text.rfind(" ", 1, width)) > 0:
            if row.text[width - 2 : width + 3].isalpha() and rng.random() < 0.15:
                rows.append(Marked(f"{row.text[:width]}-", row.tags[: width + 1]))
                row = row[width:]
            else:
                rows.append(row[:cut])
                row = row[cut + 1 :]
        rows.append(row)
    return _NEW_ROW.join(rows)
