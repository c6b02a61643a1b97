"""Splits a botanical name into its parts."""

import re
import unicodedata
from dataclasses import dataclass

from vasculum.darwin_core import Record

RANKS = {
    **dict.fromkeys(("subsp", "ssp", "subspec", "subspecies", "sbsp"), "subsp."),
    **dict.fromkeys(("var", "v", "variety", "varietas"), "var."),
    **dict.fromkeys(("f", "fo", "fa", "fma", "form", "forma"), "f."),
    "subvar": "subvar.",
    "nothosubsp": "nothosubsp.",
    "nothovar": "nothovar.",
}
_RANK_NAMES = {"subsp.": "subspecies", "var.": "variety", "f.": "form", "subvar.": "subvariety"}
QUALIFIERS = {"cf": "cf.", "cfr": "cf.", "conf": "cf.", "aff": "aff.", "nr": "near", "near": "near", "prope": "near"}
_NO_EPITHET = frozenset(("sp", "spp", "spec", "indet", "nov", "sect", "subg", "subgen"))
_PARTICLES = frozenset("ex et in and de del der den van von du da la le auct hort sensu non emend fil".split())  # noqa: SIM905
_IN_CITATIONS = frozenset("al d da des di do dos e f ined j jr nom nud p ten ter y zu".split())  # noqa: SIM905
_CITATION = re.compile(r"(?:[^\W\d_]|[ .,:&()\[\]'’-])*(?:\d{4}\)?)?")
_PLAIN = re.compile(r"([A-Z][a-z]+) ([a-z]{6,})")
_WORD = re.compile(r"[×?]|[^\s.×?(]+\.?|\([^\s.]*\.?|\.")
_EPITHET = re.compile(r"[a-zà-ÿœ][a-zà-ÿœ0-9-]+")
_NOT_AUTHOR = re.compile(
    r"(?:^|[ ,]+)(?:s\. ?(?:l|lat|s|str)\b|sensu (?:lato|stricto)|agg\b|"
    r"(?:sp|spec|var|comb)\.? nov\b|n(?:ov)?\.? ?sp\b).*"
)
_CULTIVAR = re.compile(r"\s(?:cv\.?\s*['‘\"]?|['‘])([A-Z][^'’\"]{1,40})['’\"]?\s*$")


@dataclass(frozen=True)
class Name:
    genus: str
    epithet: str = ""
    rank: str = ""
    infra: str = ""
    author: str = ""
    """Of the lowest rank. An autonym keeps its species' author."""
    qualifier: str = ""
    hybrid: bool = False
    cultivar: str = ""
    parents: str = ""
    """Of a hybrid formula: "alba × fragilis"."""

    @property
    def species(self) -> str:
        return f"{self.genus} {'×' * self.hybrid}{self.epithet}".strip()

    @property
    def canonical(self) -> str:
        return " ".join(filter(None, (self.species, self.rank, self.infra)))

    @property
    def full(self) -> str:
        parts = [self.species, self.parents, self.rank, self.infra, f"'{self.cultivar}'" if self.cultivar else ""]
        parts.insert(1 if self.infra == self.epithet else 4, self.author)
        return " ".join(filter(None, parts))

    def terms(self) -> Record:
        lowest = "species" if self.epithet else "" if self.parents else "genus"
        terms = {
            "scientificName": self.full,
            "genus": self.genus,
            "specificEpithet": self.epithet,
            "infraspecificEpithet": self.infra,
            "cultivarEpithet": self.cultivar,
            "taxonRank": _RANK_NAMES.get(self.rank, self.rank.rstrip(".")) if self.infra else lowest,
            "scientificNameAuthorship": self.author,
            "identificationQualifier": self.qualifier,
        }
        return {term: value for term, value in terms.items() if value}


def parse_name(text: str) -> Name | None:
    """A name in its usual case: the genus with a capital, epithets without."""
    if plain := _PLAIN.fullmatch(text):
        return Name(plain[1], plain[2])
    text = unicodedata.normalize("NFC", text)
    cultivar = _CULTIVAR.search(text)
    text = text[: cultivar.start()] if cultivar else text
    words = list(_WORD.finditer(text))
    genus = epithet = rank = infra = qualifier = doubt = ""
    hybrid, author_start, author_end = False, len(text), len(text)
    for match, following in zip(words, [*(word[0] for word in words[1:]), ""], strict=False):
        word = match[0].strip(".,;:")
        in_author = author_start < len(text)
        if word == "?" or (word in QUALIFIERS and not in_author):
            doubt = QUALIFIERS.get(word, "?")
            author_end = min(author_end, match.start()) if in_author else author_end
        elif word in ("×", "x") and not in_author:
            if epithet and (other := text[match.end() :].strip()):  # a formula: the specimen is neither parent
                return Name(genus, parents=f"{epithet} × {other}")
            hybrid = bool(genus)
        elif not genus:
            if not (word[:1].isupper() and word.replace("-", "").isalnum()):
                return None
            genus, qualifier, doubt = word, f"{doubt} {word}" if doubt else "", ""
        elif word in RANKS and epithet and _is_epithet(following.strip(".,;:")):
            rank, infra = RANKS[word], ""
            author_end = min(author_end, match.start()) if in_author else author_end
        elif _is_epithet(word) and not infra and (rank or not in_author):
            if doubt:
                qualifier, doubt = " ".join(filter(None, (doubt, rank, word))), ""
            if not epithet:
                epithet = word
            elif (infra := word) != epithet:
                author_start = author_end = len(text)
        elif word and word not in _NO_EPITHET and not in_author:
            author_start = match.start()
    author = " ".join(re.sub(r"\)(?=\w)", ") ", text[author_start:author_end]).split()).strip(" ,;:!")
    author = _NOT_AUTHOR.sub("", author) if any(map(str.isalpha, author)) else ""
    rank = rank if infra else ""
    return (
        Name(genus, epithet, rank, infra, author, qualifier or doubt, hybrid, cultivar[1] if cultivar else "")
        if genus
        else None
    )


def is_citation(author: str) -> bool:
    """Whether the words could be a name's authors, and not something misread or run into them."""
    words = re.findall(r"[^\W\d_]+", author)
    return (
        bool(_CITATION.fullmatch(author))
        and author.count("(") == author.count(")")
        and all(word[0].isupper() or word in _PARTICLES or word in _IN_CITATIONS for word in words)
        and not re.search(r"[a-z]{3}[A-Z]{3}", author)
    )


def _is_epithet(word: str) -> bool:
    return bool(_EPITHET.fullmatch(word)) and word not in _PARTICLES and word not in _NO_EPITHET and word not in RANKS
