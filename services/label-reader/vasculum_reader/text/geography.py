"""Country, state and county, settled together against the gazetteer."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from vasculum_reader.text.findings import Finding, choose, found, log_odds, weight
from vasculum_reader.text.spans import Paper, Span, TaggedSheet
from vasculum_reader.text.tags import Tag
from vasculum_reader.values.gazetteer import Level, Place, bare, gazetteer
from vasculum_reader.values.words import fold, key, one_line

_UNITS = (Tag.COUNTRY, Tag.STATE, Tag.COUNTY)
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


@dataclass(frozen=True)
class Mention:
    span: Span
    places: Sequence[Place]
    as_unit: float
    in_locality: float = 0.0
    corrected: bool = False

    def at(self, level: Level, country: str | None = None) -> Place | None:
        return next((p for p in self.places if p.level == level and country in (None, p.country)), None)


def geography(sheet: TaggedSheet, papers: Sequence[Paper]) -> list[Finding]:
    mentions = [mention for paper in papers for mention in _mentions(sheet, paper)]
    country = _country(sheet, mentions)
    code = str(country.terms.get("countryCode", "")) or None if country else None
    state = _unit(
        sheet, papers, mentions, Tag.STATE, code, country.spans if country and country.origin != "derived" else ()
    )
    county = _unit(sheet, papers, mentions, Tag.COUNTY, code, state.spans if state else ())
    return [finding for finding in (country, state, county) if finding]


def _mentions(sheet: TaggedSheet, paper: Paper) -> Iterator[Mention]:
    known = gazetteer()
    tokens = [token for token in sheet.tokens[sheet.within(paper.start, paper.end)] if token.text.isalnum()]
    listed: set[int] = set()
    for first, stop, name in known.scan([fold(token.text) for token in tokens]):
        start, end = tokens[first].start, tokens[stop - 1].end
        as_unit, in_locality = sheet.share(start, end, *_UNITS), sheet.share(start, end, Tag.LOCALITY)
        if (as_unit > 0.5 or (tokens[first].text[0].isupper() and len(name) > 3)) and as_unit + in_locality > 0.1:
            span = Span(Tag.COUNTRY, start, end, sheet.text[start:end], as_unit + in_locality, paper)
            listed.update(range(start, end) if name in known.places else ())
            yield Mention(span, known.named(name), as_unit, in_locality)
    for span in paper.tagged(*_UNITS):
        name = bare(one_line(span.text))
        if sum(n in listed for n in range(span.start, span.end)) > 0.6 * len(name):
            continue
        if span.tag == Tag.STATE and name in known.state_codes:
            yield Mention(span, known.state_codes[name], 0.6 * span.score, corrected=True)
        elif places := _misread(key(name), span.tag == Tag.COUNTY):
            yield Mention(span, places, 0.8 * span.score, corrected=True)


def _misread(name: str, is_county: bool) -> list[Place]:
    if len(name) < 5:
        return []
    near = process.extract(
        name, _names(is_county), scorer=OSA.distance, score_cutoff=min(3, (len(name) + 1) // 5), limit=4
    )
    return [place for spelling, edits, _ in near if edits == near[0][1] for place in gazetteer().places[spelling]]


@cache
def _names(of_counties: bool) -> list[str]:
    return [
        name for name, places in gazetteer().places.items() if any((p.level == "county") == of_counties for p in places)
    ]


def _country(sheet: TaggedSheet, mentions: Sequence[Mention]) -> Finding | None:
    votes: dict[str, dict[str, tuple[float, Mention]]] = defaultdict(dict)
    for mention in mentions:
        top = {place.country for place in mention.places if place.level == mention.places[0].level}
        as_state = mention.at("country") and key(mention.span.text) == "georgia"
        for place in mention.places:
            as_unit, in_locality = _VOUCHES[place.level]
            sharing = len({other.country for other in mention.places if other.level == place.level})
            vote = (as_unit * mention.as_unit + in_locality * mention.in_locality) / sharing**0.7
            vote *= 0.6 if as_state else 1 if place.country in top else 0.5
            name = key(mention.span.text)
            if vote > votes[place.country].get(name, (0.0,))[0]:
                votes[place.country][name] = (vote, mention)
    former = votes.pop("", {})
    support = {country: sum(vote for vote, _ in cast.values()) for country, cast in votes.items()}
    for holder, territories in _TERRITORIES.items():
        for territory in territories.split():
            if support.get(territory, 0) > 0.5:
                support[territory] += support.pop(holder, 0)
    code, *others = sorted(support, key=lambda country: -support[country]) or [""]
    if support.get(code, 0) < 0.25:
        vote, mention = max(former.values(), key=lambda each: each[0], default=(0, None))
        return (
            found(sheet, "stateProvince", {"country": mention.places[0].name}, [mention.span], listed=1)
            if mention and vote > 0.5
            else None
        )
    vote, mention = max(votes[code].values(), key=lambda each: each[0])
    named = bool(mention.at("country", code))
    signals = {
        "tagger": log_odds(vote),
        "listed": named,
        "corrected": mention.corrected,
        "repeated": min(1.0, support[code] - vote),
        "rival": support[others[0]] / support[code] if others else 0,
    }
    terms = {"country": gazetteer().country_names.get(code, code), "countryCode": code}
    finding = found(sheet, "countryCode", {**terms}, [mention.span], **signals)
    finding.origin = "read" if named else "derived"
    finding.origins["countryCode"] = "derived"
    finding.ceiling = 0.45 if signals["rival"] > 0.9 else 1
    return finding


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
        if place and not _overlaps(span, taken) and not _is_part_of_name(sheet, span, mention):
            other_levels = 0.7 * mention.as_unit + 0.3 * mention.in_locality if level == "state" else 0
            if level == "state" and sheet.share(span.start, span.end, Tag.COUNTY) > 0.5 and mention.at("county"):
                other_levels = 0
            score = max(span.score, other_levels)
            name = bare(place.name) if mention.corrected or key(span.text) != key(place.name) else place.name
            candidates.append(
                (score + 0.1, (name, Span(tag, span.start, span.end, span.text, score, span.paper), mention))
            )
    for span in (span for paper in papers for span in paper.tagged(tag) if not _overlaps(span, taken)):
        name = bare(one_line(span.text))
        inside = [
            each for _, (_, each, _) in candidates[:50] if _overlaps(each, [span]) and len(each.text) >= len(name)
        ]
        is_country = any(place.level == "country" for place in gazetteer().named(key(name))) and tag == Tag.STATE
        if len(key(name)) > 2 and not inside and not is_country:
            candidates.append((0.75 * weight(span), (name, span, None)))
    chosen = choose([each for each in candidates if each[0] > 0.3], lambda one, other: key(one[0]) == key(other[0]))
    if not chosen:
        return None
    (name, span, listed), signals = chosen
    term = "stateProvince" if tag == Tag.STATE else "county"
    corrected = bool(listed and listed.corrected)
    finding = found(sheet, term, {term: name}, [span], listed=bool(listed), corrected=corrected, **signals)
    finding.origin = "corrected" if corrected else "read"
    return finding


def _overlaps(span: Span, others: Sequence[Span]) -> bool:
    return any(span.start < other.end and other.start < span.end for other in others)


def _is_part_of_name(sheet: TaggedSheet, span: Span, mention: Mention) -> bool:
    """As Colorado is of the Colorado River."""
    after, before = sheet.text[span.end : span.end + 2], sheet.text[max(0, span.start - 2) : span.start]
    return mention.in_locality > 0.5 and bool(re.match(r" [A-Z]", after) or re.match(r"\w ", before))
