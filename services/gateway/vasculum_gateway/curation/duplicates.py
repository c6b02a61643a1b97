"""The same image stored twice, and sheets of one gathering, within and across collections."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from vasculum.api.curation import DuplicateGroup, Duplicates, PageOptions
from vasculum.api.search import Sheet
from vasculum.wire.analysis import CollectionRequest, Lookalikes
from vasculum.wire.index import SpecimenRef
from vasculum_gateway import scope
from vasculum_gateway.catalogue.tables import SpecimenImageRow, SpecimenRow
from vasculum_gateway.curation.analyses import Question, Task, ask_search, dismissed_keys
from vasculum_gateway.curation.gatherings import conflicting_names, group_gatherings
from vasculum_gateway.curation.pictures import Pictures
from vasculum_gateway.gateway import Gateway
from vasculum_gateway.indexing import among
from vasculum_gateway.keys import Caller

Key = tuple[str, str]
_IMAGES = select(SpecimenRow.collection, SpecimenRow.id, SpecimenImageRow.sha256).join(SpecimenImageRow)


def _compute(gateway: Gateway, task: Task) -> Duplicates:
    """Over every collection. What a key may not see is taken out when the groups are shown."""
    request = CollectionRequest(space=task.space, collection=task.collection)
    lookalikes = Lookalikes.model_validate_json(ask_search(gateway, "/v1/lookalikes", request))
    with gateway.catalogue.reading() as session:
        groups = [*_copies(gateway, session, lookalikes, task.collection), *_gatherings(session, task.collection)]
        for start in range(0, len(groups), 200):
            rows = scope.rows_of(session, (sheet for group in groups[start : start + 200] for sheet in group.specimens))
            for group in groups[start : start + 200]:
                members = (rows.get((sheet.collection, sheet.id)) for sheet in group.specimens)
                group.conflicts = conflicting_names(row.record for row in members if row)
    return Duplicates(duplicates=sorted(groups, key=lambda group: (not group.conflicts, group.specimens[0].id)))


DUPLICATES = Question("duplicates", _compute, across_collections=True)


def list_duplicates(gateway: Gateway, caller: Caller, collection: str, options: PageOptions) -> Duplicates:
    """A duplicate would give away a protected specimen's locality, so a read-only key is shown no link to one."""
    answer = DUPLICATES.answer(gateway, collection, options.wait)
    found = Duplicates.model_validate_json(answer.content).duplicates if answer.content else []
    with gateway.catalogue.reading() as session:
        dismissed = dismissed_keys(session, collection, DUPLICATES.kind)
        protected = select(SpecimenRow.collection, SpecimenRow.id).where(SpecimenRow.protected)
        hidden = set() if caller.sees_protected else set(session.execute(protected).tuples())
        for group in found:
            group.dismissed = group.key in dismissed
            group.specimens = [
                sheet
                for sheet in group.specimens
                if caller.may_see(sheet.collection) and (sheet.collection, sheet.id) not in hidden
            ]
        found = [group for group in found if group.dismissed == options.dismissed and _concerns(group, collection)]
        page = found[options.offset : options.offset + options.limit]
        rows = scope.rows_of(session, (sheet for group in page for sheet in group.specimens))
    for group in page:
        group.specimens = scope.with_records(group.specimens, rows, caller)
        group.conflicts = conflicting_names(sheet.record for sheet in group.specimens)
    page = [group for group in page if _concerns(group, collection)]
    return Duplicates(computed_at=answer.computed_at, job=answer.job, total=len(found), duplicates=page)


def _concerns(group: DuplicateGroup, collection: str) -> bool:
    return len(group.specimens) > 1 and any(sheet.collection == collection for sheet in group.specimens)


def _gatherings(session: Session, collection: str) -> Iterator[DuplicateGroup]:
    everything = select(SpecimenRow.collection, SpecimenRow.id, SpecimenRow.record).execution_options(yield_per=2000)
    sheets = (((name, specimen), record) for name, specimen, record in session.execute(everything))
    for gathering, members in group_gatherings(sheets):
        if any(name == collection for name, _ in members):
            # The key tells nothing that every member does not, and survives a member's arrival.
            year = gathering.span[0].year if gathering.span else None
            key = _digest([gathering.collector.surname, *gathering.number, year])
            yield DuplicateGroup(key=key, kind="gathering", specimens=_sheets(members))


def _copies(gateway: Gateway, session: Session, lookalikes: Lookalikes, collection: str) -> Iterator[DuplicateGroup]:
    shared = select(SpecimenImageRow.sha256).group_by(SpecimenImageRow.sha256).having(func.count() > 1)
    holders: dict[str, set[Key]] = defaultdict(set)
    for name, specimen, sha256 in session.execute(_IMAGES.where(SpecimenImageRow.sha256.in_(shared))):
        holders[sha256].add((name, specimen))
    images = _first_images(session, list({ref for pair in lookalikes.pairs for ref in pair}))
    pictures = Pictures(gateway.images.thumbnail)
    same: dict[str, set[str]] = {sha256: {sha256} for sha256 in holders}
    for refs in lookalikes.pairs:
        one, other = (images.get((ref.collection, ref.id)) for ref in refs)
        if one and other and other not in same.get(one, {one}) and pictures.same(one, other):
            for ref, sha256 in zip(refs, (one, other), strict=True):
                holders[sha256].add((ref.collection, ref.id))
            smaller, larger = sorted((same.setdefault(each, {each}) for each in (one, other)), key=len)
            larger |= smaller
            same |= dict.fromkeys(smaller, larger)
    for files in {id(files): files for files in same.values()}.values():
        members = {member for sha256 in files for member in holders[sha256]}
        if any(name == collection for name, _ in members):
            yield DuplicateGroup(key=_digest(min(files)), kind="image", specimens=_sheets(members))


def _first_images(session: Session, refs: list[SpecimenRef]) -> dict[Key, str]:
    first = _IMAGES.where(SpecimenImageRow.position == 0)
    pages = (session.execute(first.where(among(refs[start : start + 500]))) for start in range(0, len(refs), 500))
    return {(name, specimen): sha256 for page in pages for name, specimen, sha256 in page}


def _sheets(members: Iterable[Key]) -> list[Sheet]:
    return [Sheet(collection=name, id=specimen) for name, specimen in sorted(members)]


def _digest(identity: object) -> str:
    return hashlib.sha256(repr(identity).encode()).hexdigest()[:24]
