"""Likely mislabels, as the search service ranks them and curators have left them."""

import json

from sqlalchemy import select
from sqlalchemy.orm import Session

from vasculum.api.curation import Mislabel, MislabelOptions, Mislabels
from vasculum.errors import BadInput
from vasculum.taxa import Rank, name_at, rank_of, taxon_of
from vasculum.wire.analysis import MislabelRequest
from vasculum_gateway import scope
from vasculum_gateway.catalogue.tables import SpecimenRow
from vasculum_gateway.curation.analyses import Answer, Question, Task, ask_search, dismissed_keys
from vasculum_gateway.gateway import Gateway
from vasculum_gateway.keys import Caller


def _compute(gateway: Gateway, task: Task) -> Mislabels:
    request = MislabelRequest(space=task.space, collection=task.collection, **task.arguments)
    return Mislabels.model_validate_json(ask_search(gateway, "/v1/mislabels", request))


MISLABELS = Question("mislabels", _compute)


def dismissal_key(specimen_id: str, label: str) -> str:
    return json.dumps([specimen_id, label])


def list_mislabels(gateway: Gateway, caller: Caller, collection: str, options: MislabelOptions) -> Mislabels:
    rank, between = _asked(options)
    answer = MISLABELS.answer(gateway, collection, options.wait, rank=rank, between=between)
    report = Mislabels.model_validate_json(answer.content) if answer.content else Mislabels(rank=rank)
    with gateway.catalogue.reading() as session:
        dismissed = dismissed_keys(session, collection, MISLABELS.kind)
        found = _still_so_named(session, collection, report, answer)
        for each in found:
            each.dismissed = dismissal_key(each.id, each.label) in dismissed
        found = [each for each in found if each.dismissed == options.dismissed]
        page = found[options.offset : options.offset + options.limit]
        rows = scope.rows_of(session, [*page, *(hit for each in page for hit in each.evidence)])
    for each in page:
        each.evidence = scope.with_records(each.evidence, rows, caller)
    report.computed_at, report.job = answer.computed_at, answer.job
    report.total, report.mislabels = len(found), scope.with_records(page, rows, caller)
    return report


def _asked(options: MislabelOptions) -> tuple[Rank, list[str]]:
    typed = [name.strip() for names in options.between for name in names.split(",") if name.strip()]
    rank = options.rank or (rank_of(typed[0]) if typed else "species")
    if wrong := [name for name in typed if rank_of(name) != rank or not name_at(rank, name)]:
        raise BadInput(f"{wrong[0]!r} is not the name of a {rank}.")
    names = sorted({name_at(rank, name) for name in typed})
    if len(names) == 1:
        raise BadInput("Name at least two taxa to look for mislabels between.")
    return rank, names


def _still_so_named(session: Session, collection: str, report: Mislabels, answer: Answer) -> list[Mislabel]:
    """An older answer must not ask again for a correction that has been made."""
    if not answer.job or not answer.computed_at:
        return report.mislabels
    since = select(SpecimenRow.id, SpecimenRow.record).filter_by(collection=collection)
    changed = session.execute(
        since.where(SpecimenRow.updated_at >= answer.computed_at).execution_options(yield_per=1000)
    )
    names = {specimen: taxon_of(record).at(report.rank) for specimen, record in changed}
    return [each for each in report.mislabels if names.get(each.id, each.label) == each.label]
