"""Tables of text, for a terminal, Markdown or a spreadsheet."""

import math
import re
from dataclasses import dataclass, field
from typing import Self

from metrikos.tools import harness


class Number(str):
    """A number as people read it. A CSV file gets its `value` instead."""

    value: float

    def __new__(cls, text: str, value: float) -> Self:
        number = super().__new__(cls, text)
        number.value = value
        return number


def rounded(value: float | None, unit: str = "") -> str:
    """Three digits, without an exponent."""
    if value is None or not math.isfinite(value):
        return ""
    return Number(f"{value:.{max(0, 2 - math.floor(math.log10(abs(value) or 1)))}f}{unit}", value)


def whole(value: int) -> str:
    return Number(f"{value:,}", value)


def percent(value: float | None) -> str:
    """A CSV file gets the fraction."""
    return "" if value is None else Number(f"{value:.0%}", value)


def share(value: float | None) -> str:
    """A share of the ceiling, which is flagged above 100%. OVER_CEILING explains the flag."""
    return Number(f"{value:.0%} (!)", value) if value is not None and value > 1 else percent(value)


OVER_CEILING = "(!): faster than the ceiling, so that was no bound in this run. Do not quote the share."


def printable(text: str) -> str:
    """One line, with no character that steers a terminal, reorders text, or is barred from XML or UTF-8."""
    return harness.of_text("printable", text.replace("\n", " "))


def _csv_cell(cell: str) -> str:
    if isinstance(cell, Number):
        return str(cell.value) if isinstance(cell.value, int) else f"{cell.value:.6g}"
    return cell if re.fullmatch(r"(-([\d.]+|inf))?", cell) else harness.of_text("csv_text", printable(cell))


def _single_spaced(text: str) -> str:
    return " ".join(printable(text).split())


def markdown_text(text: str) -> str:
    """Text that Markdown shows as it is."""
    return harness.of_text("markdown_text", _single_spaced(text))


@dataclass
class Table:
    headings: list[str]
    rows: list[list[str]] = field(default_factory=list)

    def without_empty_columns(self, keep: int = 0) -> "Table":
        """The first `keep` stay in any case."""
        used = [k for k in range(len(self.headings)) if k < keep or any(row[k] for row in self.rows)]
        return Table([self.headings[k] for k in used], [[row[k] for k in used] for row in self.rows])

    def text(self) -> str:
        return harness.of_rows("text_table", [self.headings, *self.rows])

    def markdown(self) -> str:
        return harness.of_rows(
            "markdown_table", [list(map(_single_spaced, row)) for row in [self.headings, *self.rows]]
        )

    def csv(self) -> str:
        """Text that a spreadsheet would take for a formula follows an apostrophe."""
        return "".join(",".join(map(_csv_cell, row)) + "\n" for row in [self.headings, *self.rows])
