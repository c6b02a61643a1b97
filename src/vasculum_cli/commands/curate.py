"""`vasculum mislabels`, `duplicates`, `suggest` and `map`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from vasculum.errors import NotFound
from vasculum_cli.app import app
from vasculum_cli.gateway import connect
from vasculum_cli.listing import SHEET_COLUMNS, Format, note, sheet_cells, show
from vasculum_cli.options import Collection, Limit, Offset, SpecimenId

Dismissed = Annotated[bool, typer.Option(help="List the dismissed ones; with --dismiss, take one back.")]


@app.command()
def mislabels(
    collection: Collection,
    rank: Annotated[Literal["family", "genus", "species"] | None, typer.Option(help="Default: species.")] = None,
    between: Annotated[tuple[str, str] | None, typer.Option(help="Judge only this pair of taxa.")] = None,
    dismiss: Annotated[str | None, typer.Option(metavar="ID", help="Its name is right: do not list it again.")] = None,
    dismissed: Dismissed = False,
    limit: Limit = 100,
    offset: Offset = 0,
    format: Format = "table",
) -> None:
    """List the sheets whose image contradicts their name."""
    client = connect(collection)
    report = client.mislabels(
        collection, rank=rank, between=between or (), limit=limit, offset=offset, dismissed=dismissed
    )
    if dismiss:
        if not (labels := [each.label for each in report.mislabels if each.id == dismiss]):
            raise NotFound(f"{dismiss!r} is not among those listed with these options.")
        return client.dismiss_mislabel(collection, dismiss, labels[0], dismissed=not dismissed)
    rows = (
        (each.id, each.label, each.suggested, each.probability, ", ".join(hit.id for hit in each.evidence))
        for each in report.mislabels
    )
    show(format, report.mislabels, ("id", "label", "suggested", "probability", "evidence"), rows)
    note(f"{report.total} of the {report.judged} sheets judged are {'dismissed' if dismissed else 'in doubt'}.")
    if rare := list(report.too_few):
        note(f"Too few sheets to judge {len(rare)} taxa: {', '.join(rare[:10])}{', ...' * (len(rare) > 10)}")
    return None


@app.command()
def duplicates(
    collection: Collection,
    dismiss: Annotated[str | None, typer.Option(metavar="KEY", help="Do not list this group again.")] = None,
    dismissed: Dismissed = False,
    limit: Limit = 100,
    offset: Offset = 0,
    format: Format = "table",
) -> None:
    """List images stored twice and sheets of one gathering."""
    if dismiss:
        return connect(collection).dismiss_duplicate(collection, dismiss, dismissed=not dismissed)
    report = connect(collection).duplicates(collection, limit=limit, offset=offset, dismissed=dismissed)
    rows = (
        (group.key, group.kind, "conflict" if group.conflicts else "", *sheet_cells(sheet))
        for group in report.duplicates
        for sheet in group.specimens
    )
    show(format, report.duplicates, ("key", "kind", "names", *SHEET_COLUMNS), rows)
    return note(f"{len(report.duplicates)} of {report.total} groups.")


@app.command()
def suggest(collection: Collection, specimen: SpecimenId, format: Format = "table") -> None:
    """Show what related sheets suggest for a record."""
    found = connect(collection).suggestions(collection, specimen)
    rows = (
        (term, value, each.basis, ", ".join(f"{source.collection}/{source.id}" for source in each.sources))
        for each in found
        for term, value in each.values.items()
    )
    show(format, found, ("term", "value", "basis", "from"), rows, "There is no suggestion.")


@app.command("map")
def draw_map(
    collection: Collection,
    place: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="Only say where this image would lie.")
    ] = None,
    format: Format = "csv",
) -> None:
    """Print where each specimen lies on the map of likeness."""
    client = connect(collection)
    drawn = client.map(collection)
    if place:
        spot = client.place(collection, place)
        return show(format, [spot], ("x", "y", "cluster"), [(spot.x, spot.y, spot.cluster)])
    named = {name: getattr(drawn, name) for name in ("family", "genus", "species", "country")}
    columns = ([each.names[code] if code >= 0 else "" for code in each.codes] for each in named.values())
    rows = zip(drawn.ids, drawn.x, drawn.y, drawn.cluster, drawn.year, *columns, strict=True)
    return show(format, [drawn], ("id", "x", "y", "cluster", "year", *named), rows)
