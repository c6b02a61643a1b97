"""Bounds the regular expressions that users give for catalogue numbers."""

import math
import re

_MOST_COPIES = 100_000
_REPEAT = re.compile(r"(\)?)(?:\+|\{(\d+))")


def check_repeats(pattern: str) -> None:
    """The `regex` module writes out each repeat when it compiles, so a few nested ones take all memory."""
    repeats = _REPEAT.findall("".join(pattern.split()))
    copies = math.prod(max(1, int(least or 1) + bool(of_group)) for of_group, least in repeats)
    if copies > _MOST_COPIES:
        raise ValueError("repeats far more often than any catalogue number needs")
    if "\n" in pattern.strip():  # a comment could stand within a repeat
        raise ValueError("must be on one line")
