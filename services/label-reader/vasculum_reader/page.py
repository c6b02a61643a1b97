"""What was seen on a sheet, before any of it is understood: the hand-over from pixels to text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from vasculum.reading import Barcode, Box, LabelKind

OMISSION = "[…]"
"""Stands for words in a script that could not be read."""


@dataclass(frozen=True)
class Line:
    """One run of text. Text that was typed in, not seen, has nothing but `text`."""

    text: str
    box: Box | None = None
    certainties: Sequence[float] = ()
    """The recogniser's probability for each character of `text`."""
    offsets: Sequence[float] = ()
    """Where each character's centre lies along the line, from 0 to 1 in reading direction."""
    likelihoods: Callable[[int, int, Sequence[str]], Sequence[float]] | None = None
    """For `text[start:end]`, the recogniser's log probability that the ink there spells each candidate.

    Letter case, accents, spaces, full stops and underscores do not count.
    """


@dataclass(frozen=True)
class Region:
    """One piece of paper, stamp or printed aid, with its rows in reading order and each row's runs left to right."""

    rows: Sequence[Sequence[Line]]
    box: Box | None = None
    rotation: int = 0
    kind: LabelKind | None = None
    """Set only where the pixels tell: ruler, chart or barcode. The text decides the rest."""


@dataclass(frozen=True)
class Page:
    regions: Sequence[Region]
    barcodes: Sequence[Barcode] = ()
    warnings: Sequence[str] = field(default_factory=tuple)
