"""What can be checked of a GPU build with no GPU."""

import re
from pathlib import Path

import pytest

from support import BUILD, error

CUDA = BUILD.parent / "cuda"


@pytest.mark.parametrize("preset, device", [("cuda", "/dev/nvidiactl"), ("hip", "/dev/kfd")])
def test_with_no_device_it_says_so(preset, device):
    program = BUILD.parent / preset / "bin/metrikos"
    if not program.exists() or Path(device).exists():
        pytest.skip(f"needs the {preset} build, and no GPU")
    assert "no GPU was found" in error("run", program=program)


def test_hot_kernels_have_no_local_arrays():
    listings = [file.read_text() for file in CUDA.glob("gpu-code/*/*.ptx")]
    if not listings:
        pytest.skip("needs the cuda build with METRIKOS_KEEP_GPU_CODE")
    kernels = [
        body
        for text in listings
        for body in text.split(".entry ")[1:]
        if re.match(r"\S*(FastPass|ShortRows|simt5Count)", body)
    ]
    assert len(kernels) > 40
    # Eight bytes are the argument of the message that Kokkos prints when scratch runs out.
    local = {
        body.split("(")[0]: re.findall(r"__local_depot\d+\[(\d+)\]", body.split("\n}\n")[0]) for body in kernels
    }
    assert [name for name, sizes in local.items() if any(int(size) > 8 for size in sizes)] == []
