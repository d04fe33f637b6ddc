"""The command line of study, compare, check and report."""

import argparse
import importlib
import io
import math
import os
import signal
import sys
import traceback
from pathlib import Path
from typing import NoReturn

from metrikos.tools import UsageError
from metrikos.tools.table import printable

FORMATS = ["svg", "pdf", "png", "csv", "md"]


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(message)


class Stream(io.TextIOBase):
    """Standard output or standard error, unbuffered, with printable lines only."""

    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor

    def isatty(self) -> bool:
        return os.isatty(self.descriptor)

    def write(self, text: str) -> int:
        try:
            with open(self.descriptor, "wb", closefd=False) as file:
                file.write("\n".join(map(printable, text.split("\n"))).encode())
        except OSError as error:
            if self.descriptor == 2:  # a full log disk costs no result
                return 0
            if isinstance(error, BrokenPipeError):
                raise
            raise UsageError(f"cannot write to standard output: {error.strerror}") from None
        return len(text)


def percentage(text: str) -> float:
    if not 0 <= (value := float(text)) < math.inf:
        raise argparse.ArgumentTypeError("the threshold is a percentage of at least 0")
    return value


def formats(text: str) -> list[str]:
    chosen = [] if text == "none" else text.lower().replace(" ", "").split(",")
    if not set(chosen) <= set(FORMATS):
        raise argparse.ArgumentTypeError(f"it takes some of {','.join(FORMATS)}, or none")
    return chosen


def parser() -> Parser:
    top = Parser(prog="metrikos")
    commands = top.add_subparsers(dest="command", required=True)
    study = commands.add_parser(
        "study", description="Run or submit the points of a scaling study that are not done."
    )
    study.add_argument("file", metavar="STUDY.toml", type=Path)
    study.add_argument("--out", type=Path, help="the study's folder; by default results/NAME")
    study.add_argument(
        "--dry-run", action="store_true", help="show the scripts, node-hours, memory and disk; change nothing"
    )
    study.add_argument("--status", action="store_true", help="show which points are done, queued or failed")
    study.add_argument(
        "--redo", action="store_true", help="run again the points whose config or binary has changed"
    )
    compare = commands.add_parser(
        "compare", description="Say what is faster or slower in B, and in each further side, than in A."
    )
    compare.add_argument("a", metavar="A", type=Path, help="a result folder, a study, or a folder of runs")
    compare.add_argument("others", metavar="B", type=Path, nargs="+")
    compare.add_argument(
        "--threshold",
        type=percentage,
        default=10,
        metavar="PERCENT",
        help="the change that counts; 10 by default",
    )
    compare.add_argument(
        "--strict", action="store_true", help="also fail for a case that is too noisy for a verdict"
    )
    compare.add_argument("--json", type=Path, metavar="FILE", help="write the verdicts as JSON")
    compare.add_argument("--markdown", type=Path, metavar="FILE", help="write the tables as Markdown")
    check = commands.add_parser(
        "check", description="Fail the hosts that are slow or wrong, or whose results are missing or partial."
    )
    check.add_argument(
        "results", metavar="RESULTS", type=Path, nargs="+", help="a run, a study, or a folder of runs"
    )
    limits = check.add_mutually_exclusive_group()
    limits.add_argument(
        "--reference",
        type=Path,
        metavar="FILE.toml",
        help="the limits; without them, hosts are held to each other",
    )
    limits.add_argument("--write-reference", type=Path, metavar="FILE.toml", help="make limits from these runs")
    check.add_argument(
        "--threshold",
        type=percentage,
        default=20,
        metavar="PERCENT",
        help="how much longer than the others a host may take; 20 by default",
    )
    check.add_argument("--force", action="store_true", help="replace an existing reference file")
    check.add_argument("--junit", type=Path, metavar="FILE", help="write the verdicts as JUnit XML")
    check.add_argument("--json", type=Path, metavar="FILE", help="write the verdicts as JSON")
    report = commands.add_parser(
        "report", description="Make a page of figures and tables from runs and studies."
    )
    report.add_argument("folders", metavar="DIR", type=Path, nargs="+")
    report.add_argument(
        "--out", type=Path, required=True, help="the folder for index.html, the figures and the tables"
    )
    report.add_argument(
        "--formats",
        type=formats,
        default=FORMATS,
        metavar="LIST",
        help=f"of the files beside the page: by default {','.join(FORMATS)}; or none",
    )
    report.add_argument(
        "--label",
        action="append",
        default=[],
        metavar="NAME",
        help="what to call a DIR's platform; give one for each DIR, in their order",
    )
    report.add_argument(
        "--sections", metavar="LIST", help="the sections to make, such as backends,scaling; by default all"
    )
    report.add_argument("--force", action="store_true", help="replace an existing report")
    return top


def main() -> int:
    """The status is 1 only for a command's own verdict. Any fault, foreseen or not, gives 2."""
    sys.stdout, sys.stderr = Stream(1), Stream(2)
    try:
        arguments = parser().parse_args()
        return int(importlib.import_module(f"metrikos.tools.{arguments.command}").main(arguments))
    except ModuleNotFoundError as error:
        message = f"this needs the Python package {error.name}, which {sys.executable} lacks"
    except BrokenPipeError:
        os._exit(128 + signal.SIGPIPE if arguments.command in ("check", "compare") else 0)  # never a false pass
    except (UsageError, OSError) as error:
        message = str(error)
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        where = traceback.extract_tb(error.__traceback__)[-1]
        message = f"an unexpected {error!r} in {Path(where.filename).name}, line {where.lineno}"
    print(f"metrikos: error: {message}", file=sys.stderr)
    return 2


if __name__ == "__main__":
    sys.exit(main())
