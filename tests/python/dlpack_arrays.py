"""Arrays that reach the package through DLPack: one on the host, and those of the GPU libraries."""

import importlib
import os
import sys
from collections import namedtuple
from pathlib import Path

import numpy as np
import pytest

from metrikos import _core
from support import BUILD, run

GPU_BUILD = _core.is_own_gpu(2) or _core.is_own_gpu(10)

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
os.environ.setdefault("JAX_ENABLE_X64", "true")


class Bare:
    """A host array with nothing but the two methods of the protocol, so it goes the way that a GPU array does."""

    def __init__(self, array):
        self._array = array

    def __dlpack__(self, **options):
        return self._array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self._array.__dlpack_device__()


def gpu_library(name):
    if not GPU_BUILD or not (Path("/dev/nvidiactl").exists() or Path("/dev/kfd").exists()):
        pytest.skip("needs a GPU, and a build for it in METRIKOS_BUILD")
    return pytest.importorskip(name)


class Library:
    """Moves NumPy arrays to a library and back. "bare" is Bare on the host, and "bare-gpu" Bare around CuPy."""

    def __init__(self, name):
        self.name = name
        self.module = np if name == "bare" else gpu_library("cupy" if name == "bare-gpu" else name)

    def make(self, array, view=lambda x: x):
        """`view` is applied after the move, so that its strides are kept."""
        if self.name == "torch":
            return view(self.module.from_numpy(array).cuda())
        if self.name == "jax":
            return view(importlib.import_module("jax.numpy").asarray(array))
        moved = view(self.module.asarray(array))
        return moved if self.name == "cupy" else Bare(moved)

    def fetch(self, result):
        """Checks that a result is of this library's kind and on its device."""
        like = self.make(np.ones(1))
        assert tuple(result.__dlpack_device__()) == tuple(like.__dlpack_device__())
        if self.name == "bare":
            assert not isinstance(result, np.ndarray)
            return np.from_dlpack(result)
        if self.name == "bare-gpu":
            return self.module.from_dlpack(result).get()
        assert type(result) is type(like)
        return (
            result.get()
            if self.name == "cupy"
            else np.asarray(result.cpu() if self.name == "torch" else result)
        )


Event = namedtuple("Event", "kind number label")


def events_of(script, tool, **options):
    """Runs a script, which must print nothing to stderr. Returns Kokkos's events, split at each line printed."""
    env = {
        "PYTHONPATH": f"{BUILD / 'python'}:{Path(__file__).parent}",
        "KOKKOS_PROFILE_LIBRARY": str(tool),
        "KOKKOS_TOOLS_LIBS": str(tool),
        "OMP_WAIT_POLICY": "passive",
    } | options.pop("env", {})
    header = "import os, sys, threading, time\nimport numpy as np\nimport metrikos\n"
    Path("script.py").write_text(header + script)
    done = run("-u", "script.py", program=sys.executable, env=env, timeout=120, **options)
    # Kokkos 3.4 knows only the first of those two names, and later versions warn of it.
    assert [line for line in done.stderr.splitlines() if "KOKKOS_PROFILE_LIBRARY" not in line] == []
    parts = {"": []}
    for line in done.stdout.splitlines():
        if line.startswith("kokkos "):
            _, kind, number, label = line.split(" ", 3)
            parts[next(reversed(parts))].append(Event(kind, int(number), label))
        elif not line.startswith("KokkosP"):
            parts[line] = []
    return parts
