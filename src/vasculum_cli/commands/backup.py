from pathlib import Path
from typing import Annotated

import typer

from vasculum_cli.app import app


@app.command()
def backup(folder: Annotated[Path, typer.Argument(help="Earlier backups in it stay, and share its images.")]) -> None:
    """Copy the installation, running or not, into a folder. Run it with the gateway's settings."""
    from vasculum_cli.batch import progress_bar
    from vasculum_gateway.backup import back_up
    from vasculum_gateway.settings import GatewaySettings

    with progress_bar() as bar:
        task = bar.add_task("Copying", total=None)
        made = back_up(GatewaySettings(), folder, lambda: bar.advance(task))
    print(f"Backed up {made.specimens:,} specimens and {made.files:,} files: {made.file}")


@app.command()
def restore(path: Annotated[Path, typer.Argument(help="A backup folder, or one catalogue-TIME.zip in it.")]) -> None:
    """Fill an empty installation from a backup, on whichever database and image store its settings name."""
    from vasculum_cli.batch import progress_bar
    from vasculum_gateway import backup
    from vasculum_gateway.settings import GatewaySettings

    with progress_bar() as bar:
        task = bar.add_task("Copying", total=None)
        made = backup.restore(GatewaySettings(), path, lambda: bar.advance(task))
    print(f"Restored {made.specimens:,} specimens and {made.files:,} files from {made.file}")
    print("Start the gateway, or restart it: the search index then refills by itself.")
