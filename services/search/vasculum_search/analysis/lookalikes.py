"""Pairs of sheets whose vectors are nearly equal, found without comparing all with all."""

import math

import numpy as np

from vasculum.wire.analysis import LOOKALIKE, Lookalikes
from vasculum_search.analysis.sheets import Sheets, most_similar

_CELLS_A_SHEET = 4
_PARTNERS = 4  # enough to chain any number of copies into one group
_ALL_WITH_ALL = 5000


def find_lookalikes(sheets: Sheets, collection: str) -> Lookalikes:
    """Each sheet joins the cells of its nearest few pivots. Two copies of an image all but surely share one."""
    if len(sheets.rows) < 2:
        return Lookalikes(pairs=[])
    pivots = sheets.rows[: 4 * math.isqrt(len(sheets.rows)) if len(sheets.rows) > _ALL_WITH_ALL else 1]
    _, cells = most_similar(sheets.rows, pivots, _CELLS_A_SHEET)
    order = np.argsort(cells, axis=None, kind="stable")
    ours = np.array([name == collection for name, _ in sheets.keys])
    pairs: set[tuple[int, int]] = set()
    for members in np.split(order // cells.shape[1], np.cumsum(np.bincount(cells.ravel()))):
        asking = members[ours[members]]
        if len(asking):
            similarities, nearest = most_similar(sheets.rows[asking], sheets.rows[members], _PARTNERS + 1)
            for row, column in np.argwhere((similarities >= LOOKALIKE) & (members[nearest] != asking[:, None])):
                pairs.add((int(asking[row]), int(members[nearest[row, column]])))
    once = [(one, other) for one, other in sorted(pairs) if one < other or (other, one) not in pairs]
    return Lookalikes(pairs=[(sheets.reference(one), sheets.reference(other)) for one, other in once])
