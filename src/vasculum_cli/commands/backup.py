from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from vasculum_cli.app import app

if TYPE_CHECKING:
    from vasculum_gateway.backup import Advance, Summary
    from vasculum_gateway.settings import GatewaySettings


@app.command()
def backup(folder: Annotated[Path, typer.Argument(help="Earlier backups in it stay, and share its images.")]) -> None:
    """Copy the installation, running or not, into a folder. Run it with the gateway's settings."""
    from vasculum_gateway import backup

    made = _with_progress(lambda settings, advance: backup.back_up(settings, folder, advance))
    print(f"Backed up {made}: {made.file}")


@app.command()
def restore(path: Annotated[Path, typer.Argument(help="A backup folder, or one catalogue-TIME.zip in it.")]) -> None:
    """Fill an empty installation from a backup, on whichever database and image store its settings name."""
    from vasculum_gateway import backup

    made = _with_progress(lambda settings, advance: backup.restore(settings, path, advance))
    print(f"Restored {made} from {made.file}")
    print("Start the gateway, or restart it: the search index then refills by itself.")


def _with_progress(work: "Callable[[GatewaySettings, Advance], Summary]") -> "Summary":
    from vasculum_cli.batch import progress_bar
    from vasculum_gateway.settings import GatewaySettings

    with progress_bar() as bar:
        task = bar.add_task("Copying", total=None)
        return work(GatewaySettings(), lambda: bar.advance(task))
