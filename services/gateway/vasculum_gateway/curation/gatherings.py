"""Sheets of one gathering: the same collector, number and date."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date
from typing import NamedTuple, TypeVar

from vasculum import facts
from vasculum.collectors import Collector, Number, collecting_number, first_collector
from vasculum.darwin_core import Record
from vasculum.taxa import RANKS, taxon_of

Member = TypeVar("Member")


class Gathering(NamedTuple):
    collector: Collector
    number: Number
    span: tuple[date, date] | None

    def days_from(self, other: "Gathering") -> int:
        """0 where the dates overlap or one is unknown."""
        if not self.span or not other.span:
            return 0
        return max(0, (self.span[0] - other.span[1]).days, (other.span[0] - self.span[1]).days)

    def may_be(self, other: "Gathering") -> bool:
        return self.number == other.number and self.collector.may_be(other.collector) and not self.days_from(other)


def gathering_of(record: Record) -> Gathering | None:
    collector = first_collector(str(record.get("recordedBy", "")))
    number = collecting_number(str(record.get("recordNumber", "")), collector) if collector else None
    return Gathering(collector, number, facts.collected(record)) if collector and number else None


def group_gatherings(sheets: Iterable[tuple[Member, Record]]) -> Iterator[tuple[Gathering, list[Member]]]:
    """Groups of two or more. A vaguer sheet that fits two gatherings joins neither."""
    alike: dict[tuple[str, Number], list[tuple[Gathering, Member]]] = defaultdict(list)
    for member, record in sheets:
        if (gathering := gathering_of(record)) and gathering.span:
            alike[gathering.collector.surname, gathering.number].append((gathering, member))
    for candidates in (each for each in alike.values() if len(each) > 1):
        groups: dict[Gathering, list[Member]] = {}
        for gathering, member in sorted(candidates, key=lambda each: _vagueness(each[0])):
            fitting = [gathering] if gathering in groups else [known for known in groups if known.may_be(gathering)]
            groups.setdefault(fitting[0] if len(fitting) == 1 else gathering, []).append(member)
        yield from ((gathering, members) for gathering, members in groups.items() if len(members) > 1)


def _vagueness(gathering: Gathering) -> tuple[int, int, Gathering]:
    days = (gathering.span[1] - gathering.span[0]).days if gathering.span else 0
    return days, -len(gathering.collector.initials), gathering


def conflicting_names(records: Iterable[Record]) -> list[str]:
    """A sheet named only to genus does not contradict one named to a species of it."""
    taxa = [taxon_of(record) for record in records]
    deepest = {taxon.species or taxon.genus or taxon.family for taxon in taxa} - {""}
    # A genus settles the family, which catalogues delimit and spell differently.
    ranks = RANKS[1:] if all(taxon.genus or not taxon.family for taxon in taxa) else RANKS
    return sorted(deepest) if any(len({taxon.at(rank) for taxon in taxa} - {""}) > 1 for rank in ranks) else []
