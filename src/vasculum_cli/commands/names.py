"""`vasculum names`: the checklist that corrects misread plant names."""

from typing import Annotated

import typer

from vasculum_cli.app import group

names = group("names", "Load a checklist that corrects misread plant names.")


@names.command("import")
def import_checklist(
    sources: Annotated[list[str], typer.Argument(metavar="FILE_OR_URL...", help="Tables of names, or ZIP archives.")],
) -> None:
    """Load WCVP, World Flora Online or any Darwin Core taxon table, in place of the present checklist."""
    from rich.console import Console

    from vasculum.settings import Settings
    from vasculum_reader.names.importing import import_names

    with Console(stderr=True).status("Importing names"):
        count = import_names(sources, Settings().make_data_dir())
    typer.echo(f"The checklist now holds {count:,} names.")
