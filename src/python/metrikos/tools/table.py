"""Tables of text, for a terminal, Markdown or a spreadsheet."""

import csv
import io
import math
import re
from dataclasses import dataclass, field


def rounded(value: float | None, unit: str = "") -> str:
    """Three digits, without an exponent."""
    if value is None or not math.isfinite(value):
        return ""
    return f"{value:.{max(0, 2 - math.floor(math.log10(abs(value) or 1)))}f}{unit}"


def percent(value: float | None) -> str:
    return "" if value is None else f"{value:.0%}"


@dataclass
class Table:
    headings: list[str]
    rows: list[list[str]] = field(default_factory=list)

    def text(self) -> str:
        widths = [max(map(len, column)) for column in zip(self.headings, *self.rows, strict=True)]
        lines = [self.headings, ["-" * width for width in widths], *self.rows]
        return "".join("  ".join(map(str.ljust, line, widths)).rstrip() + "\n" for line in lines)

    def markdown(self) -> str:
        def line(cells: list[str]) -> str:
            return (
                "| "
                + " | ".join(re.sub(r"[\\|*`<>\[\]&]", r"\\\g<0>", " ".join(cell.split())) for cell in cells)
                + " |\n"
            )

        return line(self.headings) + "|---" * len(self.headings) + "|\n" + "".join(map(line, self.rows))

    def csv(self) -> str:
        """Text that a spreadsheet would take for a formula follows an apostrophe."""
        out = io.StringIO()
        csv.writer(out, lineterminator="\n").writerows(
            [
                f"'{cell}" if re.match(r"\s*[=+@-]", cell) and not re.fullmatch(r"-[\d.]+%?", cell) else cell
                for cell in row
            ]
            for row in [self.headings, *self.rows]
        )
        return out.getvalue()
