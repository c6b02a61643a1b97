"""Options that several commands take."""

from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar

from typer import Argument, Option

from vasculum.errors import BadInput, faults

if TYPE_CHECKING:
    from pydantic import BaseModel

Model = TypeVar("Model", bound="BaseModel")

Collection = Annotated[str, Argument(metavar="COLLECTION", help="As `vasculum collections list` shows it.")]
SpecimenId = Annotated[str, Argument(metavar="ID", help="The specimen's id.")]
Yes = Annotated[bool, Option("--yes", help="Do not ask.")]
Limit = Annotated[int, Option(min=1, max=1000, help="Show so many.")]
Offset = Annotated[int, Option(min=0, help="Skip so many.")]

DateOrder = Annotated[Literal["day-first", "month-first"] | None, Option(help="How to read dates such as 3/4/1950.")]
EarliestYear = Annotated[int | None, Option(help="Nothing was collected earlier. Decides a two-digit year.")]
LatestYear = Annotated[int | None, Option(help="Nothing was collected later. Decides a two-digit year.")]
CatalogPattern = Annotated[str | None, Option(help="Regular expression that your catalogue numbers match.")]


def given(**options: object) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def validated(model: type[Model], **options: object) -> Model:
    """A fault is named by its option."""
    from pydantic import ValidationError

    try:
        return model.model_validate(options)
    except ValidationError as error:
        raise BadInput(faults(error, lambda field: "--" + field.partition(".")[0].replace("_", "-"))) from error
