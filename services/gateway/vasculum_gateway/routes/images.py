from collections.abc import Iterator
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Response
from fastapi.responses import FileResponse

from vasculum.errors import Forbidden, NotFound
from vasculum.images import SourceImage
from vasculum_gateway import specimens
from vasculum_gateway.access import SPECIMEN, Reader, TheGateway, replies_with
from vasculum_gateway.catalogue.tables import ImageRow
from vasculum_gateway.tiles import Tiles
from vasculum_gateway.views import is_withheld

router = APIRouter(tags=["specimens"])
_tiles = Tiles()


def _shown_image(
    gateway: TheGateway, caller: Reader, collection: str, id: str, position: Annotated[int, Query(ge=0)] = 0
) -> ImageRow:
    with gateway.catalogue.reading() as session:
        row = specimens.get(session, collection, id)
    if is_withheld(row, caller):
        raise Forbidden("The labels in this image show a protected locality.")
    if position >= len(row.images):
        raise NotFound(f"The specimen {id!r} has {len(row.images)} images.")
    return row.images[position].image


ShownImage = Annotated[ImageRow, Depends(_shown_image)]


def _original(gateway: TheGateway, image: ShownImage) -> Iterator[SourceImage]:
    with gateway.images.original(image) as file:
        yield SourceImage(file, image.media_type, image.width, image.height)


@router.get(f"{SPECIMEN}/image", response_class=Response, responses=replies_with("image/*"))
def get_image(
    gateway: TheGateway,
    original: Annotated[SourceImage, Depends(_original)],
    size: Annotated[int | None, Query(ge=16, le=16_000, description="A JPEG this long, instead")] = None,
) -> Response:
    """The original, byte for byte."""
    if size:
        return Response(gateway.decoders.submit(original.jpeg, size).result(), media_type="image/jpeg")
    return FileResponse(str(original.source), media_type=original.media_type)


@router.get(f"{SPECIMEN}/thumbnail", response_class=Response, responses=replies_with("image/jpeg"))
def get_thumbnail(gateway: TheGateway, image: ShownImage) -> Response:
    """A JPEG of at most 512 pixels."""
    return Response(gateway.images.thumbnail(image.sha256), media_type="image/jpeg")


@router.get(f"{SPECIMEN}/tiles", response_class=Response, responses=replies_with("image/jpeg"))
def get_tile(gateway: TheGateway, image: ShownImage, level: int, x: int = 0, y: int = 0) -> Response:
    """A JPEG in the Deep Zoom layout: 510 pixels a side, overlapping by 1. Level 0 is one pixel, and each doubles."""
    return Response(_tiles.get(gateway, image, level, x, y), media_type="image/jpeg")
