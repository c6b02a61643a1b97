"""Each method's defaults: SimCLR and the classifier after Kadic (2024), the other two after Walker et al. (2022)."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal, TypeAlias

from pydantic import BaseModel, Field, NonNegativeInt, PositiveFloat, PositiveInt, ValidationError

from vasculum.errors import BadInput, faults
from vasculum_embedder.description import Preprocessing, Side
from vasculum_embedder.models import Model, find_model
from vasculum_embedder.settings import EmbedderSettings

Method: TypeAlias = Literal["simclr", "triplet", "autoencoder", "classifier"]
BatchSize: TypeAlias = Annotated[int, Field(ge=2)]


class Recipe(BaseModel, frozen=True, extra="forbid"):
    method: Method
    start: str
    preprocessing: Preprocessing
    epochs: PositiveInt
    batch_size: BatchSize | None = None  # if none, one of the next two
    gpu_batch_size: BatchSize
    cpu_batch_size: BatchSize  # within about 6 GB
    learning_rate: PositiveFloat
    weight_decay: float
    label: str | None = None
    validation: Annotated[float, Field(ge=0, le=0.5)] | None = None
    patience: PositiveInt | None = None
    seed: NonNegativeInt = 0
    crop_share: Annotated[float, Field(gt=0, le=1)] = 0.2
    crop_size: Side = 224
    temperature: PositiveFloat = 0.07


# At this size a 20% crop has about 224 pixels a side, so a leaf is as large in training as in serving.
_SHEET = Preprocessing(width=448, height=672)
_TRIPLET = Recipe(
    method="triplet",
    start="resnet-18",
    preprocessing=Preprocessing(width=256, height=256),
    epochs=25,
    gpu_batch_size=128,
    cpu_batch_size=32,
    learning_rate=1e-4,
    weight_decay=1e-4,
    label="genus",
)
RECIPES: dict[str, Recipe] = {
    "simclr": Recipe(
        method="simclr",
        start="resnet-50",
        preprocessing=_SHEET,
        epochs=100,
        gpu_batch_size=192,
        cpu_batch_size=32,
        learning_rate=5e-4,
        weight_decay=1e-4,
    ),
    "triplet": _TRIPLET,
    "autoencoder": _TRIPLET.model_copy(update={"method": "autoencoder", "label": None, "learning_rate": 1e-3}),
    "classifier": Recipe(
        method="classifier",
        start="resnet-50",
        preprocessing=_SHEET,
        epochs=100,
        gpu_batch_size=32,
        cpu_batch_size=8,
        learning_rate=1e-3,
        weight_decay=2e-4,
        label="species",
    ),
}


def choose_recipe(method: str, options: Mapping[str, object], settings: EmbedderSettings) -> tuple[Recipe, Model]:
    """The method's defaults with the user's options, and the model to start from.

    A model folder passes on its preprocessing, as does a built-in encoder that looks at the plant alone.
    """
    defaults = RECIPES[method]
    start = find_model(str(options.get("start", defaults.start)), settings)
    if "label" in options and not defaults.label:
        raise BadInput(f"{method} uses no labels.")
    inherits = isinstance(start.weights, Path) or start.preprocessing.view != "sheet"
    preprocessing = dict(start.preprocessing if inherits else defaults.preprocessing)
    preprocessing |= {name: options[name] for name in Preprocessing.model_fields if name in options}
    chosen = {name: options[name] for name in Recipe.model_fields if name in options}
    try:
        recipe = Recipe.model_validate({**dict(defaults), **chosen, "preprocessing": preprocessing})
    except ValidationError as error:
        raise BadInput(faults(error, lambda path: "--" + path.rpartition(".")[2].replace("_", "-"))) from error
    if start.architecture != "resnet" or recipe.preprocessing.view == "patches":
        raise BadInput("Training takes a ResNet, and the view sheet, box or blanked.")
    return recipe, start
