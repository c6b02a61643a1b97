"""`vasculum train simclr`, `triplet`, `autoencoder` and `classifier`"""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from vasculum_cli.app import train
from vasculum_cli.sheets import Collection, Source, find_sheets, for_each_sheet


@train.command("simclr", help="Teach an encoder from unlabelled sheets: two crops of one sheet belong together.")
@train.command("triplet", help="Teach an encoder to keep sheets of one genus together.")
@train.command("autoencoder", help="Teach an encoder to keep what is needed to redraw the sheet.")
@train.command("classifier", help="Fine-tune an encoder, end to end, to name the species.")
def train_encoder(
    context: typer.Context,
    out: Annotated[Path, Option(file_okay=False, help="The model folder to write, or a run's own to resume.")],
    source: Source = None,
    collection: Collection = None,
    start: Annotated[str | None, Option("--from", help="resnet-18, resnet-50 or a model folder.")] = None,
    label: Annotated[str | None, Option(help="The column that gives the classes (triplet, classifier).")] = None,
    epochs: int | None = None,
    batch_size: Annotated[int | None, Option(help="For each process.")] = None,
    learning_rate: float | None = None,
    validation: Annotated[float | None, Option(help="Share of the sheets held out to pick the best epoch.")] = None,
    patience: Annotated[int | None, Option(help="Stop after this many epochs without a better score.")] = None,
    seed: int = 0,
    view: Annotated[str | None, Option(help="sheet, box or blanked.")] = None,
    width: int | None = None,
    height: int | None = None,
    filter: Annotated[str | None, Option(help="lanczos, bicubic, bilinear, hamming, box or nearest.")] = None,
    jpeg_quality: Annotated[int | None, Option(help="Pass the resized image through JPEG at this quality.")] = None,
    jpeg_subsampling: Annotated[str | None, Option(help="4:4:4, 4:2:2, 4:2:0 or 4:1:1.")] = None,
    crop_share: Annotated[float | None, Option(help="Share of the sheet in a crop (simclr).")] = None,
    crop_size: Annotated[int | None, Option(help="Side of a crop in pixels (simclr).")] = None,
    temperature: Annotated[float | None, Option(help="Of the NT-Xent loss (simclr).")] = None,
) -> None:
    from vasculum_cli.batch import stderr
    from vasculum_embedder.loading import Loader
    from vasculum_embedder.settings import EmbedderSettings
    from vasculum_embedder.training.pictures import PictureStore
    from vasculum_embedder.training.recipes import choose_recipe

    settings = EmbedderSettings()
    options: dict[str, Any] = {name: value for name, value in context.params.items() if value is not None}
    recipe, model = choose_recipe(context.command.name or "", options, settings)
    found = find_sheets(source, collection)

    from vasculum_embedder.training import run  # torch takes seconds, which a mistake above need not wait for

    run.check_can_train(model, out)
    sheets = [sheet for sheet in found if not recipe.label or sheet.fact(recipe.label)]
    if len(sheets) < len(found):
        stderr.print(f"Left out {len(found) - len(sheets)} of {len(found)} sheets that have no {recipe.label}.")
    locator = None if recipe.preprocessing.view == "sheet" else Loader(settings).locator
    store = PictureStore(out / run.RUN_FOLDER / "pictures", recipe.preprocessing, locator, settings.max_pixels)
    pictures = for_each_sheet(store.add, sheets, settings.workers, "Preparing")
    run.train_encoder(recipe, model, pictures, out, settings.workers)
    stderr.print(f"The encoder is in {out}, and its loss plot in {out / run.RUN_FOLDER / 'loss.png'}.")
