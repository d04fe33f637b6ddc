"""Compiles every source of a configured build, for its syntax only."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def errors_of(entry: dict[str, str]) -> str:
    command = entry["command"] + " -fsyntax-only"
    done = subprocess.run(command, shell=True, cwd=entry["directory"], capture_output=True, text=True)
    return done.stderr if done.returncode else ""


if __name__ == "__main__":
    entries = json.loads(Path(sys.argv[1], "compile_commands.json").read_text())
    # A source may be compiled for two targets, and one that only the build writes is not there.
    sources = {entry["file"]: entry for entry in entries if Path(entry["file"]).exists()}
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        sys.exit("".join(pool.map(errors_of, sources.values())) or 0)
