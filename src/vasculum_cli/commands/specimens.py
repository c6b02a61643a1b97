"""`vasculum specimens`"""

from typing import Annotated, Literal

from typer import Argument, Option, confirm

from vasculum.errors import BadInput
from vasculum_cli.app import group
from vasculum_cli.gateway import connect
from vasculum_cli.listing import SHEET_COLUMNS, Format, sheet_cells, show
from vasculum_cli.options import Collection, SpecimenId, Yes

State = Literal["waiting", "sure", "doubtful", "reviewed", "unseen"]

specimens = group("specimens", "List, show, correct and delete specimens.")


@specimens.command("list")
def list_specimens(
    collection: Collection,
    state: Annotated[State | None, Option(help="Only those in this state of review.")] = None,
    format: Format = "table",
) -> None:
    """List a collection's specimens."""
    found = connect(collection).specimens(collection, state=state)
    show(format, found, SHEET_COLUMNS, map(sheet_cells, found), "There is no such specimen.")


@specimens.command("show")
def show_specimen(collection: Collection, specimen: SpecimenId, format: Format = "table") -> None:
    """Print a record, and where each value comes from."""
    found = connect(collection).specimen(collection, specimen)
    rows = ((term, found.sources.get(term), found.confidence.get(term), value) for term, value in found.record.items())
    show(format, [found], ("term", "layer", "confidence", "value"), rows)


@specimens.command()
def correct(
    collection: Collection,
    specimen: SpecimenId,
    values: Annotated[list[str] | None, Argument(metavar="[TERM=VALUE]...", help="TERM= empties it.")] = None,
    revert: Annotated[list[str] | None, Option(metavar="TERM", help="Withdraw its correction.")] = None,
    reviewed: Annotated[bool | None, Option(help="Mark the record as reviewed.")] = None,
    protected: Annotated[bool | None, Option(help="Withhold the locality.")] = None,
) -> None:
    """Change a record. Its history keeps the old values."""
    pairs = [pair.partition("=") for pair in values or ()]
    if wrong := [term for term, equals, _ in pairs if not equals]:
        raise BadInput(f"Write TERM=VALUE, not {wrong[0]!r}. Put quotes around a value with spaces.")
    record = {term: value or None for term, _, value in pairs}
    client = connect(collection)
    client.correct(collection, specimen, record, revert=revert or (), reviewed=reviewed, protected=protected)


@specimens.command()
def delete(collection: Collection, specimen: SpecimenId, yes: Yes = False) -> None:
    """Remove a specimen for good, with the stored images that no other has."""
    client = connect(collection)
    client.specimen(collection, specimen)
    if not yes:
        confirm(f"Delete {specimen} from {collection} for good?", abort=True, err=True)
    client.delete_specimen(collection, specimen)
