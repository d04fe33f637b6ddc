"""The CUDA build of the module on a mock of four GPUs: which it uses, and how it ends. No kernel runs."""

import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from support import BUILD, ROOT, run

CUDA = BUILD.parent / "cuda"
MODULE = CUDA / f"python/metrikos/_core{sysconfig.get_config_var('EXT_SUFFIX')}"

HEADER = """
import ctypes, os, sys, threading, warnings
import numpy as np
import metrikos

class OnGpu:
    "The mock's GPU memory is host memory, so a NumPy tensor serves once its device is changed."
    def __init__(self, device, shape=(4, 3)):
        self.array, self.device = np.ones(shape), device
    def __dlpack_device__(self):
        return 2, self.device
    def __dlpack__(self, stream):
        assert stream == 1, "the producer must order its work before the legacy default stream"
        capsule, pointer_of = self.array.__dlpack__(), ctypes.pythonapi.PyCapsule_GetPointer
        pointer_of.restype = ctypes.POINTER(ctypes.c_int32)
        tensor = pointer_of(ctypes.py_object(capsule), b"dltensor")
        tensor[2], tensor[3] = self.__dlpack_device__()
        return capsule

def current_device():
    device = ctypes.c_int()
    ctypes.CDLL(None).cudaGetDevice(ctypes.byref(device))
    return device.value

def on_host():
    metrikos.jaro(["a", "b"])

def on_gpu(device):
    metrikos.jaro(["a", "b"], out=OnGpu(device, (2, 2)))
    result = metrikos.pair_counts(OnGpu(device, (0, 3)), [0, 1])
    assert result.__dlpack_device__() == (2, device)
    return result

def in_a_thread(call):
    thread = threading.Thread(target=call)
    thread.start()
    thread.join()

def refusal(call):
    try:
        call()
    except ValueError as error:
        return str(error)
"""


@pytest.fixture(scope="module")
def contexts_of(tmp_path_factory):
    """Runs a script, which must end quietly, and returns the GPUs on which it made a context."""
    nvcc = shutil.which("nvcc")
    if not (nvcc and MODULE.exists() and "kokkos-cuda" in (CUDA / "CMakeCache.txt").read_text()):
        pytest.skip("needs the cuda build of the module, on the fallback Kokkos")
    if "libcudart.so.13" not in run(MODULE, program="ldd").stdout:
        pytest.skip("needs CUDA 13")
    mock = tmp_path_factory.mktemp("mock") / "mock_cuda.so"
    source = ROOT / "tests/python/mock_cuda.c"
    subprocess.run(
        [nvcc, "--shared", "-Xcompiler=-fPIC", "--cudart=none", "--no-device-link", "-o", mock, source],
        check=True,
    )

    def contexts(script, **variables):
        Path("script.py").write_text(HEADER + script)
        env = {"LD_PRELOAD": str(mock), "PYTHONPATH": str(CUDA / "python"), "OMP_WAIT_POLICY": "passive"}
        done = run("script.py", program=sys.executable, env=env | variables, timeout=60)
        assert done.stderr == ""
        return [int(line.removeprefix("context on ")) for line in done.stdout.splitlines()]

    return contexts


@pytest.mark.parametrize(
    "first, variables, device",
    [
        ("on_host()", {}, 0),
        ("on_host()", {"OMPI_COMM_WORLD_LOCAL_RANK": "7"}, 3),
        ("in_a_thread(on_host)", {"SLURM_LOCALID": "1"}, 1),
        ("on_gpu(2)", {"SLURM_LOCALID": "1"}, 2),
        ("on_host()", {"KOKKOS_DEVICE_ID": "2", "SLURM_LOCALID": "1"}, 2),
        ("on_host()", {"METRIKOS_DEVICE": "3", "SLURM_LOCALID": "1"}, 3),
        ("metrikos.set_device(1)", {"METRIKOS_DEVICE": "3"}, 1),
    ],
)
def test_every_thread_uses_the_chosen_gpu_and_keeps_its_own(contexts_of, first, variables, device):
    script = f"""
{first}
def calls():
    on_host(), on_gpu({device})
    assert current_device() == 0 and metrikos.get_device() == {device}
calls()
in_a_thread(calls)
outlives = on_gpu({device})
"""
    assert contexts_of(script, **variables) == [device]


def test_the_caller_may_change_its_device_between_calls(contexts_of):
    script = """
for device in (2, 1, 2, 1):
    ctypes.CDLL(None).cudaSetDevice(device)
    on_host()
    assert current_device() == device and metrikos.get_device() == 2
"""
    assert contexts_of(script) == [2, 1]


def test_another_gpu_is_refused(contexts_of):
    script = """
assert "0 to 3" in refusal(lambda: metrikos.set_device(4))
assert "on GPU 2, but Metrikos runs on GPU 1" in refusal(lambda: metrikos.kl(OnGpu(1), OnGpu(2)))
assert "already runs on GPU 1" in refusal(lambda: metrikos.set_device(2))
on_gpu(1)
"""
    assert contexts_of(script) == [1]


def test_a_forked_child_leaves_the_gpu_alone(contexts_of):
    script = """
warnings.simplefilter("ignore", DeprecationWarning)
result = on_gpu(0)
if os.fork() == 0:
    assert "spawn" in refusal(on_host)
    del result
    sys.exit(7)
assert os.waitstatus_to_exitcode(os.wait()[1]) == 7
"""
    assert contexts_of(script) == [0]
