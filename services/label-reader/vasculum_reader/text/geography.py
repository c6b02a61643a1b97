"""Country, state and county, settled together against the gazetteer."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence

from vasculum.darwin_core import Record
from vasculum.text import plain_words
from vasculum_reader.text.findings import (
    LEFT_OUT,
    NEARLY_SURE,
    NOT_SURE,
    Finding,
    choose,
    found,
    is_prompted,
    log_odds,
    weight,
)
from vasculum_reader.text.place_names import Mention, follows_preposition, place_names
from vasculum_reader.text.spans import Paper, Span, TaggedSheet
from vasculum_reader.text.tags import Tag
from vasculum_reader.values.gazetteer import UNIT_WORDS, Level, bare, gazetteer
from vasculum_reader.values.words import key, one_line

_COUNTRY_OR_STATE = ("georgia",)
_COMPASS = re.compile(
    r"(?:north|south|east|west|nord|sud|est|ouest|norte|sur|centr[aeo]l?|ern|coast|lakes|rivers|plateau|"
    r"america|africa|asia|europe| )+"
)
# How far a name of each level vouches for its country: as an administrative unit, and within a locality.
_VOUCHES: dict[Level, tuple[float, float]] = {
    "country": (0.98, 0.6),
    "state": (0.9, 0.3),
    "county": (0.5, 0.12),
    "town": (0.3, 0.1),
}
# ISO 3166 gives these a code of their own, though labels also name the state that holds them.
_TERRITORIES = {
    "US": "PR VI GU AS MP",
    "DK": "GL FO",
    "NO": "SJ",
    "FR": "GF GP MQ RE NC PF YT",
    "CN": "HK MO TW",
    "FI": "AX",
}


def geography(sheet: TaggedSheet, papers: Sequence[Paper]) -> list[Finding]:
    papers = [paper for paper in papers if paper.kinds["stamp"] + paper.kinds["barcode"] < 0.6]
    mentions = [mention for paper in papers for mention in place_names(sheet, paper)]
    country = _country(sheet, mentions)
    code = country_code([country] if country else [])
    state = _unit(
        sheet, papers, mentions, Tag.STATE, code, country.spans if country and country.origin != "derived" else ()
    )
    county = _unit(sheet, papers, mentions, Tag.COUNTY, code, state.spans if state else ())
    return [finding for finding in (country, state, county) if finding]


def country_code(findings: Sequence[Finding]) -> str | None:
    """The country, if the sheet shows it well enough to settle other things by."""
    firm = (each for each in findings if each.signals["tagger"] > -0.1 and each.ceiling > 0.5)
    return next((str(each.terms["countryCode"]) for each in firm if "countryCode" in each.terms), None)


def _country(sheet: TaggedSheet, mentions: Sequence[Mention]) -> Finding | None:
    votes = _votes(sheet, mentions)
    former = votes.pop("", {})
    support = {country: sum(vote for vote, _ in cast.values()) for country, cast in votes.items()}
    outright = {
        country
        for country, cast in votes.items()
        if any(v > 0.8 and m.at("country", country) for v, m in cast.values())
    }
    for country in outright:  # a country's own name outweighs another's state in a printed title
        support[country] += 0.3
    for holder, territories in _TERRITORIES.items():
        for territory in territories.split():
            if support.get(territory, 0) > 0.5:
                support[territory] += support.pop(holder, 0)
    code, *others = sorted(support, key=lambda country: -support[country]) or [""]
    vote, mention = max(former.values(), key=lambda each: each[0], default=(0.0, None))
    if mention and vote > 0.5 and support.get(code, 0) < 0.3:
        return found(sheet, "stateProvince", {"country": mention.places[0].name}, [mention.span], listed=1)
    telling = [
        (vote, each)
        for vote, each in votes.get(code, {}).values()
        if _tells_country(sheet, each, code, sum(not other.embedded for _, other in votes[code].values()))
    ]
    if not telling:
        return None
    vote, mention = max(telling, key=lambda each: each[0])
    # A rival counts by the names that the winner does not explain, or by being as good an explanation.
    unexplained = (sum(v for name, (v, _) in votes[other].items() if name not in votes[code]) for other in others)
    tie = 1 - (support[code] - support[others[0]]) / min(support[code], 0.5) if others else 0
    named = bool(mention.at("country", code))
    signals = {
        "tagger": log_odds(1 - math.prod(1 - each for each, _ in votes[code].values())),
        "listed": named,
        "corrected": mention.corrected,
        "repeated": min(1.0, support[code] - vote),
        "rival": max(tie, max(unexplained, default=0) / support[code]),
    }
    terms: Record = {"country": gazetteer().country_names.get(code, code), "countryCode": code}
    finding = found(sheet, "countryCode", terms, [mention.span], **signals)
    finding.origin = "read" if named else "derived"
    finding.origins["countryCode"] = "derived"
    finding.ceiling = LEFT_OUT if tie > 0.8 else 1 if named or mention.at("state", code) else 0.75
    if outright.intersection(others):
        finding.ceiling = min(finding.ceiling, NOT_SURE)
    return finding


def _tells_country(sheet: TaggedSheet, mention: Mention, code: str, names: int) -> bool:
    """A town or county needs a second name beside it, unless it is plainly a county that no other country has."""
    span = mention.span
    if mention.embedded or (mention.as_unit < 0.3 and _COMPASS.fullmatch(key(span.text))):
        return False
    if mention.at("country", code):
        return span.score > 0.3
    if mention.at("state", code):
        is_code = mention.corrected and len(span.text) < 4
        is_determiners = span.paper.kind != "collector" and span.paper.tagged(Tag.DETERMINER)  # where they worked
        return span.score > 0.3 and (names > 1 or not (is_code or is_determiners))
    if span.score < 0.6 or mention.corrected or len(span.text) < 4:
        return False
    is_county = mention.at("county", code) and (len(span.text) > 6 or _is_announced(sheet, span))
    return names > 1 or bool(is_county and all(place.country == code for place in mention.places))


def _votes(sheet: TaggedSheet, mentions: Sequence[Mention]) -> dict[str, dict[str, tuple[float, Mention]]]:
    """For each country, how far each name on the sheet vouches for it."""
    votes: dict[str, dict[str, tuple[float, Mention]]] = defaultdict(dict)
    for mention in mentions:
        name = key(mention.span.text)
        countries = {level: {p.country for p in mention.places if p.level == level} for level in _VOUCHES}
        as_county = sheet.share(mention.span.start, mention.span.end, Tag.COUNTY) if countries["county"] else 0
        for level, (as_unit, in_locality) in _VOUCHES.items():
            for country in countries[level]:
                vote = (as_unit * mention.as_unit + in_locality * mention.in_locality) / len(countries[level]) ** 0.7
                if name in _COUNTRY_OR_STATE:
                    vote *= 0.6
                elif country not in countries[mention.places[0].level]:
                    vote *= 0.5
                vote *= 0.3 if mention.embedded else 1
                vote *= 1 - 0.7 * as_county * (level != "county")
                if vote > votes[country].get(name, (0.0,))[0]:
                    votes[country][name] = (vote, mention)
    return {country: cast for country, cast in votes.items() if cast}


def _unit(
    sheet: TaggedSheet,
    papers: Sequence[Paper],
    mentions: Sequence[Mention],
    tag: Tag,
    country: str | None,
    taken: Sequence[Span],
) -> Finding | None:
    """The state or the county: a name that the gazetteer has at that level, or else what the tagger calls one."""
    level: Level = "state" if tag == Tag.STATE else "county"
    candidates: list[tuple[float, tuple[str, Span, Mention | None]]] = []
    for mention in mentions:
        span = sheet.span(tag, mention.span.start, mention.span.end, mention.span.paper)
        place = mention.at(level, country)
        if _COMPASS.fullmatch(key(span.text)) and not _is_announced(sheet, span):
            continue
        if place and not _overlaps(span, taken) and (level == "county" or not mention.embedded):
            other_levels = 0.7 * mention.as_unit + 0.3 * mention.in_locality if level == "state" else 0
            if level == "state" and sheet.share(span.start, span.end, Tag.COUNTY) > 0.5 and mention.at("county"):
                other_levels = 0
            if mention.as_unit < 0.5 and (not country or follows_preposition(sheet, span)):
                other_levels = 0
            called = mention.called_unit and (level == "county" or not mention.at("county", country))
            if level == "county" and not (country or called or _is_announced(sheet, span)):
                continue
            score = max(span.score, other_levels, 0.9 * called)
            is_whole = key(span.text) == key(place.name) or place.name.startswith("Distri")  # Distrito Federal
            name = place.name if level == "state" and is_whole else bare(place.name)
            candidates.append(
                (score + 0.1, (name, Span(tag, span.start, span.end, span.text, score, span.paper), mention))
            )
    countries = [mention for mention in mentions if mention.at("country") and tag == Tag.STATE][:20]
    for span in (span for paper in papers for span in paper.tagged(tag) if not _overlaps(span, taken)):
        name = bare(one_line(span.text))
        inside = any(
            _overlaps(each, [span]) and (len(each.text) >= len(name) or (listed and listed.called_unit))
            for _, (_, each, listed) in candidates[:50]
        )
        # A unit that the gazetteer lacks must be called one on the label, or be a county next to its state.
        announced = _is_announced(sheet, span) or (tag == Tag.COUNTY and _adjoins(span, taken))
        is_name = len(key(name)) > 2 and key(name) not in UNIT_WORDS and not _COMPASS.fullmatch(key(name))
        if is_name and not inside and announced and not any(_overlaps(span, [m.span]) for m in countries):
            candidates.append((0.75 * weight(span), (name, span, None)))
    chosen = choose([each for each in candidates if each[0] > 0.3], lambda one, other: key(one[0]) == key(other[0]))
    if not chosen:
        return None
    (name, span, listed), signals = chosen
    term = "stateProvince" if tag == Tag.STATE else "county"
    corrected = bool(listed and listed.corrected)
    signals |= {"listed": bool(listed), "corrected": corrected, "prompted": _is_announced(sheet, span)}
    finding = found(sheet, term, {term: name}, [span], **signals)
    finding.origin = "corrected" if corrected else "read"
    # Catalogues seldom say that a label names no state, so the confidence model never sees one wrongly given.
    finding.ceiling = min(1.0, 0.4 + span.score) * (
        NEARLY_SURE if corrected else 1 if listed or tag == Tag.COUNTY else 0.8
    )
    if not (country or signals["prompted"]):
        finding.ceiling = min(finding.ceiling, NOT_SURE)
    return finding


def _is_announced(sheet: TaggedSheet, span: Span) -> bool:
    """By a form's prompt, or by a word such as "Province" in or beside it."""
    before, after = (
        sheet.text[max(span.paper.start, span.start - 16) : span.start],
        sheet.text[span.end : span.end + 12],
    )
    words = [*plain_words(before.rpartition("\n")[2])[-2:], *plain_words(span.text), *plain_words(after)[:1]]
    return not UNIT_WORDS.isdisjoint(words) or is_prompted(sheet, span) > 0.9


def _adjoins(span: Span, others: Sequence[Span]) -> bool:
    return any(0 <= span.start - other.end <= 3 or 0 <= other.start - span.end <= 3 for other in others)


def _overlaps(span: Span, others: Sequence[Span]) -> bool:
    return any(span.start < other.end and other.start < span.end for other in others)
