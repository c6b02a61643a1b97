"""`vasculum search`, `identify` and `indexes`. They call the gateway at VASCULUM_URL with VASCULUM_KEY."""

from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from vasculum.errors import BadInput
from vasculum_cli.app import app
from vasculum_cli.listing import Format, note, show

if TYPE_CHECKING:
    from vasculum.api.search import Sheet

Image = Annotated[Path | None, typer.Argument(exists=True, dir_okay=False)]
Collections = Annotated[list[str] | None, typer.Option("--collection", help="May be repeated. Default: all.")]
Specimen = Annotated[str | None, typer.Option(help="In place of an image, a specimen of the first collection.")]
Region = Annotated[str | None, typer.Option(help="left,top,right,bottom as shares of the image.")]
IndexName = Annotated[str | None, typer.Option(help="A named index instead of the default.")]
Day = Annotated[str | None, typer.Option(help="YYYY, YYYY-MM or YYYY-MM-DD.")]

SHEET_COLUMNS = ("collection", "id", "scientificName", "recordedBy", "recordNumber", "eventDate", "countryCode")

indexes = typer.Typer(help="A collection's vector indexes, one for each encoder.", no_args_is_help=True)
app.add_typer(indexes, name="indexes")


def sheet_cells(sheet: "Sheet") -> list[object]:
    return [sheet.collection, sheet.id, *(sheet.record.get(term) for term in SHEET_COLUMNS[2:])]


@app.command()
def search(
    image: Image = None,
    collections: Collections = None,
    specimen: Specimen = None,
    text: Annotated[str | None, typer.Option(help="In place of an image, words of the label or record.")] = None,
    region: Region = None,
    index: IndexName = None,
    family: str | None = None,
    genus: str | None = None,
    species: str | None = None,
    country: str | None = None,
    collector: str | None = None,
    date_from: Day = None,
    date_to: Day = None,
    type_status: Annotated[str | None, typer.Option(help='Such as "isotype", or "type" for any.')] = None,
    near: Annotated[tuple[float, float, float] | None, typer.Option(metavar="LAT LON KM")] = None,
    sort: Annotated[Literal["similarity", "date", "place", "collector"] | None, typer.Option()] = None,
    limit: Annotated[int, typer.Option(min=1)] = 10,
    offset: Annotated[int, typer.Option(min=0)] = 0,
    format: Format = "table",
) -> None:
    """Find the sheets most like an image or a specimen, or those that mention some words."""
    from vasculum import Client
    from vasculum.api.search import Sheet

    options: dict[str, Any] = {
        **{"family": family, "genus": genus, "species": species, "country": country, "collector": collector},
        **{"date_from": date_from, "date_to": date_to, "type_status": type_status},
        **{"region": region, "index": index, "sort": sort},
        **dict(zip(("latitude", "longitude", "radius_km"), near or (), strict=False)),
    }
    client, names = Client(), collections or []
    if text:
        if image or specimen or any(value is not None for value in options.values()):
            raise BadInput("--text goes with --collection, --limit and --offset only.")
        names = names or [each.name for each in client.collections()]
        found = islice((each for name in names for each in client.specimens(name, q=text)), offset, offset + limit)
        sheets = [Sheet(collection=each.collection, id=each.id, record=each.record) for each in found]
        return show(format, sheets, SHEET_COLUMNS, map(sheet_cells, sheets))
    options |= {"collections": names, "limit": limit, "offset": offset}
    subject = _subject(image, specimen, names)
    hits = client.search(subject, **options) if isinstance(subject, Path) else client.similar(*subject, **options)
    return show(format, hits, ("score", *SHEET_COLUMNS), ([hit.score, *sheet_cells(hit)] for hit in hits))


@app.command()
def identify(
    image: Image = None,
    collections: Collections = None,
    specimen: Specimen = None,
    method: Literal["linear", "neighbours"] = "linear",
    region: Region = None,
    index: IndexName = None,
    read_label: Annotated[bool, typer.Option(help="Say if the image's label disagrees.")] = False,
    format: Format = "table",
) -> None:
    """Name the plant on an image or a specimen, by the determined sheets of your collections."""
    from vasculum import Client
    from vasculum.taxa import RANKS

    options: dict[str, Any] = {"collections": collections or [], "method": method, "region": region, "index": index}
    if isinstance(subject := _subject(image, specimen, collections or []), Path):
        found = Client().identify(subject, read_label=read_label, **options)
    else:
        found = Client().identify_specimen(*subject, **options)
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


@indexes.command("list")
def list_indexes(collection: str, format: Format = "table") -> None:
    """Show each index, its encoder, and whether it is the default."""
    from vasculum import Client

    found = Client().indexes(collection)
    rows = (
        (each.name, each.model, "default" if each.default else "ready" if each.ready else "unfinished")
        for each in found
    )
    show(format, found, ("name", "model", "state"), rows)


@indexes.command()
def add(
    collection: str,
    name: str,
    model: Annotated[str | None, typer.Option(help="An encoder that the embedder serves.")] = None,
    default: Annotated[bool, typer.Option(help="Switch to it once it is complete.")] = False,
    skip_unreadable: Annotated[bool, typer.Option(help="Leave out images that can no longer be read.")] = False,
) -> None:
    """Embed the collection into a named index. The job goes on if this command is stopped."""
    from vasculum import Client
    from vasculum_cli.batch import progress_bar

    client = Client()
    if job := client.put_index(collection, name, model, default=default, skip_unreadable=skip_unreadable).job:
        with progress_bar() as progress:
            task = progress.add_task("Embedding")
            client.wait(client.job(job), lambda now: progress.update(task, completed=now.done, total=now.total))
    list_indexes(collection)


@indexes.command()
def use(collection: str, name: str) -> None:
    """Make an index the one that is searched by default."""
    from vasculum import Client

    if name not in (names := [each.name for each in Client().indexes(collection)]):
        raise BadInput(f"There is no index {name!r}. There are: {', '.join(names)}.")
    add(collection, name, default=True)


@indexes.command()
def remove(collection: str, name: str) -> None:
    """Delete an index that is not the default, and its vectors."""
    from vasculum import Client

    Client().delete_index(collection, name)
