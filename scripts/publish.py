#!/usr/bin/env python3
"""Rewrites the docs' tables, the README's picture and the reference report from results/reference."""

import argparse
import re
import sys

from publishing import REFERENCE, ROOT, pictures, runs, tables


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--measure",
        nargs="*",
        metavar="RUN",
        help=f"first make these runs again, or all: {', '.join(runs.NAMES)}. It needs scripts/setup --peers, and takes the build in METRIKOS_BUILD",
    )
    parser.add_argument("--check", action="store_true", help="only say whether the docs match the results")
    arguments = parser.parse_args()
    if unknown := set(arguments.measure or ()) - set(runs.NAMES):
        parser.error(f"there is no run {unknown.pop()}; --help lists them")
    if arguments.measure is not None:
        runs.measure(arguments.measure or list(runs.NAMES))
    texts = tables.passages()
    for page in [ROOT / "README.md", REFERENCE / "README.md", *ROOT.glob("docs/*.md")]:
        fresh = re.sub(
            r"(<!-- (\w+) -->\n).*?(<!-- end -->)",
            lambda m: f"{m[1]}\n{texts[m[2]]}\n{m[3]}",
            page.read_text(),
            flags=re.DOTALL,
        )
        if not arguments.check:
            page.write_text(fresh)
        elif fresh != page.read_text():
            sys.exit(f"{page.name} does not match results/reference; run scripts/publish.py")
    if not arguments.check:
        pictures.draw_leads()
        pictures.write_report()


if __name__ == "__main__":
    main()
