"""The reference runs, and the tables and pictures that the docs make of them."""

import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
REFERENCE = ROOT / "results/reference"
PROGRAM = ROOT / "build/openmp/bin/metrikos"
sys.path.insert(0, str(ROOT / "build/openmp/python"))
