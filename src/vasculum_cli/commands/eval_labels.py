"""`vasculum eval labels`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from vasculum.errors import BadInput
from vasculum_cli.app import evaluate
from vasculum_cli.sheets import Collection
from vasculum_cli.transcribed import Images, Truth, find_transcribed

if TYPE_CHECKING:
    from vasculum_reader.evaluation.scores import Scores


@evaluate.command()
def labels(
    truth: Truth = None,
    collection: Collection = None,
    images: Images = None,
    engine: Annotated[
        Literal["merged", "ocr", "donut", "vision-language"] | None, Option(help="Default: as `vasculum read`.")
    ] = None,
    readings: Annotated[Path | None, Option(dir_okay=False, help="Score these JSON lines; run no engine.")] = None,
    terms: Annotated[str, Option(help="Terms to score, with commas. Default: those a label can show.")] = "",
    report: Annotated[Path | None, Option(dir_okay=False, help="Write an HTML report to this file.")] = None,
    worst: Annotated[int, Option(min=0, help="How many sheets the report shows.")] = 20,
    form: Annotated[Literal["table", "json"], Option("--format")] = "table",
) -> None:
    """Score label reading against your own transcriptions."""
    from vasculum.reading import Reading
    from vasculum_cli.batch import progress_bar, stderr
    from vasculum_reader.engines.settings import EngineSettings
    from vasculum_reader.evaluation import predictions, scores
    from vasculum_reader.evaluation.report import html_report

    if report and (report.suffix.lower() not in (".html", ".htm") or not report.parent.is_dir()):
        raise BadInput("--report is a file ending in .html, in a folder that exists.")
    settings = EngineSettings(engine=engine) if engine else EngineSettings()
    sheets = find_transcribed(truth, images, collection)
    scored = scores.scored_terms(sheets, terms.replace(",", " ").split())
    sheets = [sheet for sheet in sheets if sheet.record.keys() & scored]
    outcomes = predictions.stored(sheets, readings) if readings else predictions.fresh(sheets, settings)
    comparisons, failed = [], 0
    with progress_bar() as progress:
        for sheet, outcome in progress.track(outcomes, len(sheets), description="Reading"):
            if not isinstance(outcome, Reading):
                failed += 1
                stderr.print(f"{sheet.name}: {outcome}")
            comparisons.append(scores.compare(sheet, outcome if isinstance(outcome, Reading) else Reading(), scored))
    if failed < len(sheets):
        summary = scores.summarise(comparisons, scored)
        print(summary.model_dump_json(indent=2)) if form == "json" else _show(summary)
        if report:
            report.write_text(html_report(summary, comparisons, worst, settings.max_pixels), encoding="utf-8")
    if failed:
        raise BadInput(f"{failed} of {len(sheets)} sheets have no reading, and count as empty.")


def _show(summary: "Scores") -> None:
    from vasculum_reader.evaluation.scores import headlines, table_rows

    print(*headlines(summary), "", sep="\n")
    for term, *figures in table_rows(summary):
        print(f"{term:<25}", *(f"{figure:>10}" for figure in figures), sep="")
