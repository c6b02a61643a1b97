"""Measures how often a batch's sure values are wrong, on a random sample, before the rest are accepted unseen."""

import math
from collections import Counter
from collections.abc import Collection

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from vasculum.api.review import ErrorRate, Sample
from vasculum.api.specimens import Specimen
from vasculum.darwin_core import TERMS, Record
from vasculum.errors import Conflict
from vasculum.reading import NEVER_PROOFREAD, SURE
from vasculum_gateway import corrections
from vasculum_gateway.catalogue.review import BatchRow, MemberRow
from vasculum_gateway.catalogue.tables import SpecimenRow
from vasculum_gateway.keys import Caller
from vasculum_gateway.review import batches
from vasculum_gateway.review.selection import WAITING
from vasculum_gateway.views import shown_specimen

_Z = 1.96  # 95% of a normal distribution


def draw(session: Session, batch: BatchRow, size: int, caller: Caller) -> None:
    """A sample only ever grows, so that an unwelcome result cannot be drawn away."""
    lacking = max(0, size - batches.describe(session, batch).sampled)
    undrawn = (
        select(MemberRow.specimen_pk)
        .join(SpecimenRow)
        .where(MemberRow.batch_pk == batch.pk, MemberRow.sampled.is_(None), WAITING)
    )
    for pk in session.scalars(undrawn.order_by(func.random()).limit(lacking)).all():
        session.get_one(MemberRow, pk).sampled = _sure_values(shown_specimen(session.get_one(SpecimenRow, pk), caller))


def measure(session: Session, batch: BatchRow) -> Sample:
    drawn = session.execute(
        select(MemberRow.sampled, SpecimenRow.record, SpecimenRow.reviewed_by)
        .join_from(MemberRow, SpecimenRow)
        .where(MemberRow.batch_pk == batch.pk, MemberRow.sampled.is_not(None))
    ).all()
    reviewed = [(sure or {}, record) for sure, record, reviewer in drawn if reviewer]
    checked = Counter(term for sure, _ in reviewed for term in sure)
    wrong = Counter(term for sure, record in reviewed for term in sure if record.get(term) != sure[term])
    rates = [error_rate(term, checked[term], wrong[term]) for term in TERMS if term in checked]
    return Sample(size=len(drawn), waiting=len(drawn) - len(reviewed), terms=rates)


def error_rate(term: str, checked: int, wrong: int) -> ErrorRate:
    spread = _Z * math.sqrt(wrong * (checked - wrong) / checked + _Z**2 / 4)
    upper_bound = min(1, (wrong + _Z**2 / 2 + spread) / (checked + _Z**2))
    return ErrorRate(term=term, checked=checked, wrong=wrong, rate=wrong / checked, upper_bound=upper_bound)


def check_measured(sample: Sample, terms: Collection[str]) -> None:
    if not sample.size:
        raise Conflict("Draw a sample of this batch and review it first.")
    if sample.waiting:
        raise Conflict(f"{sample.waiting} of the sample's {sample.size} sheets still wait for review.")
    if unmeasured := set(terms) - {rate.term for rate in sample.terms}:
        raise Conflict(f"The sample had no sure value of {min(unmeasured)[:60]}, so its error rate is not known.")


def accept(session: Session, row: SpecimenRow, terms: Collection[str], caller: Caller) -> bool:
    """Accepts the sheet's sure values of these terms. Says whether that left nothing for a person to look at."""
    specimen, member = shown_specimen(row, caller), session.get_one(MemberRow, row.pk)
    earlier = member.accepted or {}
    member.accepted = accepted = {
        term: value for term, value in _sure_values(specimen).items() if term in terms or earlier.get(term) == value
    }
    read = {term for term, layer in specimen.sources.items() if layer == "read"}
    if row.doubt or read - {*accepted, NEVER_PROOFREAD}:
        return False
    corrections.accept_unseen(session, row, caller.holder)
    return True


def _sure_values(specimen: Specimen) -> Record:
    return {term: specimen.record[term] for term, confidence in specimen.confidence.items() if confidence >= SURE}
