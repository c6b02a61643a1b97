from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Query, Response

from vasculum.api.curation import (
    Analysis,
    CollectionMap,
    DuplicateDismissal,
    Duplicates,
    Identification,
    IdentifyOptions,
    MislabelDismissal,
    MislabelOptions,
    Mislabels,
    PageOptions,
    Placement,
    Suggestions,
    UploadIdentifyOptions,
    WaitOptions,
)
from vasculum.api.quadrats import QuadratRequest, Survey
from vasculum.reading import ReadingOptions
from vasculum_gateway import specimens
from vasculum_gateway.access import SPECIMEN, Reader, TheGateway, Uploaded, Writer
from vasculum_gateway.curation import analyses, duplicates, identify, mislabels, quadrats, suggestions
from vasculum_gateway.curation import map as maps

router = APIRouter(tags=["curation"])
AnyAnalysis = TypeVar("AnyAnalysis", bound=Analysis)

_COLLECTION = "/v1/collections/{collection}"


def _may_be_pending(model: type[Analysis]) -> dict[int | str, Any]:
    return {202: {"model": model, "description": "No result yet; the same shape, empty, with `job`"}}


def _with_status(analysis: AnyAnalysis, response: Response) -> AnyAnalysis:
    if analysis.job and not analysis.computed_at:
        response.status_code = 202
        response.headers.update({"Location": f"/v1/jobs/{analysis.job}", "Retry-After": "2"})
    return analysis


@router.post("/v1/identify")
def identify_image(
    gateway: TheGateway, caller: Reader, upload: Uploaded, options: Annotated[UploadIdentifyOptions, Query()]
) -> Identification:
    """Ranked family, genus and species, judged by the determined sheets of the collections."""
    label = gateway.peers.read(upload.file, ReadingOptions()).record if options.read_label else {}
    return identify.identify(gateway, caller, upload.file, options, label)


@router.get(f"{SPECIMEN}/identify")
def identify_specimen(
    gateway: TheGateway, caller: Reader, collection: str, id: str, options: Annotated[IdentifyOptions, Query()]
) -> Identification:
    """What the other sheets make of this one's image, and whether its label disagrees."""
    with gateway.catalogue.reading() as session:
        row = specimens.get(session, collection, id)
    return identify.identify(gateway, caller, row, options, row.record)


@router.get(f"{SPECIMEN}/suggestions")
def suggest_values(gateway: TheGateway, caller: Reader, collection: str, id: str) -> Suggestions:
    """Values from transcribed duplicates and the collector's neighbouring numbers. None is applied."""
    with gateway.catalogue.reading() as session:
        row = specimens.get(session, collection, id)
    return suggestions.suggest(gateway, caller, row)


@router.get(f"{_COLLECTION}/mislabels", responses=_may_be_pending(Mislabels))
def list_mislabels(
    gateway: TheGateway, caller: Reader, collection: str, options: Annotated[MislabelOptions, Query()], reply: Response
) -> Mislabels:
    """Sheets whose image contradicts their name, likeliest first."""
    return _with_status(mislabels.list_mislabels(gateway, caller, collection, options), reply)


@router.put(f"{_COLLECTION}/mislabels/dismissed", status_code=204)
def dismiss_mislabel(gateway: TheGateway, caller: Writer, collection: str, body: MislabelDismissal) -> None:
    with gateway.catalogue.reading() as session:
        key = mislabels.dismissal_key(specimens.get(session, collection, body.id).id, body.label)
    analyses.dismiss(gateway, caller, collection, mislabels.MISLABELS.kind, key, body.dismissed)


@router.get(f"{_COLLECTION}/duplicates", responses=_may_be_pending(Duplicates))
def list_duplicates(
    gateway: TheGateway, caller: Reader, collection: str, options: Annotated[PageOptions, Query()], reply: Response
) -> Duplicates:
    """Copies of one image and sheets of one gathering; those with conflicting names first."""
    return _with_status(duplicates.list_duplicates(gateway, caller, collection, options), reply)


@router.put(f"{_COLLECTION}/duplicates/dismissed", status_code=204)
def dismiss_duplicate(gateway: TheGateway, caller: Writer, collection: str, body: DuplicateDismissal) -> None:
    analyses.dismiss(gateway, caller, collection, duplicates.DUPLICATES.kind, body.key, body.dismissed)


@router.get(f"{_COLLECTION}/map", responses=_may_be_pending(CollectionMap))
def get_map(
    gateway: TheGateway, _: Reader, collection: str, options: Annotated[WaitOptions, Query()], reply: Response
) -> CollectionMap:
    """Every specimen with an image, in two dimensions."""
    return _with_status(maps.map_of(gateway, collection, options.wait), reply)


@router.post(f"{_COLLECTION}/map/place")
def place_on_map(
    gateway: TheGateway, caller: Reader, collection: str, upload: Uploaded, region: str | None = None
) -> Placement:
    """Where an image would lie. It is not stored."""
    return maps.place(gateway, caller, collection, upload.file, region)


@router.post("/v1/quadrats", responses=_may_be_pending(Survey))
def survey_plot(
    gateway: TheGateway, caller: Reader, upload: Uploaded, options: Annotated[QuadratRequest, Query()], reply: Response
) -> Survey:
    """The species in a plot photo, and where each was seen."""
    return _with_status(quadrats.survey_plot(gateway, caller, upload.file, options), reply)
