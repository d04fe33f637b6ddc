"""What can be checked of a GPU build with no GPU."""

import re
from pathlib import Path

import pytest

from support import BUILD, ROOT, error, run

CUDA = BUILD.parent / "cuda"


@pytest.mark.parametrize("preset, device", [("cuda", "/dev/nvidiactl"), ("hip", "/dev/kfd")])
def test_with_no_device_it_says_so(preset, device):
    program = BUILD.parent / preset / "bin/metrikos"
    if not program.exists():
        pytest.skip(f"needs the {preset} build")
    if Path(device).exists():
        pytest.skip("needs a machine with no GPU")
    assert "no GPU was found" in error("run", program=program)


@pytest.mark.parametrize("real, is_kl", [("float", 0), ("double", 1)])
def test_cupys_fused_kernel_compiles(real, is_kl):
    if not (CUDA / "CMakeCache.txt").exists():
        pytest.skip("needs the cuda build")
    source = ROOT / "suites/distributions/fused.cu"
    run("--cubin", "--Werror=all-warnings", f"-DREAL={real}", f"-DIS_KL={is_kl}", source, program="nvcc")


def test_a_spill_fails_the_build():
    cache = CUDA / "CMakeCache.txt"
    if not cache.exists() or "METRIKOS_FORBID_SPILLS:BOOL=ON" not in cache.read_text():
        pytest.skip("needs the cuda build with METRIKOS_FORBID_SPILLS")
    done = run("--build", CUDA, "--target", "metrikos_spill", program="cmake", status=None)
    assert done.returncode != 0 and re.search(r"ptxas error.*spilled.*Spill", done.stdout), done.stdout


def test_no_kernel_has_a_local_array():
    """An array that is indexed at run time lives in local memory, which ptxas does not count as a spill."""
    files = [file for file in CUDA.glob("gpu-code/*/*.ptx") if not re.search("spill|test", file.parent.name)]
    if not files:
        pytest.skip("needs the cuda build with METRIKOS_KEEP_GPU_CODE")
    kernels = [body.split("\n}\n")[0] for file in files for body in file.read_text().split(".entry ")[1:]]
    assert len(kernels) > 100
    # Eight bytes are the argument of a message that Kokkos prints.
    sizes = {body.split("(")[0]: re.findall(r"__local_depot\d+\[(\d+)\]", body) for body in kernels}
    assert [name for name, own in sizes.items() if any(int(size) > 8 for size in own)] == []
