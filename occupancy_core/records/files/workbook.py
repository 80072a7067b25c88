"""Spreadsheets as delimited text, so that every table goes through one reader."""

import csv
import datetime
import io
import re
import zipfile
from collections.abc import Iterator

from occupancy_core.records.files import limits
from occupancy_core.results import InputError

_DIMENSION = re.compile(rb'<(?:\w+:)?dimension ref="(?:\w+:)?([A-Z]+)(\d+)"')
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]+)(\d+)"[^>]*(?<!/)>')


def sheets_as_csv(name: str, data: bytes) -> Iterator[tuple[str, bytes]]:
    """Each visible sheet's name and contents. Rows keep their numbers."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    can_merge = b"opendocument" not in data[:200]
    try:
        if data[:2] == b"PK":
            _check_extent(name, data)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for sheet in workbook.sheets_metadata:
            if sheet.visible == SheetVisibleEnum.Visible:
                cells = workbook.get_sheet_by_name(sheet.name, load_merged_cells=can_merge)
                rows = cells.to_python(skip_empty_area=False)
                _fill_down(rows, cells.merged_cell_ranges if can_merge else [])
                text = io.StringIO()
                csv.writer(text).writerows(map(_as_text, row) for row in rows)
                yield sheet.name, text.getvalue().encode("utf-8-sig")
    except (CalamineError, zipfile.BadZipFile):
        raise InputError(
            f"{name} is damaged, needs a password or is not a spreadsheet. Save it as CSV."
        ) from None


def _fill_down(rows: list[list], merged: list[tuple[tuple[int, int], tuple[int, int]]]) -> None:
    """A date or a place merged down several rows belongs to each of them."""
    for (top, column), (bottom, _) in merged:
        for row in rows[top + 1 : bottom + 1]:
            # A header or a title merged downwards makes no new row.
            if column < len(row) and any(row):
                row[column] = rows[top][column]


def _as_text(cell: object) -> object:
    if isinstance(cell, float) and cell.is_integer():
        return int(cell)
    if isinstance(cell, datetime.datetime):
        # Excel keeps times as fractions of a day, so 09:00 can come back as 08:59:59.999.
        return (cell + datetime.timedelta(milliseconds=500)).replace(microsecond=0)
    return " ".join(cell.splitlines()) if isinstance(cell, str) else cell


def _check_extent(name: str, data: bytes) -> None:
    """A sheet is loaded as a full rectangle, so one far-flung cell could exhaust the memory."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    for part in archive.namelist():
        if part.startswith("xl/worksheets/") and part.endswith(".xml"):
            xml = archive.read(part)
            columns, rows = _extent(_DIMENSION.findall(xml[:4096]))
            # The stated extent is optional, and includes cells that are only formatted.
            if not 1 < columns * rows <= limits.MAX_WORKBOOK_CELLS:
                columns, rows = _extent(_FILLED_CELL.findall(xml))
                limits.check_count(name, columns, limits.MAX_COLUMNS, "columns")
                limits.check_count(name, columns * rows, limits.MAX_WORKBOOK_CELLS, "cells")


def _extent(cells: list[tuple[bytes, bytes]]) -> tuple[int, int]:
    last = max({letters for letters, _ in cells}, key=lambda c: (len(c), c), default=b"")
    columns = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(last)))
    return columns, max((int(row) for _, row in cells), default=0)
