"""`vasculum search` and `identify`"""

import warnings
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from vasculum.errors import BadInput
from vasculum_cli.app import app
from vasculum_cli.gateway import connect
from vasculum_cli.listing import SHEET_COLUMNS, Format, note, sheet_cells, show
from vasculum_cli.options import Offset, given, validated

Image = Annotated[Path | None, typer.Argument(exists=True, dir_okay=False, help="A scan or a photo.")]
Collections = Annotated[list[str] | None, typer.Option("--collection", "-c", help="May be repeated. Default: all.")]
Specimen = Annotated[str | None, typer.Option(help="In place of an image, a specimen of the first collection.")]
Region = Annotated[str | None, typer.Option(help="left,top,right,bottom as shares of the image.")]
IndexName = Annotated[str | None, typer.Option(help="A named index instead of the default.")]
Day = Annotated[str | None, typer.Option(help="YYYY, YYYY-MM or YYYY-MM-DD.")]
Taxon = Annotated[str | None, typer.Option(help="Only sheets of this one.")]
Order = Literal["similarity", "date", "place", "collector"]

_NOTHING = "No sheet was found."


@app.command()
def search(
    image: Image = None,
    collections: Collections = None,
    specimen: Specimen = None,
    text: Annotated[str | None, typer.Option(help="In place of an image, words of the label or record.")] = None,
    region: Region = None,
    index: IndexName = None,
    family: Taxon = None,
    genus: Taxon = None,
    species: Taxon = None,
    country: Annotated[str | None, typer.Option(help="An English name or an ISO 3166 code.")] = None,
    collector: Annotated[str | None, typer.Option(help="Words that must all occur among the collectors.")] = None,
    date_from: Day = None,
    date_to: Day = None,
    type_status: Annotated[str | None, typer.Option(help='Such as "isotype", or "type" for any.')] = None,
    near: Annotated[
        tuple[float, float, float] | None, typer.Option(metavar="LAT LON KM", help="Within a circle.")
    ] = None,
    sort: Annotated[Order | None, typer.Option(help="The order of the nearest sheets.")] = None,
    among: Annotated[int | None, typer.Option(min=1, help="How many of them to sort. Default: 100.")] = None,
    limit: Annotated[int, typer.Option(min=1, help="Show so many.")] = 10,
    offset: Offset = 0,
    format: Format = "table",
) -> None:
    """Find sheets like an image or a specimen, or by words."""
    from vasculum.api.search import Sheet
    from vasculum.filters import Filters

    names = collections or []
    filters = given(
        family=family, genus=genus, species=species, country=country, collector=collector, type_status=type_status
    )
    by_image = given(date_from=date_from, date_to=date_to, region=region, index=index, sort=sort, among=among)
    if text:
        if extra := [*given(specimen=specimen, near=near), *by_image]:
            raise BadInput(f"--text does not go with --{extra[0].replace('_', '-')}.")
        if image:
            raise BadInput("Give either an image or --text.")
        client = connect(*names)
        names = names or [each.name for each in client.collections()]
        found = (
            each
            for name in names
            for each in client.specimens(name, page_size=min(offset + limit, 200), q=text, **filters)
        )
        sheets = [Sheet.model_validate(each, from_attributes=True) for each in islice(found, offset, offset + limit)]
        return show(format, sheets, SHEET_COLUMNS, map(sheet_cells, sheets), _NOTHING)
    validated(Filters, date_from=date_from, date_to=date_to)
    circle = dict(zip(("latitude", "longitude", "radius_km"), near or (), strict=False))
    options: dict[str, Any] = filters | by_image | circle | {"collections": names, "limit": limit, "offset": offset}
    subject, client = _subject(image, specimen, names), connect(*names)
    with warnings.catch_warnings(record=True) as left_out:
        hits = client.search(subject, **options) if isinstance(subject, Path) else client.similar(*subject, **options)
    show(format, hits, ("score", *SHEET_COLUMNS), ([hit.score, *sheet_cells(hit)] for hit in hits), _NOTHING)
    for warning in left_out:
        note(str(warning.message))
    return None


@app.command()
def identify(
    image: Image = None,
    collections: Collections = None,
    specimen: Specimen = None,
    method: Annotated[Literal["linear", "neighbours"], typer.Option(help="A fitted head, or a vote.")] = "linear",
    region: Region = None,
    index: IndexName = None,
    read_label: Annotated[bool, typer.Option(help="Say if the image's label disagrees.")] = False,
    format: Format = "table",
) -> None:
    """Name a plant by the determined sheets of your collections."""
    from vasculum.taxa import RANKS

    names = collections or []
    options: dict[str, Any] = {"collections": names, "method": method, "region": region, "index": index}
    subject, client = _subject(image, specimen, names), connect(*names)
    if isinstance(subject, Path):
        found = client.identify(subject, read_label=read_label, **options)
    else:
        found = client.identify_specimen(*subject, **options)
    rows = [
        (rank, each.name, each.probability, ", ".join(hit.id for hit in each.support))
        for rank in RANKS
        for each in getattr(found, rank)
    ]
    show(format, [found], ("rank", "name", "probability", "supporting sheets"), rows)
    if found.unknown:
        note(f"Unknown. {found.reason}")
    if clash := found.disagreement:
        note(f"The label says {clash.label}, but the image looks like {clash.image} ({clash.probability:.2f}).")


def _subject(image: Path | None, specimen: str | None, collections: list[str]) -> Path | tuple[str, str]:
    if image and not specimen:
        return image
    if specimen and collections and not image:
        return collections[0], specimen
    raise BadInput("Give either an image, or --specimen with its --collection.")
