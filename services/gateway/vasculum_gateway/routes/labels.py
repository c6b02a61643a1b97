from fastapi import APIRouter

from vasculum.api.search import Embedding, Mask
from vasculum.reading import LabelText, Reading, ReadingOptions
from vasculum_gateway import collections
from vasculum_gateway.access import Reader, TheGateway, Uploaded

router = APIRouter(tags=["one image or text"])


@router.post("/v1/labels/read")
def read_label(gateway: TheGateway, caller: Reader, upload: Uploaded, collection: str | None = None) -> Reading:
    """Read a sheet or label, with a collection's settings if one is named. Nothing is stored."""
    options = ReadingOptions()
    if collection:
        caller.require("read", collection)
        with gateway.catalogue.reading() as session:
            options = collections.settings_of(collections.get(session, collection)).reading
    return gateway.peers.read(upload.file, options).model_copy(update={"source": upload.filename})


@router.post("/v1/labels/parse")
def parse_label(gateway: TheGateway, label: LabelText) -> Reading:
    """Read a label's text. Nothing is stored."""
    return gateway.peers.parse(label)


@router.post("/v1/embeddings")
def embed_image(gateway: TheGateway, upload: Uploaded, model: str | None = None) -> Embedding:
    """An image's vector, of unit length. Nothing is stored."""
    vectors = gateway.peers.embed(upload.file, model)
    return Embedding(source=upload.filename, space=vectors.space, embedding=vectors.rows[0].tolist())


@router.post("/v1/masks")
def mask_plant(gateway: TheGateway, upload: Uploaded) -> Mask:
    """Where the plant is in an image. Nothing is stored."""
    return Mask.model_validate_json(gateway.peers.embedder.send_image("/v1/mask", upload.file).content)
