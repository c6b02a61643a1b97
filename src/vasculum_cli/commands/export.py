import csv
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, cast

import typer

from vasculum.errors import BadInput
from vasculum_cli.app import app
from vasculum_cli.gateway import connect
from vasculum_cli.listing import note
from vasculum_cli.options import given, validated
from vasculum_cli.outputs import check_new, format_by_ending

if TYPE_CHECKING:
    from vasculum import Client

Format = Literal["csv", "xlsx", "jsonl", "dwca", "symbiota", "symbiota-full", "specify", "xml", "rdf", "parquet"]
_ENDINGS: dict[str, Format] = {
    ".csv": "csv",
    ".xlsx": "xlsx",
    ".jsonl": "jsonl",
    ".zip": "dwca",
    ".xml": "xml",
    ".rdf": "rdf",
    ".parquet": "parquet",
}


@app.command()
def export(
    collection: Annotated[str, typer.Option("--collection", "-c", help="The collection to export.")],
    output: Annotated[Path | None, typer.Option("--output", "-o", help="A new file. Default: standard output.")] = None,
    form: Annotated[Format | None, typer.Option("--format", help="Default: by the file's ending, or csv.")] = None,
    reviewed: Annotated[bool, typer.Option("--reviewed", help="Only records that have been reviewed.")] = False,
    sure: Annotated[bool, typer.Option("--sure", help="Leave out unreviewed values of low confidence.")] = False,
    since: Annotated[str | None, typer.Option(help="Only what changed since a date, a time, or 'last'.")] = None,
    public: Annotated[bool, typer.Option("--public", help="No protected localities and no working data.")] = False,
    with_protected: Annotated[
        bool | None,
        typer.Option(
            "--with-protected/--without-protected", help="Protected localities. Default: without for dwca, xml and rdf."
        ),
    ] = None,
    with_images: Annotated[bool, typer.Option("--with-images", help="dwca: pack the original images too.")] = False,
    date_form: Annotated[str | None, typer.Option(help="specify: such as dd/mm/yyyy. Default: yyyy-mm-dd.")] = None,
    index: Annotated[str | None, typer.Option(help="parquet: the index whose vectors are wanted.")] = None,
) -> None:
    """Export a collection as a table or a Darwin Core Archive."""
    from vasculum.api.exports import ExportOptions

    check_new(output)
    form = form or format_by_ending(output, _ENDINGS) or "csv"
    options = given(
        reviewed=reviewed,
        sure=sure,
        since=since,
        public=public,
        with_protected=with_protected,
        with_images=with_images,
        date_form=date_form,
        index=index,
    )
    validated(ExportOptions, **options)
    if not output and (form == "xlsx" or (form in ("dwca", "symbiota", "parquet") and sys.stdout.isatty())):
        raise BadInput(f"The format {form} is not text. Name a file with --output.")
    with connect(collection) as client:
        if form == "xlsx":
            _export_workbook(client, collection, cast(Path, output), options)
        elif output:
            client.export(collection, output, form, **options)
        else:
            client.stream_export(collection, sys.stdout.buffer.write, form, **options)
            sys.stdout.buffer.flush()
    if form in ("dwca", "xml", "rdf") and with_protected is None and not public:
        note("Protected localities, if there are any, are withheld; --with-protected keeps them.")


def _export_workbook(client: "Client", collection: str, output: Path, options: dict[str, Any]) -> None:
    """Made here from the CSV export, since a gateway could not stream it."""
    from vasculum.drafts import draft_of
    from vasculum.tables import unescaped
    from vasculum_cli.workbook import save_workbook

    with draft_of(output) as draft, draft.open("wb") as workbook:
        table = client.export(collection, f"{draft}.csv", "csv", **options)
        with table.open(encoding="utf-8-sig", newline="") as lines:
            reader = csv.DictReader(lines)
            rows = ({column: unescaped(cell) or None for column, cell in row.items()} for row in reader)
            save_workbook(workbook, reader.fieldnames or (), rows)
