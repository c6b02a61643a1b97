"""Bounds the regular expressions that users give for catalogue numbers."""

import math
import re

_MOST_COPIES = 100_000
_REPEAT = re.compile(r"([)\s]?)(?:\+|\{([\d\s]*)(#?))")  # a space or a comment may stand between a group and its repeat


def check_repeats(pattern: str) -> None:
    """The `regex` module writes out each repeat when it compiles, so a few nested ones take all memory."""
    of_groups: list[int] = []
    of_letters: list[int] = []
    for after_group, least, comment in _REPEAT.findall(pattern):
        if comment:
            raise ValueError("has a comment within a repeat")
        (of_groups if after_group else of_letters).append(int("".join(least.split()) or 1))
    if math.prod(count + 1 for count in of_groups) * max(1, sum(of_letters)) > _MOST_COPIES:
        raise ValueError("repeats far more often than any catalogue number needs")
