"""What can be checked of a GPU build with no GPU."""

import re
from pathlib import Path

import pytest

from support import BUILD, error, run

CUDA = BUILD.parent / "cuda"


@pytest.mark.parametrize("preset, device", [("cuda", "/dev/nvidiactl"), ("hip", "/dev/kfd")])
def test_with_no_device_it_says_so(preset, device):
    program = BUILD.parent / preset / "bin/metrikos"
    if not program.exists() or Path(device).exists():
        pytest.skip(f"needs the {preset} build, and no GPU")
    assert "no GPU was found" in error("run", program=program)


def test_a_spill_fails_the_build():
    cache = CUDA / "CMakeCache.txt"
    if not cache.exists() or "METRIKOS_FORBID_SPILLS:BOOL=ON" not in cache.read_text():
        pytest.skip("needs the cuda build with METRIKOS_FORBID_SPILLS")
    done = run("--build", CUDA, "--target", "metrikos_spill", program="cmake", status=None)
    assert done.returncode != 0 and re.search(r"ptxas error.*spilled.*Spill", done.stdout), done.stdout
