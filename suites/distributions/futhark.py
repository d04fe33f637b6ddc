"""Compiles kernels.fut, and calls it on arrays that are already in Futhark's memory."""

import ctypes
import functools
import os
import shutil
import subprocess
import tempfile
import weakref
from pathlib import Path
from typing import Any

from metrikos.peers import Prepared, Workload

_LIBRARIES = {"multicore": [], "cuda": ["-lcuda", "-lnvrtc", "-lcudart"], "hip": ["-lhiprtc", "-lamdhip64"]}


@functools.cache
def _load(backend: str, threads: int) -> tuple[Any, ctypes.c_void_p]:
    with tempfile.TemporaryDirectory() as folder:
        source = str(Path(__file__).with_name("kernels.fut"))
        options = ["-O3", "-march=native", "-shared", "-fPIC", "-pthread", "-lm", *_LIBRARIES[backend]]
        for command in (
            ["futhark", backend, "--library", source, "-o", "kernels"],
            [os.environ.get("CC", "cc"), "kernels.c", "-o", "kernels.so", *options],
        ):
            subprocess.run(command, cwd=folder, check=True, capture_output=True)
        library = ctypes.CDLL(f"{folder}/kernels.so")
    for name in ("context_config_new", "context_new", "new_f32_1d", "new_f64_1d"):
        getattr(library, f"futhark_{name}").restype = ctypes.c_void_p
    config = ctypes.c_void_p(library.futhark_context_config_new())
    if backend == "multicore":
        library.futhark_context_config_set_num_threads(config, threads)
    return library, ctypes.c_void_p(library.futhark_context_new(config))


def prepare(work: Workload) -> Prepared:
    if shutil.which("futhark") is None:
        raise FileNotFoundError("there is no futhark compiler on the PATH")
    library, context = _load(work.backend if work.backend in _LIBRARIES else "multicore", work.threads)
    new, free = (getattr(library, f"futhark_{verb}_{work.precision}_1d") for verb in ("new", "free"))
    arrays = [ctypes.c_void_p(new(context, a.ctypes, ctypes.c_int64(a.size))) for a in work.arrays]
    entry = getattr(library, f"futhark_entry_{work.metric}_{work.precision}")

    def call() -> float:
        value = ctypes.c_double()
        if entry(context, ctypes.byref(value), *arrays) or library.futhark_context_sync(context):
            raise RuntimeError("the Futhark program failed")
        return value.value

    for array in arrays:
        weakref.finalize(call, free, context, array)
    version = subprocess.run(["futhark", "--version"], capture_output=True, text=True, check=True).stdout
    return Prepared(call, version.split()[1].rstrip("."))
