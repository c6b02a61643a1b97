"""Reads a date that the recogniser garbled, by asking which real date fits the ink best."""

import math
from datetime import date

from vasculum_reader.text.document import Document

_MONTHS = """january jan february feb march mar april apr may june jun july jul august aug september sept sep
october oct november nov december dec""".split()  # noqa: SIM905
_FORMS = ("{month} {day}, {year}", "{day} {month} {year}")


def likeliest_date(document: Document, start: int, end: int, slack: float) -> tuple[str, float] | None:
    """A date with an English month, and how doubtful it is, from 0 to 1. Each part is settled in turn.

    `slack` is how many nats worse than the recogniser's own reading it may fit.
    """
    read = document.likelihoods(start, end, [document.text[start:end]]) if 8 <= end - start <= 24 else None
    if not read:
        return None
    choices = {"year": [str(year) for year in range(1800, date.today().year + 1)], "month": _MONTHS}
    choices["day"] = [str(day) for day in range(1, 32)]
    results = []
    for form in _FORMS:
        parts = {"year": "1950", "month": "may", "day": "15"}
        chances, fit = {}, 0.0
        for part in ("year", "month", "day", "year"):
            fits = document.likelihoods(start, end, [form.format(**parts | {part: each}) for each in choices[part]])
            scores = [fit + _prior(each) for fit, each in zip(fits or (), choices[part], strict=True)]
            fit, parts[part] = max(zip(scores, choices[part], strict=True))
            chances[part] = 1 / sum(math.exp(score - fit) for score in scores)
        results.append((fit, form.format(**parts), 1 - math.prod(chances.values())))
    fit, text, doubt = max(results)
    misfit = (read[0] - fit) / slack
    return (text, max(doubt, misfit)) if misfit < 1 else None


def _prior(part: str) -> float:
    """Most of the world's specimens were gathered after 1880."""
    return -2.0 if len(part) == 4 and part < "1880" else 0.0
