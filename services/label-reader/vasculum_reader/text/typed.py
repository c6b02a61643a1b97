"""Label text that was typed in, or read by another program."""

import unicodedata

from vasculum_reader.page import Line, Page, Region


def page_from_text(text: str) -> Page:
    """One region with no box: where one label ends and the next begins is for the tagger to say."""
    return Page([Region([[Line(line)] for line in unicodedata.normalize("NFC", text).splitlines()])])
