import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vasculum_reader.sheet.decoding import decode
from vasculum_reader.sheet.letters import LetterModel
from vasculum_reader.sheet.spelling import Likelihoods, SymbolSums

CHARACTERS = ["", *map(chr, range(32, 127)), "é", "°", "º"]
LETTERS = LetterModel()


def frames(*steps):
    """A step is certain text, or the chances of characters at one frame. A blank frame follows each character."""
    rows = []
    for step in steps:
        for chances in [{character: 1} for character in step] if isinstance(step, str) else [step]:
            rows += [[chances.get(character, 0) for character in CHARACTERS], [c == "" for c in CHARACTERS]]
    return np.array(rows, np.float32)


def read(*steps):
    return "".join(glyph.character for glyph in decode(frames(*steps), CHARACTERS, LETTERS))


@given(st.lists(st.text("abcxyzABCXYZé0123456789-()", min_size=1, max_size=9), min_size=1, max_size=4))
def test_what_the_ink_leaves_in_no_doubt_is_never_changed(words):
    assert read(" ".join(words)) == " ".join(words)


def test_likely_letters_settle_a_doubt_and_the_doubt_stays_visible():
    glyphs = decode(frames("BOTANICAL ", {"C": 0.7, "G": 0.3}, "ARDEN"), CHARACTERS, LETTERS)
    assert "".join(glyph.character for glyph in glyphs) == "BOTANICAL GARDEN"
    assert glyphs[10].certainty == pytest.approx(0.3)


def test_a_doubtful_digit_is_left_to_the_ink():
    assert read("No. 72", {"1": 0.55, "4": 0.45}, "0") == "No. 7210"


@pytest.mark.parametrize(
    ("steps", "text"),
    [
        (["Name.....Salix.. ..lanata L."], "Name Salix lanata L."),
        (["No.___17___"], "No. 17"),
        (["N.L. Berg, .5 km"], "N.L. Berg, .5 km"),
        (["Nº 4, 61º 20'"], "Nº 4, 61° 20'"),
        (["Sali", {"X": 0.6, "x": 0.4}, " McCoy"], "Salix McCoy"),
        (["Salix", {"": 1}, {"": 1}, {"": 1}, "lanata"], "Salix lanata"),
    ],
)
def test_spaces_case_and_signs(steps, text):
    assert read(*steps) == text


@given(st.integers(0, 999), st.lists(st.text("ab", max_size=4), min_size=1, max_size=5))
def test_a_likelihood_is_the_sum_over_every_alignment(seed, candidates):
    options = ["", "a", "b"]
    chances = np.random.default_rng(seed).dirichlet([1, 1, 1], 5)
    totals = dict.fromkeys(candidates, 0.0)
    for path in itertools.product(range(3), repeat=5):
        if (text := "".join(options[index] for index, _ in itertools.groupby(path))) in totals:
            totals[text] += math.prod(chances[range(5), path])
    probabilities = SymbolSums(CHARACTERS)(frames(*(dict(zip(options, row, strict=True)) for row in chances))[::2])
    scores = Likelihoods(probabilities, [0])(0, 1, candidates)
    assert np.exp(scores) == pytest.approx([totals[text] for text in candidates], abs=1e-6)
