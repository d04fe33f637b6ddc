"""The `metrikos` command of a wheel."""

import os
import sys
from pathlib import Path


def main() -> None:
    program = str(Path(__file__).parent / "bin" / "metrikos")
    os.environ.setdefault("METRIKOS_PYTHON", sys.executable)
    os.execv(program, [program, *sys.argv[1:]])
