import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from vasculum.errors import BadInput
from vasculum_cli.app import app
from vasculum_cli.gateway import connect
from vasculum_cli.listing import note
from vasculum_cli.options import given, validated
from vasculum_cli.outputs import check_new, format_by_ending

Format = Literal["csv", "jsonl", "dwca", "symbiota", "symbiota-full", "specify", "xml", "rdf", "parquet"]
_ENDINGS: dict[str, Format] = {
    ".csv": "csv",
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
    if not output and form in ("dwca", "symbiota", "parquet") and sys.stdout.isatty():
        raise BadInput(f"The format {form} is not text. Name a file with --output.")
    with connect(collection) as client:
        if output:
            client.export(collection, output, form, **options)
        else:
            client.stream_export(collection, sys.stdout.buffer.write, form, **options)
            sys.stdout.buffer.flush()
    if form in ("dwca", "xml", "rdf") and with_protected is None and not public:
        note("Protected localities, if there are any, are withheld; --with-protected keeps them.")
