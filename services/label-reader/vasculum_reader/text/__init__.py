"""From the text seen on a sheet to a reading."""

from vasculum_reader.text.interpreter import Interpreter
from vasculum_reader.text.typed import page_from_text

__all__ = ["Interpreter", "page_from_text"]
