"""`vasculum collections`"""

from typing import Annotated, Literal

from typer import Argument, Option, confirm

from vasculum.errors import NotFound
from vasculum_cli.app import group
from vasculum_cli.gateway import connect
from vasculum_cli.listing import Format, show
from vasculum_cli.options import CatalogPattern, Collection, DateOrder, EarliestYear, LatestYear, Yes, given, validated

Licence = Literal["CC0-1.0", "CC-BY-4.0", "CC-BY-NC-4.0"]
Published = Annotated[str | None, Option(help="For a Darwin Core Archive.")]

collections = group("collections", "List, create, configure and delete collections.")


@collections.command("list")
def list_collections(format: Format = "table") -> None:
    """List the collections that your key may see."""
    found = connect().collections()
    rows = ((each.name, each.specimens, each.settings.title) for each in found)
    show(format, found, ("name", "specimens", "title"), rows, "There is no collection. `vasculum ingest` makes one.")


@collections.command("show")
def show_collection(collection: Collection) -> None:
    """Print a collection's settings as JSON."""
    print(connect(collection).collection(collection).model_dump_json(indent=2))


@collections.command()
def create(name: Annotated[str, Argument(metavar="NAME", help="Letters, digits, '_', '.' and '-'.")]) -> None:
    """Make an empty collection, unless it exists."""
    connect().put_collection(name)


@collections.command("set")
def configure(
    collection: Collection,
    title: Annotated[str | None, Option(help="Its name in full.")] = None,
    protect: Annotated[
        list[str] | None, Option(metavar="TAXON", help="Withhold its localities. May be repeated.")
    ] = None,
    unprotect: Annotated[list[str] | None, Option(metavar="TAXON", help="Take it off that list.")] = None,
    date_order: DateOrder = None,
    earliest_year: EarliestYear = None,
    latest_year: LatestYear = None,
    catalog_pattern: CatalogPattern = None,
    description: Published = None,
    publisher: Published = None,
    contact_email: Published = None,
    licence: Annotated[Licence | None, Option(help="For a Darwin Core Archive.")] = None,
    institution_code: Published = None,
    collection_code: Published = None,
) -> None:
    """Change the settings that you name, and keep the others."""
    from vasculum.reading import ReadingOptions

    client = connect(collection)
    now, changes = client.collection(collection).settings, given(title=title)
    if reading := given(
        date_order=date_order, earliest_year=earliest_year, latest_year=latest_year, catalog_pattern=catalog_pattern
    ):
        changes["reading"] = validated(ReadingOptions, **now.reading.model_dump() | reading).model_dump()
    if publication := given(
        description=description,
        publisher=publisher,
        contact_email=contact_email,
        licence=licence,
        institution_code=institution_code,
        collection_code=collection_code,
    ):
        changes["publication"] = now.publication.model_dump() | publication
    if unlisted := set(unprotect or ()).difference(now.protected_taxa):
        raise NotFound(f"{min(unlisted)!r} is not on the list. `vasculum collections show` prints it.")
    if protect or unprotect:
        taxa = dict.fromkeys([*now.protected_taxa, *(protect or ())])
        changes["protected_taxa"] = [taxon for taxon in taxa if taxon not in (unprotect or ())]
    client.put_collection(collection, **changes)


@collections.command()
def delete(collection: Collection, yes: Yes = False) -> None:
    """Remove a collection with all its specimens and stored images."""
    client = connect(collection)
    if (count := client.collection(collection).specimens) and not yes:
        confirm(f"Delete {collection} and its {count:,} specimens for good?", abort=True, err=True)
    client.delete_collection(collection, specimens=count)
