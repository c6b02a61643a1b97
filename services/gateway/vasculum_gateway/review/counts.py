"""How large a collection is, how far its review has come, and who has done it."""

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from vasculum.api.review import Count, Overview, Reviewer
from vasculum_gateway.catalogue.tables import ChangeRow, SpecimenRow
from vasculum_gateway.corrections import FLAGS
from vasculum_gateway.review.batches import writers
from vasculum_gateway.review.history import STANDS
from vasculum_gateway.review.selection import STATES


def overview(session: Session, collection: str) -> Overview:
    here = SpecimenRow.collection == collection
    counts = {
        "specimens": func.count(),
        "with_image": func.count().filter(SpecimenRow.images.any()),
        "protected": func.count().filter(SpecimenRow.protected),
        "families": func.count(SpecimenRow.family.distinct()),
        "genera": func.count(SpecimenRow.genus.distinct()),
        "species": func.count(SpecimenRow.species.distinct()),
        **{state: func.count().filter(condition) for state, condition in STATES.items()},
    }
    counted = dict(zip(counts, session.execute(select(*counts.values()).where(here)).one(), strict=True))
    genera = select(SpecimenRow.genus, func.count()).where(here, SpecimenRow.genus.is_not(None)).group_by("genus")
    largest = session.execute(genera.order_by(func.count().desc(), "genus").limit(8))
    return Overview(**counted, largest_genera=[Count(name=genus or "", specimens=size) for genus, size in largest])


def reviewers(session: Session, collection: str) -> list[Reviewer]:
    """All who may write, and all whose work still stands."""
    here = SpecimenRow.collection == collection
    people = {holder: Reviewer(holder=holder) for holder in writers(session, collection)}
    changes = (
        select(ChangeRow.holder, func.count().filter(ChangeRow.term.not_in(FLAGS)), func.max(ChangeRow.at))
        .join_from(ChangeRow, SpecimenRow)
        .where(here, STANDS)
    )
    for holder, changed, last in session.execute(changes.group_by(ChangeRow.holder)):
        people[holder] = Reviewer(holder=holder, changes=changed, last_change=last)
    reviews = select(SpecimenRow.reviewed_by, func.count()).where(here).group_by(SpecimenRow.reviewed_by)
    for reviewer, reviewed in session.execute(reviews):
        if reviewer:
            people.setdefault(reviewer, Reviewer(holder=reviewer)).reviewed = reviewed
    return [people[holder] for holder in sorted(people)]
