from typing import TYPE_CHECKING, Annotated, Literal

import typer

from vasculum_cli.app import app

if TYPE_CHECKING:
    from vasculum_gateway.keys import Keys

group = typer.Typer(help="Create, list and revoke API keys, on the gateway's machine.", no_args_is_help=True)
app.add_typer(group, name="keys")


@group.command()
def create(
    holder: Annotated[str, typer.Argument(help="The person or system; corrections are recorded under this name.")],
    role: Literal["read", "write", "admin"] = "read",
    collection: Annotated[list[str] | None, typer.Option(help="Limit the key to these; may be repeated.")] = None,
) -> None:
    """Print a new key. It cannot be shown again."""
    print(_keys().create(holder, role, collection or []))


@group.command("list")
def list_keys() -> None:
    """Show each key's id, holder, role and collections."""
    for key in _keys().list():
        print(key.id, key.holder, "revoked" if key.revoked else key.role, ",".join(key.collections or ["*"]), sep="\t")


@group.command()
def revoke(key_id: Annotated[str, typer.Argument(metavar="ID", help="As `vasculum keys list` shows it.")]) -> None:
    """Make a key stop working at once."""
    _keys().revoke(key_id)


def _keys() -> "Keys":
    from vasculum_gateway.catalogue.database import Catalogue
    from vasculum_gateway.keys import Keys
    from vasculum_gateway.settings import GatewaySettings

    return Keys(Catalogue(GatewaySettings()))
