"""`vasculum embed`"""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer

from vasculum_cli.app import app


@app.command()
def embed(
    paths: Annotated[list[Path], typer.Argument(help="Images, or folders of images.")],
    model: Annotated[str | None, typer.Option(help="A built-in encoder, a model folder or a hub repository.")] = None,
    format: Annotated[Literal["jsonl"], typer.Option(help="One JSON object a line.")] = "jsonl",
) -> None:
    """Turn images into vectors."""
    from vasculum.images import open_image
    from vasculum_cli.batch import Batch, find_files
    from vasculum_embedder.loading import load_encoder
    from vasculum_embedder.settings import EmbedderSettings

    settings = EmbedderSettings()
    batch = Batch(find_files(paths), settings.images_in_flight)
    encoder = load_encoder(model, settings)
    for file, vector in batch.run(lambda file: encoder.embed(open_image(file, settings.max_pixels)), "Embedding"):
        values = [round(value, 7) for value in vector.tolist()]
        print(json.dumps({"source": str(file), "space": encoder.model.space, "embedding": values}))
    batch.finish()
