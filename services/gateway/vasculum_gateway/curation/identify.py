"""Names the plant on a stored specimen or an uploaded image."""

from dataclasses import replace
from pathlib import Path

from vasculum.api.curation import Identification, IdentifyOptions
from vasculum.darwin_core import Record
from vasculum.wire.analysis import IdentifyRequest
from vasculum_gateway import scope
from vasculum_gateway.catalogue.tables import SpecimenRow
from vasculum_gateway.curation.analyses import revision_of
from vasculum_gateway.gateway import Gateway
from vasculum_gateway.keys import Caller
from vasculum_gateway.similar import check_subject


def identify(
    gateway: Gateway, caller: Caller, subject: SpecimenRow | Path, options: IdentifyOptions, label: Record
) -> Identification:
    stored = scope.reference_to(subject)
    if not (searched := scope.resolve(gateway, caller, options, stored.collection if stored else None)):
        check_subject(gateway, subject)
        return Identification(unknown=True, reason="There are no sheets to compare with.")
    vector = scope.vector_of(gateway, caller, subject, searched.index, options.region)
    with gateway.catalogue.reading() as session:
        revision = revision_of(session, searched.collections)
    gateway.indexer.catch_up()  # the classifier is kept under this revision, so it must have seen all of it
    request = IdentifyRequest(
        collections=searched.collections, method=options.method, revision=revision, exclude=stored, record=label
    )
    reply = gateway.peers.search.send_vectors(
        "POST", "/v1/identify", replace(vector, context=request.model_dump_json())
    )
    found = Identification.model_validate_json(reply.content)
    candidates = [*found.family, *found.genus, *found.species]
    with gateway.catalogue.reading() as session:
        if searched.was_replaced(session):
            return identify(gateway, caller, subject, options, label)
        rows = scope.rows_of(session, (hit for candidate in candidates for hit in candidate.support))
    for candidate in candidates:
        candidate.support = scope.with_records(candidate.support, rows, caller)
    found.not_searched = searched.left_out
    return found
