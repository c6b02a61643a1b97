from pathlib import Path
from typing import Annotated

import typer

from vasculum_cli.app import app


@app.command()
def move(
    data_dir: Annotated[Path, typer.Argument(help="The data folder of a stopped installation. It is kept.")],
) -> None:
    """Copy a one-machine installation into the empty database and image store that the settings name."""
    import tempfile

    from vasculum.service.locks import only_process
    from vasculum_cli.batch import progress_bar
    from vasculum_gateway.backup import back_up, restore
    from vasculum_gateway.settings import GatewaySettings

    source = GatewaySettings(data_dir=data_dir, database_url=None, image_store_url=None)
    with only_process(data_dir, "gateway"), tempfile.TemporaryDirectory() as folder, progress_bar() as bar:
        task = bar.add_task("Copying", total=None)
        back_up(source, Path(folder), lambda: bar.advance(task))
        moved = restore(GatewaySettings(), Path(folder), lambda: bar.advance(task))
    print(f"Moved {moved.specimens:,} specimens. Restart the gateways: the search index then fills by itself.")
