"""A sheet of Excel's .xlsx, .xlsm, .xlsb and .xls, or of OpenDocument's .ods, through python-calamine."""

import datetime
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
        return isinstance(cell, str) and cell != "" and cell not in request.missing

    of_numbers = [k for k in range(len(first)) if any(_is_number(row[k]) for row in below)]
    if any(is_word(first[k]) for k in of_numbers):
        return True
    if not of_numbers:
        if len(first) == 1 and request.purpose == "read":
            request.note(f"the first row, '{first[0]}', is read as a header; if it is data, give --header no")
        return True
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


def _column(cells: Sequence[Any], missing: set[str]) -> tuple[Cells, int | None]:
    """Also gives the index of the first cell that is not a number, if there is one."""
    nulls = [cell in missing or (isinstance(cell, str) and not cell.strip()) for cell in cells]
    word = next((k for k, cell in enumerate(cells) if not nulls[k] and not _is_number(cell)), None)
    present = zip(cells, nulls, strict=True)
    if word is None:
        return Cells(
            np.array([0 if null else cell for cell, null in present], float), np.array(nulls, bool)
        ), None
    return Cells(np.array(["" if null else _text(cell) for cell, null in present], object)), word


def convert(request: Request, out: Any) -> None:
    with open(request.file, "rb") as file:
        book = CalamineWorkbook.from_filelike(file)
    sheet, prefix, rows = _choose_sheet(request, book)
    if not rows:
        raise InputError(f"{request.file} has no cells{f' in the sheet {sheet!r}' if sheet else ''}")
    selector = request.selector.removeprefix(prefix)
    headings = _take_headings(request, rows, selector)
    table = TableWriter(request, out, headings, len(rows), selector)
    if request.purpose != "keep":
        out.attrs["metrikos_sheet"] = prefix
    numbers, columns, labels = list(rows), [], set()
    for k, heading in enumerate(headings):
        cells, word = _column([row[k] for row in rows.values()], set(request.missing))
        table.write(k, 0, cells)
        columns.append(cells)
        if word is not None:
            why = f"has the text '{cells.values[word][:80]}' in row {numbers[word]}, where a number is needed"
            table.mark(k, "not_numbers", why)
        is_blank = not heading and cells.nulls is not None and cells.nulls.all()
        has_numbers = any(_is_number(row[k]) for row in rows.values())
        if is_blank or (k == 0 and (not has_numbers or (not heading and any(headings)))):
            table.mark(k, "labels")
            labels.add(k)
    table.mark_totals(columns, labels, numbers)
