"""Where one label ends and the next begins."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from vasculum_reader.text.tagger import Tagging
from vasculum_reader.text.tags import KINDS, Tag
from vasculum_reader.text.tokens import Gap, Token

AIDS = [KINDS.index("ruler"), KINDS.index("chart")]
_COLLECTORS, _SLIP, _TYPE = (KINDS.index(kind) for kind in ("collector", "determination", "type"))
_OPENS, _OPENS_ANOTHER_OF_ITS_KIND = 0.5, 0.85


def opening_rows(tagging: Tagging, rows: list[int], tokens: Sequence[Token]) -> list[int]:
    """`rows` holds each row's first token. The tagger's word is taken, and then what a label cannot hold twice."""
    kinds = tagging.kinds.argmax(1)
    gaps = np.array([tokens[first].gap for first in rows])
    goes_on = (kinds == np.roll(kinds, 1)) & np.isin(kinds, (_COLLECTORS, _TYPE))
    opens = tagging.opens_label > np.where(goes_on, _OPENS_ANOTHER_OF_ITS_KIND, _OPENS)
    is_aid = np.isin(kinds, AIDS)
    opens = np.where(is_aid | np.roll(is_aid, 1), is_aid != np.roll(is_aid, 1), opens) | (gaps == Gap.REGION)

    def rows_with(tag: Tag) -> NDArray[np.bool_]:
        return np.asarray(np.maximum.reduceat(tagging.tags[:, tag], rows) > 0.8)

    named, signed, collected = rows_with(Tag.TAXON), rows_with(Tag.DETERMINER), rows_with(Tag.COLLECTOR)
    headed = rows_with(Tag.HEADING)
    likelihood = (
        tagging.opens_label + 0.3 * (gaps == Gap.BLANK_ROW) + 0.1 * (headed & ~np.roll(headed, 1)) + 0.05 * named
    )
    for first, stop in pairwise([*np.flatnonzero(opens).tolist(), len(rows)]):
        people = collected if _COLLECTORS in kinds[first:stop] else signed
        opens[_repeats(named, people, likelihood, first, stop)] = True
    return list(np.flatnonzero(opens).tolist())


def _repeats(
    named: NDArray[np.bool_], people: NDArray[np.bool_], likelihood: NDArray[np.floating], first: int, stop: int
) -> list[int]:
    """Cuts rows in which a name and its people come round again, each time at the likeliest row between."""
    cuts: list[int] = []
    seen: set[str] = set()
    whole_at = again_at = 0
    for row in range(first, stop):
        again_at = again_at if seen else row
        marks = (("name", named), ("people", people))
        seen |= {what for what, rows in marks if rows[row] and (row == first or not rows[row - 1])}
        if len(seen) == 2:
            cuts += [whole_at + int(likelihood[whole_at : again_at + 1].argmax())] if whole_at else []
            whole_at, seen = row + 1, set()
    return cuts
