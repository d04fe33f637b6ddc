"""A sheet of Excel's .xlsx, .xlsm, .xlsb and .xls, or of OpenDocument's .ods, through python-calamine."""

import datetime
import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from metrikos.importers import InputError, Request
from metrikos.importers.table import Cells, TableWriter, folded

# The rows that are not empty, by their numbers in the sheet.
Rows = dict[int, list[Any]]


def _is_number(cell: Any) -> bool:
    return isinstance(cell, int | float)


def _spells_a_number(text: str) -> bool:
    try:
        return math.isfinite(float(text))
    except ValueError:
        return False


def _text(cell: Any) -> str:
    """As the sheet shows it: 40210 has no decimals, and a date has no midnight."""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**63:
        return str(int(cell))
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return str(cell.date())
    return str(cell)


def _rows_of(book: Any, sheet: str, skip: int) -> Rows:
    """The library gives an empty string for an empty cell, and for an error such as #N/A."""
    cells = book.get_sheet_by_name(sheet).to_python(skip_empty_area=False)
    rows = {n: row for n, row in enumerate(cells, 1) if n > skip and row.count("") < len(row)}
    margin = (
        next((k for k in range(len(cells[0])) if any(row[k] != "" for row in rows.values())), 0) if rows else 0
    )
    return {n: row[margin:] for n, row in rows.items()} if margin else rows


def _choose_sheet(request: Request, book: Any) -> tuple[str, str, Rows]:
    """Returns the sheet, the start of the selector that named it, and its rows."""
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    name, colon, _ = request.selector.partition(":")
    named = [sheet.name for sheet in sheets if folded(sheet.name) == folded(name)]
    if named and colon:
        return named[0], name + colon, _rows_of(book, named[0], request.skip)
    visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    filled = ((sheet, _rows_of(book, sheet, request.skip)) for sheet in visible)
    sheet, rows = next(((sheet, rows) for sheet, rows in filled if rows), ("", {}))
    is_column = folded(request.selector) in {
        folded(_text(cell)) for row in list(rows.values())[:20] for cell in row
    }
    if named and not is_column:
        return named[0], name, rows if named[0] == sheet else _rows_of(book, named[0], request.skip)
    listed = ", ".join(f"'{sheet.name}'" for sheet in sheets)
    if colon and not is_column and "," not in name:
        raise InputError(f"{request.file} has no sheet '{name}'; its sheets are {listed}")
    if len(visible) > 1 and rows:
        request.note(f"the sheet '{sheet}' is read, of {listed}; name another as {request.file}:SHEET:COLUMN")
    return sheet, "", rows


def _take_headings(request: Request, rows: Rows, selector: str) -> list[str]:
    """Removes the header from the rows, and any titles above it."""
    numbers, width = list(rows)[:200], len(next(iter(rows.values())))
    names = [name for name in selector.split(",") if name and not (name.strip().isdigit() and len(name) < 4)]
    filled = [width - rows[n].count("") for n in numbers]

    def has_names(n: int) -> bool:
        texts = [_text(cell) for cell in rows[n]]
        return any(all(folded(name) in map(folded, texts) for name in choice) for choice in (names, [selector]))

    def is_title(k: int) -> bool:
        return filled[k] == 1 and max(filled) > 1 and not any(map(_is_number, rows[numbers[k]]))

    named = next((n for n in numbers if has_names(n)), None) if names and request.header != "no" else None
    top = named or next(n for k, n in enumerate(numbers) if not is_title(k))
    for n in numbers[: numbers.index(top)]:
        request.note(f"skipped row {n}, above the data")
        del rows[n]
    first = rows[top]
    if request.header or names:
        is_header = request.header != "no"
    else:
        is_header = _is_header(request, first, [rows[n] for n in numbers if n > top], top)
    return [_text(cell).strip() for cell in rows.pop(top)] if is_header else [""] * width


