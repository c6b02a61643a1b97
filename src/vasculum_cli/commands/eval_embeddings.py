"""`vasculum eval embeddings`"""

import json
from typing import Annotated, Any, Literal

from typer import Option

from vasculum_cli.app import evaluate
from vasculum_cli.sheets import Collection, Source, find_sheets, for_each_sheet


@evaluate.command()
def embeddings(
    source: Source = None,
    collection: Collection = None,
    model: Annotated[list[str] | None, Option(help="An encoder to measure. Repeat it to compare.")] = None,
    pair: Annotated[list[str] | None, Option(help="Two genera to tell apart: Eugenia,Syzygium. Repeatable.")] = None,
    channel: Annotated[int | None, Option(min=0, help="List the sheets that most excite this channel.")] = None,
    limit: Annotated[int, Option(min=2, help="Of more sheets than this, a sample of whole species is used.")] = 5000,
    format: Literal["table", "json"] = "table",
) -> None:
    """Compare encoders on your own named specimens."""
    import numpy as np

    from vasculum.errors import BadInput
    from vasculum.images import open_image
    from vasculum_embedder.evaluation import Evaluation, genus_pair, sample
    from vasculum_embedder.loading import Loader
    from vasculum_embedder.models import Model, find_model
    from vasculum_embedder.settings import EmbedderSettings

    settings = EmbedderSettings()
    sheets, loader = sample(find_sheets(source, collection), limit), Loader(settings)
    pairs = [genus_pair(text, sheets) for text in pair or []]

    def embedded(found: Model) -> Evaluation:
        encoder = loader.encoder(found)
        done = for_each_sheet(
            lambda sheet: encoder.embed(open_image(sheet.source(), settings.max_pixels)),
            sheets,
            settings.images_in_flight,
            found.name,
        )
        if len(done) < 2:
            raise BadInput("There are fewer than two images to compare.")
        return Evaluation([sheet for sheet, _ in done], np.stack([vector for _, vector in done]))

    report = {}
    for found in [find_model(name, settings) for name in model or [settings.encoder]]:
        evaluation = embedded(found)
        sheets, pairs = list(evaluation.sheets), pairs or evaluation.telling_pairs()
        report[found.name] = {
            "sheets": len(sheets),
            "figures": evaluation.figures(pairs),
            **evaluation.exciting(channel),
        }
    if format == "json":
        print(json.dumps(report, indent=2, ensure_ascii=False))
    else:
        _print_table(report)


def _print_table(report: dict[str, dict[str, Any]]) -> None:
    from rich.console import Console
    from rich.table import Column, Table

    console = Console(markup=False, highlight=False)
    first = next(iter(report.values()))
    table = Table(f"{first['sheets']} sheets", *(Column(name, overflow="fold") for name in report), box=None)
    for figure in first["figures"]:
        table.add_row(figure, *(f"{result['figures'][figure]:.3f}" for result in report.values()))
    console.print(table)
    if not any("top-6" in figure for figure in first["figures"]):
        console.print("No accuracy was measured: that takes two taxa with two or more sheets each.")
    for name, result in report.items():
        for end in ("most", "least"):
            print(f"\n{name}, channel {result['channel']}, {end} excited by:", *result[end], sep="\n  ")
