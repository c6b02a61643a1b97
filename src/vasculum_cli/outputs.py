"""Checks the file that a command is to write, before the work begins."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

from vasculum.errors import BadInput, Conflict, Forbidden, NotFound

Format = TypeVar("Format", bound=str)

_SPREADSHEETS = (".xlsx", ".xls", ".ods", ".numbers")


def check_new(file: Path | None) -> None:
    if file is None:
        return
    if file.exists():
        raise Conflict(f"{file} exists already. Remove it or name another file.")
    if not file.parent.is_dir():
        raise NotFound(f"There is no folder {file.parent} to write {file.name} in.")
    if not os.access(file.parent, os.W_OK):
        raise Forbidden(f"You may not write in {file.parent.absolute()}.")


def format_by_ending(file: Path | None, endings: Mapping[str, Format]) -> Format | None:
    """A spreadsheet program would refuse anything else under one of its own endings."""
    ending = file.suffix.lower() if file else ""
    if ending in _SPREADSHEETS and ending not in endings:
        raise BadInput(f"This command writes no {ending} file. Use one of {', '.join(endings)}.")
    return endings.get(ending)
