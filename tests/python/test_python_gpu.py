"""What only a GPU shows: streams, gradients and the choice of device. Run with METRIKOS_BUILD=build/cuda."""

import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from dlpack_arrays import Bare, events_of, gpu_library

import metrikos


@pytest.fixture
def torch():
    return gpu_library("torch")


@pytest.fixture
def cupy():
    return gpu_library("cupy")


def test_work_queued_by_torch_on_another_stream_is_waited_for(torch):
    p = torch.zeros(1024, 1024, device="cuda")
    with torch.cuda.stream(torch.cuda.Stream()):
        for rows in (2, 4, 1024):  # the first round loads the kernels, which waits for the whole GPU
            torch.cuda.synchronize()
            torch.cuda._sleep(100_000_000)
            p[:rows] = 1
            assert metrikos.entropy(p, base=2, axis=None) == pytest.approx(10 + math.log2(rows), rel=1e-5)
            assert metrikos.normalize(p).sum().item() == pytest.approx(1, rel=1e-5)


def test_work_queued_by_cupy_on_another_stream_is_waited_for(cupy):
    slow_fill = cupy.ElementwiseKernel(
        "", "float32 y", "for (long long t = clock64(); clock64() - t < 100000000;) {} y = 1"
    )
    p = cupy.zeros(1024, cupy.float32)
    with cupy.cuda.Stream(non_blocking=True):
        for size in (2, 4, 1024):
            cupy.cuda.Device().synchronize()
            slow_fill(p[:size])
            assert metrikos.entropy(Bare(p), base=2) == pytest.approx(math.log2(size), rel=1e-5)


@pytest.mark.parametrize("device", ["cuda", "cpu"])
def test_a_gradient_is_not_dropped_silently(device):
    torch = gpu_library("torch") if device == "cuda" else pytest.importorskip("torch")
    p = torch.ones(8, device=device, requires_grad=True)
    with pytest.raises(ValueError, match=r"pk requires grad.*pk\.detach\(\)"):
        metrikos.entropy(p)
    with torch.no_grad():
        assert metrikos.entropy(p, base=2) == pytest.approx(3)


@pytest.mark.parametrize("device", ["cuda", "cpu"])
def test_bfloat16_and_a_lazy_negation_are_read(device):
    torch = gpu_library("torch") if device == "cuda" else pytest.importorskip("torch")
    p = torch.rand(50, 70, device=device).bfloat16()
    assert metrikos.normalize(p).tolist() == metrikos.normalize(p.float()).tolist()
    lazy = (-1j * torch.ones(4, device=device)).conj().imag
    assert metrikos.entropy(lazy, base=2) == pytest.approx(2)


def test_pinned_memory_is_the_hosts(torch):
    assert isinstance(metrikos.normalize(torch.ones(4).pin_memory()), np.ndarray)


def test_managed_memory_is_read(cupy):
    with cupy.cuda.using_allocator(cupy.cuda.malloc_managed):
        assert metrikos.normalize(cupy.ones(4)).tolist() == [0.25] * 4


def test_any_thread_may_pass_gpu_arrays(cupy):
    p = cupy.random.rand(300, 300)
    wanted = metrikos.entropy(p)
    with ThreadPoolExecutor(4) as pool:
        assert all(
            (cupy.from_dlpack(got) == wanted).all() for got in pool.map(metrikos.entropy, [p, Bare(p)] * 8)
        )


def test_more_elements_than_one_launch_packs(cupy):
    if cupy.cuda.Device().mem_info[0] < 30e9:
        pytest.skip("needs 30 GB on the GPU")
    row = cupy.arange(2**16 + 1, dtype=cupy.float32)
    got = metrikos.entropy(cupy.broadcast_to(row, (2**16, len(row))), axis=None)
    assert got == pytest.approx(metrikos.entropy(row) + math.log(2**16), rel=1e-5)


def test_the_device_is_fixed_by_the_first_call(cupy):
    metrikos.entropy(cupy.ones(2))
    device = metrikos.get_device()
    metrikos.set_device(device)
    with pytest.raises(ValueError, match=f"already runs on GPU {device}"):
        metrikos.set_device(device + 1)

    class Elsewhere(Bare):
        def __dlpack_device__(self):
            return self._array.__dlpack_device__()[0], device + 1

    with pytest.raises(ValueError, match=f"on GPU {device + 1}, but Metrikos runs on GPU {device}"):
        metrikos.entropy(Elsewhere(cupy.ones(2)))


@pytest.mark.parametrize("variable", ["METRIKOS_DEVICE", "KOKKOS_DEVICE_ID", "SLURM_LOCALID"])
def test_the_last_device_is_chosen_and_the_callers_is_left(cupy, event_tool, variable):
    last = cupy.cuda.runtime.getDeviceCount() - 1
    script = f"""
import cupy
metrikos.entropy([1, 2])
with cupy.cuda.Device({last}):
    p = cupy.ones(4)
assert metrikos.normalize(p).device.id == metrikos.get_device() == {last}
assert cupy.cuda.runtime.getDevice() == 0
"""
    events_of(script, event_tool, env={variable: str(2 * last + 1 if variable == "SLURM_LOCALID" else last)})
