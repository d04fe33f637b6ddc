"""Tables of text, for a terminal, Markdown or a spreadsheet."""

import csv
import io
import math
import re
from dataclasses import dataclass, field
from typing import Self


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
    barred = "[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
    return re.sub(barred, "\ufffd", re.sub("[\t\n]", " ", text))


def _csv_cell(cell: str) -> str:
    if isinstance(cell, Number):
        return str(cell.value) if isinstance(cell.value, int) else f"{cell.value:.6g}"
    is_formula = re.match(r"\s*[=+@-]", cell) and not re.fullmatch(r"-([\d.]+|inf)", cell)
    return printable(f"'{cell}" if is_formula else cell)


def markdown_text(text: str) -> str:
    """Text that Markdown shows as it is."""
    return re.sub(r"[\\|*`<>\[\]&]", r"\\\g<0>", " ".join(printable(text).split()))


@dataclass
class Table:
    headings: list[str]
    rows: list[list[str]] = field(default_factory=list)

    def without_empty_columns(self, keep: int = 0) -> "Table":
        """The first `keep` stay in any case."""
        used = [k for k in range(len(self.headings)) if k < keep or any(row[k] for row in self.rows)]
        return Table([self.headings[k] for k in used], [[row[k] for k in used] for row in self.rows])

    def text(self) -> str:
        widths = [max(map(len, column)) for column in zip(self.headings, *self.rows, strict=True)]
        lines = [self.headings, ["-" * width for width in widths], *self.rows]
        return "".join(
            "  ".join(map(str.ljust, map(printable, line), widths)).rstrip() + "\n" for line in lines
        )

    def markdown(self) -> str:
        def line(cells: list[str]) -> str:
            return "| " + " | ".join(map(markdown_text, cells)) + " |\n"

        return line(self.headings) + "|---" * len(self.headings) + "|\n" + "".join(map(line, self.rows))

    def csv(self) -> str:
        """Text that a spreadsheet would take for a formula follows an apostrophe."""
        out = io.StringIO()
        csv.writer(out, lineterminator="\n").writerows(
            map(_csv_cell, row) for row in [self.headings, *self.rows]
        )
        return out.getvalue()
