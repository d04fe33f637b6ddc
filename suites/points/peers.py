"""Peers for pair counts."""

import ctypes
import functools
import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from metrikos.peers import Prepared, Workload

#: Each of Corrfunc's routines names its kernel only the first time that it is called.
_KERNELS: dict[Any, str] = {}


def summarize(result: Any, work: Workload) -> list[float]:
    """The counts, and then any sums of weights. A call that gives only one of them returns a function."""
    return list(np.ravel(result() if callable(result) else result))


def _norm(work: Workload) -> str:
    return ("l2", "l1", "max")[int(work.parameters["norm"][0])]


def _unordered(ordered: Any, work: Workload) -> Any:
    """From counts of ordered pairs, which take in each point's pair with itself when the first edge is 0."""
    counts = np.array(ordered, np.int64)
    counts[0] -= len(work.arrays[0]) if work.parameters["edges"][0] == 0 else 0
    return counts / 2


def python(work: Workload) -> Prepared:
    package, edges, box = work.own_package(), work.parameters["edges"], work.parameters.get("box")
    options: dict[str, Any] = {"box": box, "norm": _norm(work), "pi_edges": work.parameters.get("pi_edges")}
    if "mu_bins" in work.parameters:
        options["mu_bins"] = int(work.parameters["mu_bins"][0])
    if "midpoint" in work.parameters:
        options["los"] = "midpoint"
    count = functools.partial(package.pair_counts, work.arrays[0], edges, **options)
    if len(work.arrays) == 1:
        return Prepared(count)

    def weighted() -> Any:
        sums = count(weights=work.arrays[1])
        return lambda: [count(), sums]

    return Prepared(weighted)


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


def _corrfunc_call(work: Workload) -> Any:
    """Its routine for this binning, with the arguments that come before the options."""
    from Corrfunc import mocks, theory

    edges, given = np.array(work.parameters["edges"]), work.parameters
    x, y, z = (np.ascontiguousarray(column) for column in work.arrays[0].T)
    limits: tuple[float, ...] = (1.0, int(given["mu_bins"][0])) if "mu_bins" in given else ()
    if "pi_edges" in given:
        if list(given["pi_edges"]) != list(range(len(given["pi_edges"]))):
            raise RuntimeError("its bins of pi are 1 wide, from 0")
        limits = (given["pi_edges"][-1],)
    if "midpoint" in given:
        distance = np.sqrt(x * x + y * y + z * z)
        sky = np.degrees(np.arctan2(y, x)) % 360, np.degrees(np.arcsin(z / distance)), distance
        routine = mocks.DDsmu_mocks if "mu_bins" in given else mocks.DDrppi_mocks
        return functools.partial(routine, 1, 1, work.threads, *limits, edges, *sky, is_comoving_dist=True)
    routine = theory.DDsmu if "mu_bins" in given else theory.DDrppi if limits else theory.DD
    bins = (edges, *limits) if "mu_bins" in given else (*limits, edges)
    box = tuple(given["box"]) if "box" in given else None
    return functools.partial(routine, 1, work.threads, *bins, x, y, z, periodic=bool(box), boxsize=box)


def corrfunc(work: Workload) -> Prepared:
    import Corrfunc

    if _norm(work) != "l2":
        raise RuntimeError("it has only the L2 norm")
    routine, weights = _corrfunc_call(work), work.arrays[1] if len(work.arrays) > 1 else None
    options: dict[str, Any] = {"isa": "avx" if work.isa == "avx2" else "fastest"}
    if weights is not None:
        options |= {"weights1": weights, "weight_type": "pair_product"}

    def call(verbose: bool = False) -> Any:
        found = routine(verbose=verbose, **options)
        counts = _unordered(found["npairs"], work)
        if weights is None:
            return counts
        sums = found["npairs"] * found["weightavg"]
        sums[0] -= weights @ weights if work.parameters["edges"][0] == 0 else 0
        return [counts, sums / 2]

    key = routine.func, work.dtype
    if key not in _KERNELS:
        _KERNELS[key] = _corrfunc_kernel(call)
    return Prepared(call, f"{Corrfunc.__version__}, {_KERNELS[key]}")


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
