"""The reference runs, and the tables and pictures that the docs make of them."""

import os
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
REFERENCE = ROOT / "results/reference"
BUILD = ROOT / os.environ.get("METRIKOS_BUILD", "build/openmp")
PROGRAM = BUILD / "bin/metrikos"
sys.path.insert(0, str(BUILD / "python"))
