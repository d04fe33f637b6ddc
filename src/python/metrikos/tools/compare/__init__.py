"""Which cases changed between sets of results."""

import argparse
import sys
from dataclasses import asdict

from metrikos.tools import UsageError
from metrikos.tools.compare.ratios import Ratio, ratio_of, verdict_of
from metrikos.tools.compare.sides import Side, read_side
from metrikos.tools.compare.verdicts import LACKING, Comparison, Row, compare
from metrikos.tools.facts import grouped
from metrikos.tools.files import replace_file, write_json
from metrikos.tools.table import Table, markdown_text, rounded

__all__ = ["Ratio", "Side", "compare", "main", "ratio_of", "verdict_of"]


def _table(letter: str, rows: list[Row]) -> Table:
    table = Table(["Case", "Host", "A", letter, f"{letter}/A", "99% interval", "Verdict"])
    for row in rows:
        interval = f"{row.low:.2f} to {row.high:.2f}" if row.low else "too few rounds" if row.ratio else ""
        times = rounded(row.a_time, " ms"), rounded(row.time, " ms")
        table.rows.append(
            [row.case, row.host, *times, f"{row.ratio:.2f}" if row.ratio else "", interval, row.verdict]
        )
    return table.without_empty_columns()


def _shown(sides: list[Side], comparison: Comparison, threshold: float, markdown: bool) -> str:
    def paragraph(text: str) -> str:
        return (markdown_text(text) if markdown else text) + "\n"

    draw = Table.markdown if markdown else Table.text
    parts = [paragraph("; ".join(f"{side.letter} is {side.path}" for side in sides) + ".")]
    same = f"The {'two ' if len(sides) == 2 else ''}contexts are the same."
    parts.append(draw(comparison.differences) if comparison.differences.rows else paragraph(same))
    parts += [draw(_table(letter, rows)) for letter, rows in grouped(comparison.rows, lambda r: r.side).items()]
    if any(row.verdict == "too noisy" for row in comparison.rows):
        parts.append(
            paragraph(
                f"Too noisy: a change of {threshold:g}% is neither shown nor ruled out. "
                "Run both again on an idle, exclusive node, with --set repetitions=21."
            )
        )
    return "\n".join(parts + [paragraph(f"WARNING: {warning}") for warning in comparison.warnings])


def main(arguments: argparse.Namespace) -> int:
    if len(arguments.others) > 25:
        raise UsageError("compare takes at most 26 sides; a side may be a folder of runs")
    sides = [read_side(number, path) for number, path in enumerate([arguments.a, *arguments.others])]
    comparison = compare(sides, 1 + arguments.threshold / 100)
    failed = any(side.unfinished for side in sides[1:]) or any(
        row.verdict in ("slower", f"wrong value in {row.side}", *LACKING)
        or (arguments.strict and (row.verdict == "too noisy" or row.has_too_few_rounds))
        for row in comparison.rows
    )
    if arguments.json:
        document = {
            "passed": not failed,
            "threshold": arguments.threshold,
            "sides": [
                {"side": s.letter, "path": str(s.path), "simulated": any(run.is_simulated for run in s.runs)}
                for s in sides
            ],
            "differences": {row[0]: row[1:] for row in comparison.differences.rows},
            "cases": list(map(asdict, comparison.rows)),
            "warnings": comparison.warnings,
        }
        write_json(arguments.json, document)
    if arguments.markdown:
        replace_file(arguments.markdown, _shown(sides, comparison, arguments.threshold, markdown=True))
    print(_shown(sides, comparison, arguments.threshold, markdown=False), end="")
    if not sys.stdout.isatty():  # a log that only keeps errors shows them too
        sys.stderr.writelines(f"metrikos: warning: {warning}\n" for warning in comparison.warnings)
    return int(failed)
