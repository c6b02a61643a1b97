"""`vasculum models`"""

from vasculum_cli.app import models


@models.command()
def fetch() -> None:
    """Download and prepare the configured encoder, so that later starts need no network."""
    from vasculum_embedder.models import fetch_default

    fetch_default()
