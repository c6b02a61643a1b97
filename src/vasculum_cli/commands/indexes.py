"""`vasculum indexes`"""

from typing import Annotated

from typer import Argument, Option

from vasculum.errors import NotFound
from vasculum_cli.app import group
from vasculum_cli.gateway import connect, follow
from vasculum_cli.listing import Format, show
from vasculum_cli.options import Collection

Name = Annotated[str, Argument(metavar="NAME", help="The index's name.")]

indexes = group("indexes", "Change the encoder by which a collection is searched.")


@indexes.command("list")
def list_indexes(collection: Collection, format: Format = "table") -> None:
    """Show each index, its encoder, and whether it is the default."""
    found = connect(collection).indexes(collection)
    rows = (
        (each.name, each.model, "default" if each.default else "ready" if each.ready else "unfinished")
        for each in found
    )
    show(format, found, ("name", "model", "state"), rows, "There is no index before the first image.")


@indexes.command()
def add(
    collection: Collection,
    name: Name,
    model: Annotated[str | None, Option(help="An encoder that the embedder serves.")] = None,
    default: Annotated[bool, Option(help="Switch to it once it is complete.")] = False,
    skip_unreadable: Annotated[bool, Option(help="Leave out images that can no longer be read.")] = False,
) -> None:
    """Embed the collection into a named index. The job goes on if this command is stopped."""
    client = connect(collection)
    if job := client.put_index(collection, name, model, default=default, skip_unreadable=skip_unreadable).job:
        follow(client, client.job(job), "Embedding")
    list_indexes(collection)


@indexes.command()
def use(collection: Collection, name: Name) -> None:
    """Make an index the one that is searched by default."""
    if name not in (names := [each.name for each in connect(collection).indexes(collection)]):
        raise NotFound(f"There is no index {name!r}. There are: {', '.join(names)}.")
    add(collection, name, default=True)


@indexes.command()
def remove(collection: Collection, name: Name) -> None:
    """Delete an index that is not the default, and its vectors."""
    connect(collection).delete_index(collection, name)


@indexes.command()
def rebuild(collection: Collection) -> None:
    """Fill the indexes anew, as when an encoder's weights have changed."""
    client = connect(collection)
    follow(client, client.reindex(collection), "Rebuilding")
