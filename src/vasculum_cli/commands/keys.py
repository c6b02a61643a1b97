from typing import TYPE_CHECKING, Annotated, Literal

import typer

from vasculum_cli.app import group
from vasculum_cli.listing import note

if TYPE_CHECKING:
    from vasculum_gateway.keys import Keys

keys = group("keys", "Create, list and revoke API keys.")


@keys.command()
def create(
    holder: Annotated[str, typer.Argument(help="The person or system; corrections are recorded under this name.")],
    role: Annotated[Literal["read", "write", "admin"], typer.Option(help="Reviewing needs write.")] = "read",
    collection: Annotated[
        list[str] | None, typer.Option("--collection", "-c", help="Limit the key to these; may be repeated.")
    ] = None,
) -> None:
    """Print a new key. It cannot be shown again."""
    print(_keys().create(holder, role, collection or []))


@keys.command("list")
def list_keys() -> None:
    """Show each key's id, holder, role and collections."""
    for key in _keys().list():
        print(key.id, key.holder, "revoked" if key.revoked else key.role, ",".join(key.collections or ["*"]), sep="\t")


@keys.command()
def revoke(key_id: Annotated[str, typer.Argument(metavar="ID", help="As `vasculum keys list` shows it.")]) -> None:
    """Make a key stop working at once."""
    _keys().revoke(key_id)


def _keys() -> "Keys":
    from vasculum_gateway.catalogue.database import Catalogue, lacks_catalogue
    from vasculum_gateway.keys import Keys
    from vasculum_gateway.settings import GatewaySettings

    settings = GatewaySettings()
    if lacks_catalogue(settings):
        note(f"There was no installation in {settings.data_dir}. If the server has run, set its VASCULUM_DATA_DIR.")
    return Keys(Catalogue(settings))
