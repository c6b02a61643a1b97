"""One self-contained HTML page: the scores, their distribution, and the worst sheets beside their differences."""

import base64
from collections.abc import Sequence
from difflib import SequenceMatcher
from html import escape

import numpy as np

from vasculum.errors import VasculumError
from vasculum.images import open_image
from vasculum_reader.evaluation.scores import Comparison, Scores, headlines, table_rows

_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #222; max-width: 75rem; margin: 2rem auto; padding: 0 1rem }
table { border-collapse: collapse } th, td { padding: .3rem .7rem; border-bottom: 1px solid #ddd; text-align: left }
td { vertical-align: top; overflow-wrap: anywhere } svg { max-width: 40rem; font-size: 12px; text-anchor: middle }
.figures :is(td, th):not(:first-child) { text-align: right; font-variant-numeric: tabular-nums }
article { display: flex; flex-wrap: wrap; gap: 1rem; align-items: start } article table { flex: 1 1 28rem }
img { width: min(26rem, 100%) } ins { background: #c8efc8 } del { background: #f8cfcf }
"""


def html_report(scores: Scores, comparisons: Sequence[Comparison], worst: int, max_pixels: int) -> str:
    sheets = sorted((each for each in comparisons if each.ted < 1), key=lambda each: each.ted)[:worst]
    return "\n".join(
        [
            '<!doctype html><html lang="en"><meta charset="utf-8"><title>Label reading scores</title>',
            f'<meta name="viewport" content="width=device-width"><style>{_STYLE}</style><h1>Label reading scores</h1>',
            *(f"<p>{line}</p>" for line in headlines(scores)),
            "<h2>Sheets by TED accuracy</h2>",
            _histogram([each.ted for each in comparisons]),
            "<h2>By term</h2>",
            _table(table_rows(scores), "figures"),
            "<h2>The worst sheets</h2><p><ins>Missed</ins> in the truth, <del>wrong</del> in the reading.</p>",
            *(_sheet(each, max_pixels) for each in sheets),
        ]
    )


def _histogram(teds: Sequence[float]) -> str:
    counts, _ = np.histogram(teds, 20, (0, 1))
    bars = [
        f'<rect x="{21 + 30 * n}" y="{170 - tall:.0f}" width="28" height="{tall:.0f}" fill="#3d6b4f"/>'
        f'<text x="{35 + 30 * n}" y="{165 - tall:.0f}">{count or ""}</text>'
        for n, (count, tall) in enumerate(zip(counts, 150 * counts / counts.max(), strict=True))
    ]
    ticks = [f'<text x="{20 + 60 * n}" y="188">{n / 10:g}</text>' for n in range(11)]
    axis = '<path d="M20 170H620" stroke="#888"/>'
    return f'<svg viewBox="0 0 640 195" role="img" aria-label="Histogram">{"".join([axis, *bars, *ticks])}</svg>'


def _table(rows: Sequence[Sequence[str]], kind: str = "") -> str:
    """The cells are HTML already."""
    header = "".join(f"<th>{cell}</th>" for cell in rows[0])
    body = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows[1:])
    return f'<table class="{kind}"><tr>{header}</tr>{body}</table>'


def _sheet(comparison: Comparison, max_pixels: int) -> str:
    truth, found = comparison.truth, comparison.found
    rows = [[term, *_differences(truth.get(term, ""), found.get(term, ""))] for term in truth | found]
    table = _table([["Term", "Truth", "Reading"], *rows])
    heading = f"<h3>{escape(comparison.sheet.name)}: {comparison.ted:.3f}</h3>"
    return f"{heading}<article>{_picture(comparison, max_pixels)}{table}</article>"


def _picture(comparison: Comparison, max_pixels: int) -> str:
    if comparison.sheet.image is None:
        return ""
    try:
        jpeg = open_image(comparison.sheet.image(), max_pixels).jpeg(1600, 70)
    except (VasculumError, OSError) as error:
        return f"<p>{escape(str(error))}</p>"
    return f'<img alt="The sheet" src="data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}">'


def _differences(truth: str, found: str) -> tuple[str, str]:
    left = right = ""
    for change, i, j, k, m in SequenceMatcher(None, truth, found).get_opcodes():
        ours, theirs = escape(truth[i:j]), escape(found[k:m])
        left += ours if change == "equal" or not ours else f"<ins>{ours}</ins>"
        right += theirs if change == "equal" or not theirs else f"<del>{theirs}</del>"
    return left, right
