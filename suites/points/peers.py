"""Peers for pair counts."""

import ctypes
import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from metrikos.peers import Prepared, Workload


def summarize(result: Any, work: Workload) -> list[float]:
    return list(result)


def _norm(work: Workload) -> str:
    return ("l2", "l1", "max")[int(work.parameters["norm"][0])]


def _unordered(ordered: Any, work: Workload) -> Any:
    """From counts of ordered pairs, which take in each point's pair with itself when the first edge is 0."""
    counts = np.array(ordered, np.int64)
    counts[0] -= len(work.arrays[0]) if work.parameters["edges"][0] == 0 else 0
    return counts / 2


def python(work: Workload) -> Prepared:
    package, edges, box = work.own_package(), work.parameters["edges"], work.parameters.get("box")
    return Prepared(lambda: package.pair_counts(work.arrays[0], edges, box=box, norm=_norm(work)))


def _corrfunc_kernel(call: Any) -> str:
    """Corrfunc falls back silently to what it was built with, and names its kernel only when verbose."""
    with tempfile.TemporaryFile() as log:
        saved = os.dup(2)
        os.dup2(log.fileno(), 2)
        try:
            call(verbose=True)
            ctypes.CDLL(None).fflush(None)
        finally:
            os.dup2(saved, 2)
            os.close(saved)
        log.seek(0)
        said = log.read().decode()
    for kernel in ("AVX512", "AVX", "SSE", "NEON"):
        if f"Using {kernel}" in said:
            return kernel
    raise RuntimeError("this build has no vector kernels; `scripts/setup --peers` builds one that has")


def corrfunc(work: Workload) -> Prepared:
    import Corrfunc
    from Corrfunc.theory import DD

    if _norm(work) != "l2":
        raise RuntimeError("it has only the L2 norm")
    edges, box = np.array(work.parameters["edges"]), work.parameters.get("box")
    columns = [np.ascontiguousarray(column) for column in work.arrays[0].T]
    options = {
        "periodic": bool(box),
        "boxsize": tuple(box) if box else None,
        "isa": "avx" if work.isa == "avx2" else "fastest",
    }

    def call(verbose: bool = False) -> Any:
        return _unordered(DD(1, work.threads, edges, *columns, verbose=verbose, **options)["npairs"], work)

    return Prepared(call, f"{Corrfunc.__version__}, {_corrfunc_kernel(call)}")


def scipy(work: Workload) -> Prepared:
    """count_neighbors has no threads of its own but releases the GIL, so each thread takes a slab."""
    import scipy
    from scipy.spatial import cKDTree

    points, box = work.arrays[0], work.parameters.get("box")
    below_edges = np.nextafter(work.parameters["edges"], -1)  # its bins are closed above
    p = {"l2": 2, "l1": 1, "max": np.inf}[_norm(work)]
    pool = ThreadPoolExecutor(work.threads)

    def call() -> Any:
        tree = cKDTree(points, boxsize=box)

        def count(slab: Any) -> Any:
            return cKDTree(points[slab], boxsize=box).count_neighbors(
                tree, np.maximum(below_edges, 0), p, cumulative=False
            )

        counts = sum(
            pool.map(count, np.array_split(tree.indices, work.threads)), np.zeros(len(below_edges), np.int64)
        )
        counts[1] += counts[0] if below_edges[0] < 0 else 0
        return _unordered(counts[1:], work)

    return Prepared(call, scipy.__version__)
