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


def sources_of(file: Path) -> list[Path]:
    """A compiled file is a source, or CMake's list of a target's sources, or generated code that is not checked."""
    if file.parent.name == "Unity":
        return [Path(name) for name in re.findall(r'#include "(.+)"', file.read_text())]
    return [file] if file.is_relative_to(ROOT) and not file.is_relative_to(ROOT / "build") else []


def units_of(build: Path) -> dict[tuple[str, ...], list[str]]:
    """The sources of each unit, by its name and flags. One that Highway includes again stands alone."""
    units: dict[tuple[str, ...], list[str]] = {}
    seen: set[Path] = set()
    for entry in json.loads((build / "compile_commands.json").read_text()):
        file, words = Path(entry["file"]), shlex.split(entry["command"])
        for source in sources_of(file):
            if source in seen:  # it is compiled again for the simulation
                continue
            seen.add(source)
            name = source if "foreach_target" in source.read_text() else file.parent
            units.setdefault((str(name), *words[1 : words.index("-o")]), []).append(str(source))
    return units


def check(flags: tuple[str, ...], sources: list[str]) -> str:
    included = [word for source in sources[:-1] for word in ("-include", source)]
    command = [
        "clang-tidy",
        "--quiet",
        sources[-1],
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
