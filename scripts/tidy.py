"""Runs clang-tidy on every source of a build.

Nearly all its time goes to the libraries' headers, so sources that share flags are checked as one.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def units_of(build: Path) -> dict[tuple[str, ...], list[str]]:
    """The sources of each unit, by its name and flags. One that Highway includes again, or that opens a namespace, stands alone."""
    units: dict[tuple[str, ...], list[str]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = Path(entry["file"])
        if source.is_relative_to(ROOT) and not source.is_relative_to(ROOT / "build"):
            words = shlex.split(entry["command"])
            alone = re.search("foreach_target|^using namespace", source.read_text(), re.MULTILINE)
            units.setdefault(
                (str(source if alone else source.parent), *words[1 : words.index("-o")]), []
            ).append(str(source))
    return units


def check(flags: tuple[str, ...], sources: list[str]) -> str:
    included = [word for source in sources[1:] for word in ("-include", source)]
    command = [
        "clang-tidy",
        "--quiet",
        sources[0],
        "--",
        *flags[1:],
        *included,
        "-Wno-error",
        "-DHWY_COMPILE_ONLY_STATIC",
        "-march=skylake-avx512",
    ]
    done = subprocess.run(
        command if os.uname().machine == "x86_64" else command[:-1], capture_output=True, text=True
    )
    return done.stdout + done.stderr if done.returncode else ""


if __name__ == "__main__":
    units = units_of(Path(sys.argv[1]))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        sys.exit("".join(pool.map(check, units, units.values())) or 0)
