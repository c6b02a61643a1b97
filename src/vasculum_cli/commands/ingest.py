from pathlib import Path
from typing import Annotated, Literal

import typer

from vasculum_cli.app import app


@app.command()
def ingest(
    sources: Annotated[
        list[str],
        typer.Argument(metavar="PATH...", help="A folder, zip, table, Darwin Core Archive, IIIF manifest or URL."),
    ],
    collection: Annotated[str, typer.Option("--collection", "-c", help="Created if it does not exist.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show how columns match, and store nothing.")] = False,
    mapping: Annotated[
        list[str] | None, typer.Option("--map", metavar="HEADER=TERM", help="May be repeated. HEADER= sets it aside.")
    ] = None,
    date_order: Annotated[Literal["day-first", "month-first"] | None, typer.Option(help="For 03/04/1950.")] = None,
    images: Annotated[
        str | None, typer.Option(help="Folder, bucket or URL with the images that a table names.")
    ] = None,
    skip_images: Annotated[bool, typer.Option("--skip-images", help="Take the records alone.")] = False,
    name_pattern: Annotated[str | None, typer.Option(help="Regular expression for the number in a file name.")] = None,
    match: Annotated[Literal["name", "barcode"] | None, typer.Option(help="What decides an image's specimen.")] = None,
    in_place: Annotated[
        bool, typer.Option("--in-place", help="The gateway reads PATH itself and leaves the originals there.")
    ] = False,
    jacq: Annotated[bool, typer.Option("--jacq", help="The arguments are JACQ specimen ids.")] = False,
    retry: Annotated[bool, typer.Option("--retry", help="The arguments are jobs whose failures to retry.")] = False,
    reread: Annotated[bool, typer.Option("--reread", help="Read images again although they are unchanged.")] = False,
    report: Annotated[Path | None, typer.Option(help="Write what became of each item to this CSV file.")] = None,
    webhook_url: Annotated[str | None, typer.Option(help="Called when the import has ended.")] = None,
    webhook_secret: Annotated[
        str | None, typer.Option(envvar="VASCULUM_WEBHOOK_SECRET", help="Signs that call.")
    ] = None,
) -> None:
    """Store, read and index images and records. Safe to repeat."""
    from vasculum_cli.ingesting import Ingestion, parsed_mapping

    options = {
        "mapping": parsed_mapping(mapping or []),
        "date_order": date_order,
        "images": images,
        "skip_images": skip_images,
        "name_pattern": name_pattern,
        "match": match,
        "in_place": in_place,
        "reread": reread,
        "webhook_url": webhook_url,
        "webhook_secret": webhook_secret,
    }
    ingestion = Ingestion(collection, options, "jacq" if jacq else "retry" if retry else "path")
    ingestion.preview(sources) if dry_run else ingestion.run(sources, report)
