"""`vasculum models`"""

from pathlib import Path
from typing import Annotated, Literal

import typer

from vasculum_cli.app import models


@models.command()
def fetch() -> None:
    """Download and prepare the configured encoder, so that later starts need no network."""
    from vasculum_embedder.models import fetch_default

    fetch_default()


@models.command("list")
def list_encoders() -> None:
    """The encoders that the embedder serves. The default is marked."""
    from vasculum_embedder.models import find_model, served_names
    from vasculum_embedder.settings import EmbedderSettings

    settings = EmbedderSettings()
    for name in served_names(settings):
        model = find_model(name, settings)
        seen = f"{model.preprocessing.view} {model.preprocessing.width}x{model.preprocessing.height}"
        print(f"{'*' if name == settings.encoder else ' '} {name:20} {seen:16} {model.dimension:5} {model.space}")


@models.command()
def export(
    repository: Annotated[Path, typer.Argument(help="The folder to write. Other models in it are kept.")],
    model: Annotated[
        list[str] | None, typer.Option(help="An encoder, in place of the configured one. Repeatable.")
    ] = None,
    target: Annotated[
        Literal["python", "onnxruntime", "gpu"], typer.Option(help="The first two are Triton's backends, on a CPU.")
    ] = "python",
) -> None:
    """Write a Triton model repository with the encoder and the label reader's models."""
    from vasculum.runners.choice import triton_name
    from vasculum.runners.triton_repository import write_onnx_model
    from vasculum_embedder.export import export_encoder
    from vasculum_embedder.models import find_model
    from vasculum_embedder.settings import EmbedderSettings
    from vasculum_reader.engines.donut.export import export_donut
    from vasculum_reader.engines.settings import EngineSettings
    from vasculum_reader.sheet.networks import network_files

    settings = EmbedderSettings()
    for name in model or [settings.encoder]:
        export_encoder(find_model(name, settings), repository, target, settings)
    for file in vars(network_files(settings.model_dir)).values():
        if file.suffix == ".onnx":
            write_onnx_model(repository, triton_name(file), file, target)
    if checkpoint := EngineSettings().donut_checkpoint:
        export_donut(checkpoint, repository, target == "gpu")
    for config in sorted(repository.glob("*/config.pbtxt")):
        print(config.parent.name)
