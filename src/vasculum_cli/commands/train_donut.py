"""`vasculum train donut`"""

import os
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from vasculum.errors import BadInput
from vasculum_cli.app import train
from vasculum_cli.sheets import Collection
from vasculum_cli.transcribed import Images, Truth, find_transcribed


@train.command()
def donut(
    output: Annotated[Path, Option("--out", "-o", file_okay=False, help="A new folder, or a run's own to resume.")],
    truth: Truth = None,
    collection: Collection = None,
    images: Images = None,
    base: Annotated[str, Option("--from", help="A Hub name, a folder, or 'scratch'.")] = "naver-clova-ix/donut-base",
    geometry: Annotated[Literal["tiny", "base"], Option(help="Of a model made from scratch.")] = "base",
    size: Annotated[str, Option(help="Input width x height, such as 600x800 or 960x1280.")] = "1200x1600",
    views: Annotated[Literal["both", "sheets", "labels"], Option(help="What the model learns to read.")] = "both",
    screen: Annotated[bool, Option(help="Leave out values that are not on the sheet.")] = True,
    rendered: Annotated[int | None, Option(min=0, help="Made-up labels to mix in. Default: a fifth of all.")] = None,
    fonts: Annotated[Path | None, Option(file_okay=False, help="Fonts to draw with. Default: the system's.")] = None,
    epochs: Annotated[int, Option(min=1)] = 20,
    batch_size: Annotated[int, Option(min=1, help="For each GPU.")] = 4,
    learning_rate: Annotated[float | None, Option(min=1e-9, help="Default: 2.5e-5, or more from scratch.")] = None,
    patience: Annotated[int, Option(min=1, help="Stop after so many validations with no better score.")] = 7,
    validation: Annotated[int, Option(min=1, help="Hold out a tenth of the sheets, but no more than this.")] = 500,
    seed: Annotated[int, Option(min=0)] = 0,
) -> None:
    """Fine-tune Donut on transcribed sheets. Serve the result with VASCULUM_DONUT_CHECKPOINT."""
    from vasculum_cli.batch import stderr
    from vasculum_reader.engines.donut.training.recipe import Recipe

    width, height = _width_and_height(size)
    recipe = Recipe(
        base=base,
        geometry=geometry,
        width=width,
        height=height,
        views=views,
        screen=screen,
        rendered=rendered,
        fonts=fonts,
        epochs=epochs,
        batch_size=batch_size,
        learning_rate=learning_rate,
        patience=patience,
        validation=validation,
        seed=seed,
    )
    sheets = find_transcribed(truth, images, collection) if truth or collection or not rendered else []

    from vasculum_reader.engines.donut.training.run import train_donut

    stderr.quiet = os.environ.get("RANK", "0") != "0"  # under torchrun, one process speaks
    if (best := train_donut(sheets, recipe, output, stderr.print).best) and not stderr.quiet:
        print(f"Best TED accuracy in validation: {best[1]:.3f}. Serve it with VASCULUM_DONUT_CHECKPOINT={output}")


def _width_and_height(size: str) -> tuple[int, int]:
    sides = [side.strip() for side in size.lower().replace("×", "x").split("x")]
    if len(sides) != 2 or not all(side.isdecimal() and 32 <= int(side) <= 4096 for side in sides):
        raise BadInput("--size is a width and a height from 32 to 4096, such as 960x1280.")
    return int(sides[0]), int(sides[1])
