"""Tree-edit-distance accuracy with the costs of Donut's own evaluator (Kim et al. 2022)."""

from collections.abc import Mapping
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein


class _Node(NamedTuple):
    text: str
    is_value: bool

    @property
    def cost(self) -> int:
        """Of adding or removing it."""
        return len(self.text) if self.is_value else 1


def ted_accuracy(found: Mapping[str, object], truth: Mapping[str, object]) -> float:
    """max(0, 1 - TED(found, truth) / TED(empty, truth)). An empty truth is matched only by an empty record."""
    ours, theirs = _nodes(found), _nodes(truth)
    if not theirs:
        return float(not ours)
    return max(0.0, 1 - _distance(ours, theirs) / sum(node.cost for node in theirs))


def _nodes(record: Mapping[str, object]) -> list[_Node]:
    """The tree below the root in post-order: each value, then its key."""
    filled = {key: text for key, value in record.items() if value is not None and (text := str(value).strip())}
    keys = sorted(filled, key=lambda key: (len(key), key))
    return [node for key in keys for node in (_Node(filled[key], True), _Node(key, False))]


def _change(one: _Node, other: _Node) -> int:
    if one.is_value and other.is_value:
        return Levenshtein.distance(one.text, other.text)
    if one.is_value or other.is_value:
        return 1 + (one if one.is_value else other).cost
    return int(one.text != other.text)


def _distance(ours: list[_Node], theirs: list[_Node]) -> int:
    """Zhang and Shasha's recurrence, which is this short because each key has one child."""
    table = [[0]]
    for other in theirs:
        table[0].append(table[0][-1] + other.cost)
    for i, one in enumerate(ours, 1):
        table.append([table[i - 1][0] + one.cost])
        for j, other in enumerate(theirs, 1):
            below = _children(None if one.is_value else ours[i - 2], None if other.is_value else theirs[j - 2])
            matched = table[i - 2 + one.is_value][j - 2 + other.is_value] + below + _change(one, other)
            table[i].append(min(matched, table[i - 1][j] + one.cost, table[i][j - 1] + other.cost))
    return table[-1][-1]


def _children(one: _Node | None, other: _Node | None) -> int:
    return _change(one, other) if one and other else sum(node.cost for node in (one, other) if node)
