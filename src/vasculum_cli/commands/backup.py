"""`vasculum backup`, `restore` and `move`. They work on the stores directly."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from vasculum.errors import NotFound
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
    """Fill an empty installation from a backup. Run it with the gateway's settings."""
    from vasculum_gateway import backup

    made = _with_progress(lambda settings, advance: backup.restore(settings, path, advance))
    print(f"Restored {made} from {made.file}")
    print("Start the gateway, or restart it: the search index then refills by itself.")


@app.command()
def move(
    data_dir: Annotated[Path, typer.Argument(help="The data folder of a stopped installation. It is kept.")],
) -> None:
    """Copy a one-machine installation into a cluster. The settings name its empty database and image store."""
    from vasculum.service.locks import only_process
    from vasculum_gateway import backup
    from vasculum_gateway.settings import GatewaySettings

    if not data_dir.is_dir():
        raise NotFound(f"There is no folder {data_dir}.")
    source = GatewaySettings(data_dir=data_dir, database_url=None, image_store_url=None)
    with only_process(data_dir, "gateway"), tempfile.TemporaryDirectory() as folder:
        _with_progress(lambda _, advance: backup.back_up(source, Path(folder), advance))
        moved = _with_progress(lambda settings, advance: backup.restore(settings, Path(folder), advance))
    print(f"Moved {moved.specimens:,} specimens. Restart the gateways: the search index then fills by itself.")


def _with_progress(work: "Callable[[GatewaySettings, Advance], Summary]") -> "Summary":
    from vasculum_cli.batch import progress_bar
    from vasculum_gateway.settings import GatewaySettings

    with progress_bar() as bar:
        task = bar.add_task("Copying", total=None)
        return work(GatewaySettings(), lambda: bar.advance(task))