def _is_header(request: Request, first: list[Any], below: list[list[Any]], number: int) -> bool:
    def is_word(cell: Any) -> bool:
        return isinstance(cell, str) and cell != "" and not _spells_a_number(cell)

    of_numbers = [k for k in range(len(first)) if any(_is_number(row[k]) for row in below)]
    if any(is_word(first[k]) for k in of_numbers):
        if any(_is_number(first[k]) for k in of_numbers):  # the word may be a marker, such as NA
            request.note(f"row {number} is read as a header; if it is data, give --header no")
        return True
    if not of_numbers:
        if len(first) == 1 and request.purpose != "describe":
            request.note(f"the first row, '{first[0]}', is read as a header; if it is data, give --header no")
        return True
    if not any(_is_number(cell) for cell in first) and any(
        isinstance(cell, str) and cell for cell in first[1:]
    ):
        return True  # headings such as years, stored as text
    if first[0] != "" and 0 in of_numbers and not any(isinstance(cell, datetime.date) for cell in first):
        return False
    steps = {
        first[k] - first[k - 1] for k in of_numbers[1:] if _is_number(first[k]) and _is_number(first[k - 1])
    }
    years = all(_is_number(first[k]) and 1800 <= first[k] <= 2200 for k in of_numbers)
    if first[0] == "" or years or (steps == {1} and len(of_numbers) > 2):
        if request.purpose == "describe":
            return True
        raise InputError(f"{request.file}: row {number} could be data or a header; give --header yes or no")
    return any(isinstance(cell, datetime.date) for cell in first[1:])


def _column(cells: Sequence[Any]) -> Cells:
    """One with any text is all text. The program knows the missing markers, and reads the numbers among them."""
    if not all(cell == "" or _is_number(cell) for cell in cells):
        return Cells(np.array([_text(cell) for cell in cells], object))
    return Cells(np.array([cell or 0 for cell in cells], float), np.array([cell == "" for cell in cells], bool))


def _columns(rows: Rows, width: int) -> list[Cells]:
    return [_column([row[k] for row in rows.values()]) for k in range(width)]


def _are_words(cells: Cells) -> bool:
    return cells.is_text and not any(map(_spells_a_number, cells.values))


def convert(request: Request, out: Any) -> None:
    with open(request.file, "rb") as file:
        book = CalamineWorkbook.from_filelike(file)
    sheet, prefix, rows = _choose_sheet(request, book)
    if not rows:
        raise InputError(f"{request.file} has no cells{f' in the sheet {sheet!r}' if sheet else ''}")
    selector = request.selector.removeprefix(prefix)
    filled = list(rows)
    headings = _take_headings(request, rows, selector)
    first_of_data = filled[-len(rows) - 1] + 1 if any(headings) else min(rows, default=1)
    columns = _columns(rows, len(headings))
    span = range(first_of_data, max(rows, default=0) + 1)
    empty = [n for n in span if n not in rows]
    if empty and request.allows_gaps and not any(map(_are_words, columns)):
        # To leave out a row of gaps would shift the later rows against those of another file.
        rows = {n: rows.get(n, [""] * len(headings)) for n in span}
        columns = _columns(rows, len(headings))
    elif empty:
        request.note(
            f"skipped {len(empty)} empty {'row, at' if len(empty) == 1 else 'rows, from'} row {empty[0]}"
        )
    texts = [k for k, cells in enumerate(columns) if cells.is_text]
    table = TableWriter(request, out, headings, len(rows), selector, texts)
    out.attrs["metrikos_row_numbers"] = np.array(list(rows), "i4")
    is_total = re.compile(table.total_pattern, re.IGNORECASE).search
    table.keep_totals(
        [cell for k in table.naming for cell in enumerate(columns[k].values) if is_total(cell[1])]
    )
    if request.purpose != "keep":
        out.attrs["metrikos_sheet"] = prefix
    for k, (heading, cells) in enumerate(zip(headings, columns, strict=True)):
        table.write(k, 0, cells)
        is_blank = not heading and cells.nulls is not None and cells.nulls.all()
        if is_blank or (k == 0 and ((not heading and any(headings)) or _are_words(cells))):
            table.mark(k, "labels")
