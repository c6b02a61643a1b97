"""Whole sheets: several labels, and the text that a recogniser would make of them."""

import random
import re
from dataclasses import replace
from string import ascii_lowercase
from typing import NamedTuple

from vasculum.reading import LabelKind
from vasculum.text import fold
from vasculum_reader.page import OMISSION
from vasculum_reader.synthetic.grammar import Marked
from vasculum_reader.synthetic.labels import SyntheticLabel, collector_label, later_label
from vasculum_reader.synthetic.material import Material
from vasculum_reader.synthetic.specimen import Specimen
from vasculum_reader.text.tags import Tag
from vasculum_reader.text.tokens import REGION_BREAK

_ADDED: list[tuple[LabelKind, float]] = [
    ("determination", 0.5),
    ("determination", 0.15),
    ("type", 0.12),
    ("barcode", 0.7),
    ("stamp", 0.6),
    ("stamp", 0.3),
    ("other", 0.45),
    ("other", 0.2),
    ("ruler", 0.35),
    ("chart", 0.15),
]
_LOOK_ALIKES = dict(
    pair.split(":", 1)
    for pair in """a:oeu b:hl c:ec d:al e:cao f:tl g:yq h:bk i:l1r k:h l:1It m:nw n:umr o:a0e p:hf r:nv s:r5 t:lf u:nav
    v:ur y:gj A:RH B:R8 C:G( D:O0 E:F G:C6 H:KM I:1l J:IY L:Z2 M:HN N:MW O:0D P:RF R:KP S:5J T:FI U:V V:UY 0:Oo6 1:lI/7
    2:Z7 3:85 4:Y9 5:S3 6:bG 7:1T 8:B3 9:g4 .:,- ,:.; ::;. °:o0º ':’" (:CI ):1J /:1l -:.~ &:8e+""".split()  # noqa: SIM905
)
_FREELY_WORDED = frozenset((Tag.LOCALITY, Tag.HABITAT, Tag.REMARK, Tag.HEADING))
_IN_ANY_SCRIPT = frozenset((Tag.TAXON, Tag.AUTHOR, Tag.FAMILY, Tag.DATE, Tag.DET_DATE, Tag.CATALOG))
_PRINTED = frozenset((Tag.PROMPT, Tag.HEADING))


class Row(NamedTuple):
    marked: Marked
    label: SyntheticLabel
    opens_label: bool
    after: str = "\n"


def make_labels(material: Material, rng: random.Random) -> list[SyntheticLabel]:
    """The labels of one sheet, in no set order."""
    specimen = Specimen(material, rng)
    labels = [collector_label(specimen) for _ in range(rng.choices((0, 1, 2), (3, 91, 6))[0])]
    scale = 1 if not labels or rng.random() < 0.7 else 0.15
    for kind, share in _ADDED:
        if rng.random() < share * scale:
            specimen.year = rng.randint(specimen.year, 2026)
            specimen.name = specimen.name if rng.random() < 0.5 else specimen.any_name()
            labels.insert(rng.randint(0, len(labels)), later_label(specimen, kind))
    return labels or [later_label(specimen, "ruler")]


def make_ocr_text(labels: list[SyntheticLabel], material: Material, rng: random.Random) -> list[Row]:
    """The rows as typed by a person, read label by label, or dumped by a recogniser that knows nothing of labels."""
    source = rng.choices(("typed", "regions", "dump"), (15, 45, 40))[0]
    rows: list[Row] = []
    for label in labels:
        printed = 0.0 if source == "typed" else rng.choice((0, 0, 0, 0.005, 0.02, 0.05, 0.1))
        written = 0.0 if source == "typed" else rng.choice((printed, printed, printed, 0.07, 0.15, 0.28))
        marked = _reworded(label.marked, material, rng) if rng.random() < 0.4 else label.marked
        if source == "regions" and written > 0.05 and rng.random() < 0.5:
            marked = _word_by_word(marked, rng)
        elif source == "regions" and rng.random() < 0.06:
            marked = _in_another_script(marked, rng)
        parts = marked.split("\n\t" if source == "dump" and rng.random() < 0.8 else "\n")
        if source != "typed" and rng.random() < 0.15:
            parts = _prompts_apart(parts, rng)
        own = [Row(_misread(part, printed, written, rng), label, False) for part in parts]
        own = [row for row in own if row.marked and (source == "typed" or rng.random() > 0.02)]
        for n in range(len(own) - 1):
            if rng.random() < {"typed": 0, "regions": 0.02, "dump": 0.07}[source]:
                own[n], own[n + 1] = own[n + 1], own[n]
            if source == "typed" and rng.random() < 0.2:
                own[n] = own[n]._replace(after="\n\n")
            elif source != "typed" and rng.random() < 0.06:
                own[n] = own[n]._replace(after=REGION_BREAK if source == "regions" and rng.random() < 0.6 else " ")
        if not own:
            continue
        apart = {"typed": "\n\n", "regions": REGION_BREAK, "dump": "\n"}[source]
        own[0] = own[0]._replace(opens_label=True)
        own[-1] = own[-1]._replace(after=apart if rng.random() < 0.85 else "\n")
        if source == "typed" or label.kind in ("collector", "determination", "type") or rng.random() > 0.25:
            rows += own
        else:
            _stray(own, rows, source == "regions", rng)
    return rows


