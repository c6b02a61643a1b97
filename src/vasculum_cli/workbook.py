"""Writes records as an Excel workbook, a row at a time."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import BinaryIO

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import PatternFill

from vasculum.errors import TooLarge
from vasculum.tables import EXCEL_ROWS

_MOST_ROWS = EXCEL_ROWS - 1  # below the header
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def save_workbook(file: BinaryIO, columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> None:
    """Unlike a CSV file it keeps leading zeros and partial dates when it is opened. Unsure values are yellow."""
    workbook, yellow = Workbook(write_only=True), PatternFill("solid", fgColor="FFF2A8")
    sheet = workbook.create_sheet("Records")
    sheet.freeze_panes, sheet.sheet_format.defaultColWidth = "B2", 24

    def cell(value: object, is_unsure: bool) -> object:
        made = WriteOnlyCell(sheet, _NOT_IN_XML.sub(" ", value) if isinstance(value, str) else value)
        if isinstance(value, str):
            made.data_type = "s"  # never a formula
        if is_unsure:
            made.fill = yellow
        return made

    sheet.append(columns)
    for count, row in enumerate(rows, 1):
        if count > _MOST_ROWS:
            raise TooLarge(f"A workbook holds at most {_MOST_ROWS:,} records. Write a .csv file.")
        unsure = str(row["unsure"]).split(" | ")
        sheet.append([cell(row.get(column), column in unsure) for column in columns])
    workbook.save(file)
