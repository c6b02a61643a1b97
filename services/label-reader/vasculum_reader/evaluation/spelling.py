"""Gives the truth's dates and numbers the spelling that a reading has, whatever a spreadsheet did to them."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import partial

from vasculum.dates import DateOrder, parse_date
from vasculum.errors import BadInput
from vasculum_reader.engines.fields import DATE_PARTS, METRES

_HEIGHTS = (METRES, "maximumElevationInMeters")
NUMBERS = (*_HEIGHTS, "decimalLatitude", "decimalLongitude", *DATE_PARTS)
_STRAY_SHARE = 0.05


def respell(records: Sequence[dict[str, str]]) -> None:
    """In place. A few stray values stay as they are; a column of them would falsify the scores, and is refused."""
    orders = {date.order for record in records if (date := parse_date(record.get("eventDate", "")))} - {None}
    _respell(records, "eventDate", partial(_date, order=orders.pop() if len(orders) == 1 else None), "1934-04-17")
    for term in NUMBERS:
        _respell(records, term, partial(_number, may_be_thousands=term in _HEIGHTS), "1200 or -12.5")


def _respell(records: Sequence[dict[str, str]], term: str, spell: Callable[[str], str | None], example: str) -> None:
    filled, strays = [record for record in records if term in record], []
    for record in filled:
        if spelled := spell(unicodedata.normalize("NFKC", record[term])):
            record[term] = spelled
        elif re.search(r"\d", record[term]):
            strays.append(record[term])
    if len(strays) > _STRAY_SHARE * len(filled):
        raise BadInput(f"{len(strays)} values of {term} are unclear, such as '{strays[0]}'. Write them like {example}.")


def _date(text: str, order: DateOrder | None) -> str | None:
    date = parse_date(text, order)
    return date.iso if date and not date.doubts else None


def _number(text: str, may_be_thousands: bool) -> str | None:
    plain = text.replace("−", "-").replace(" ", "").replace(",", ".")
    if may_be_thousands and re.fullmatch(r"[1-9]\.\d{3}", plain):
        return None
    if re.fullmatch(r"[-+]?\d+(\.\d+)?[eE][-+]?\d+", plain):
        return f"{float(plain):.12g}"
    return plain if re.fullmatch(r"[-+]?\d+(\.\d+)?", plain) else None