def _reworded(marked: Marked, material: Material, rng: random.Random) -> Marked:
    """Swaps words for others, so that the tagger learns to find a field by its place when its words are new."""
    share, parts, end = rng.uniform(0.05, 0.35), [], 0
    for word in re.finditer(r"[^\W\d]{4,}", marked.text):
        tag = marked.tags[word.start()]
        if tag in _FREELY_WORDED and rng.random() < share:
            other = rng.choice(material.words if word[0].islower() or rng.random() < 0.4 else material.towns)
            other = other.upper() if word[0].isupper() else other if word[0].islower() else other.title()
            parts += [marked[end : word.start()], Marked.of(other, Tag(tag))]
            end = word.end()
    return Marked().join([*parts, marked[end:]])


def _word_by_word(marked: Marked, rng: random.Random) -> Marked:
    """Doubtful handwriting is read a word at a time. Some collectors write all in capitals."""
    share, capitals = rng.uniform(0.1, 0.7), rng.random() < 0.3
    text = "".join(
        each
        if tag in _PRINTED
        else "\t"
        if each == " " and rng.random() < share
        else each.upper()[0]
        if capitals
        else each
        for each, tag in zip(marked.text, marked.tags, strict=True)
    )
    return replace(marked, text=text)


def _in_another_script(marked: Marked, rng: random.Random) -> Marked:
    """Of a label in Cyrillic or Korean, the Latin name and the numbers are left, and of a bilingual one much more."""
    share, parts, end = rng.choice((0.2, 1, 1)), [], 0
    for phrase in re.finditer(r"[^\W\d]{2}[^\d\n\t]*[^\W\d]\.?", marked.text):
        if _IN_ANY_SCRIPT.isdisjoint(marked.tags[slice(*phrase.span())]) and rng.random() < share:
            parts += [marked[end : phrase.start()], Marked.of(OMISSION)]
            end = phrase.end()
    return Marked().join([*parts, marked[end:]])


def _prompts_apart(rows: list[Marked], rng: random.Random) -> list[Marked]:
    """Handwriting strays from a form's lines, so a prompt and its value come out as rows of their own, out of order."""
    parts = []
    for row in rows:
        cut = len(row.tags) - len(row.tags.lstrip(bytes([Tag.PROMPT])))
        parts += [row[:cut], row[cut:]] if cut and rng.random() < 0.7 else [row]
    return [part for _, _, part in sorted((n + rng.gauss(0, 0.6), n, part) for n, part in enumerate(parts))]


def _stray(own: list[Row], rows: list[Row], side_by_side: bool, rng: random.Random) -> None:
    """A stamp or a ruler beside a label is read among that label's rows."""
    at = rng.randint(0, len(rows))
    for row in own:
        if side_by_side and at < len(rows) and rng.random() < 0.5:
            rows[at] = rows[at]._replace(marked=Marked.of("\t").join([row.marked, rows[at].marked]))
        else:
            rows.insert(at, row._replace(after="\n"))
        at += 1 + (rng.random() < 0.2)


def _misread(marked: Marked, printed: float, written: float, rng: random.Random) -> Marked:
    if written > 0.1 and rng.random() < 0.15:  # the dotted line of a form
        marked = replace(marked, text=marked.text.replace(" ", "."))
    if not written:
        return replace(marked, text=marked.text.replace("\t", " ")) if rng.random() < 0.2 else marked
    text: list[str] = []
    tags = bytearray()
    for character, tag in zip(marked.text, marked.tags, strict=True):
        seen = character
        if rng.random() < (printed if tag in _PRINTED else written):
            luck = rng.random()
            if character in " \t":
                seen = "" if luck < 0.7 else "."
            elif luck < 0.6:
                seen = rng.choice(_LOOK_ALIKES.get(character) or fold(character) or " ")
            elif luck < 0.72:
                seen = rng.choice(ascii_lowercase) if character.isalpha() else character
            else:
                seen = rng.choice(("", "", "", character + " ", character + ".", character.swapcase()))
        text.append(seen)
        tags += bytes([tag]) * len(seen)
    return Marked("".join(text), bytes(tags))
