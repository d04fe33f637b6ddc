"""Peers for pair counts."""

import ctypes
import functools
import os
import tempfile
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np

from metrikos.peers import Prepared, Workload

#: Each of Corrfunc's routines names its kernel only the first time that it is called.
_KERNELS: dict[Any, str] = {}
Call = Callable[[], Any]


class Set(NamedTuple):
    points: Any
    weights: Any


def summarize(result: Any, work: Workload) -> list[float]:
    """The counts, and then any sums of weights. A call that gives only one of them returns a function."""
    return list(np.ravel(result() if callable(result) else result))


def _norm(work: Workload) -> str:
    return ("l2", "l1", "max")[int(work.parameters["norm"][0])]


def _unordered(ordered: Any, own: float, work: Workload) -> Any:
    """From ordered pairs, which take in each point's pair with itself, `own` in all, when the first edge is 0."""
    counts = np.array(ordered, np.float64)
    counts[0] -= own if work.parameters["edges"][0] == 0 else 0
    return counts / 2


def _sets(work: Workload) -> list[Set]:
    """The data, and then any randoms."""
    if work.arrays[-1].ndim == 1:
        return list(map(Set, work.arrays[::2], work.arrays[1::2]))
    return [Set(array, None) for array in work.arrays]


def _verified(work: Workload, results: list[Any]) -> Any:
    """From DD, DR and RR, as in randoms.hpp."""
    dd, dr, rr = (np.array(summarize(result, work)) for result in results)
    return [dd, rr, dd + dr + rr]


def _calls(work: Workload, prepare: Callable[[Set, Set | None], Call]) -> Call:
    """`prepare(a, b)` gives the call for the pairs between two sets, or within one."""
    data, *randoms = _sets(work)
    if not randoms:
        return prepare(data, None)
    steps = prepare(data, None), prepare(data, randoms[0]), prepare(randoms[0], None)
    return lambda: functools.partial(_verified, work, [step() for step in steps])


def python(work: Workload) -> Prepared:
    package, edges, box = work.own_package(), work.parameters["edges"], work.parameters.get("box")
    options: dict[str, Any] = {"box": box, "norm": _norm(work), "pi_edges": work.parameters.get("pi_edges")}
    if "mu_bins" in work.parameters:
        options["mu_bins"] = int(work.parameters["mu_bins"][0])
    if "midpoint" in work.parameters:
        options["los"] = "midpoint"
    data, *randoms = _sets(work)
    count = functools.partial(package.pair_counts, data.points, edges, **options)

    def weighted() -> Any:
        sums = count(weights=data.weights)
        return lambda: [count(), sums]

    def correlation() -> Any:
        weights = {"weights": data.weights, "random_weights": randoms[0].weights}
        with warnings.catch_warnings(action="ignore"):  # of an empty bin's xi, which is not used
            found = package.correlation(data.points, edges, randoms[0].points, **weights, **options)
        kinds = [""] if data.weights is None else ["", "_weighted"]
        tallies = [[getattr(found, name + kind) for kind in kinds] for name in ("dd", "dr", "rr")]
        return functools.partial(_verified, work, tallies)

    return Prepared(correlation if randoms else count if data.weights is None else weighted)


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


def _corrfunc_columns(work: Workload, points: Any) -> dict[str, Any]:
    x, y, z = (np.ascontiguousarray(column) for column in points.T)
    if "midpoint" not in work.parameters:
        return {"X": x, "Y": y, "Z": z}
    distance = np.sqrt(x * x + y * y + z * z)
    return {
        "RA": np.degrees(np.arctan2(y, x)) % 360,
        "DEC": np.degrees(np.arcsin(z / distance)),
        "CZ": distance,
    }


def _corrfunc_call(work: Workload, a: Set, b: Set | None) -> Any:
    """Its routine for this binning, with all the arguments."""
    from Corrfunc import mocks, theory

    edges, given = np.array(work.parameters["edges"]), work.parameters
    options: dict[str, Any] = {"isa": "avx" if work.isa == "avx2" else "fastest"}
    for number, (points, weights) in enumerate([a, b] if b else [a], 1):
        options |= {f"{name}{number}": column for name, column in _corrfunc_columns(work, points).items()}
        if weights is not None:
            options |= {f"weights{number}": weights, "weight_type": "pair_product"}
    limits: tuple[float, ...] = (1.0, int(given["mu_bins"][0])) if "mu_bins" in given else ()
    if "pi_edges" in given:
        if list(given["pi_edges"]) != list(range(len(given["pi_edges"]))):
            raise RuntimeError("its bins of pi are 1 wide, from 0")
        limits = (given["pi_edges"][-1],)
    is_auto = int(b is None)
    if "midpoint" in given:
        routine = mocks.DDsmu_mocks if "mu_bins" in given else mocks.DDrppi_mocks
        return functools.partial(
            routine, is_auto, 1, work.threads, *limits, edges, is_comoving_dist=True, **options
        )
    routine = theory.DDsmu if "mu_bins" in given else theory.DDrppi if limits else theory.DD
    bins = (edges, *limits) if "mu_bins" in given else (*limits, edges)
    box = tuple(given["box"]) if "box" in given else None
    return functools.partial(routine, is_auto, work.threads, *bins, periodic=bool(box), boxsize=box, **options)


def corrfunc(work: Workload) -> Prepared:
    import Corrfunc

    if _norm(work) != "l2":
        raise RuntimeError("it has only the L2 norm")
    kernels, is_1d = set(), not {"mu_bins", "pi_edges"} & work.parameters.keys()

    def prepare(a: Set, b: Set | None) -> Call:
        routine = _corrfunc_call(work, a, b)
        key = routine.func, work.dtype
        if key not in _KERNELS:
            _KERNELS[key] = _corrfunc_kernel(routine)
        kernels.add(_KERNELS[key])

        def call() -> Any:
            found = routine()
            counts = found["npairs"] if b else _unordered(found["npairs"], len(a.points), work)
            if a.weights is None:
                return counts
            sums = found["npairs"] * found["weightavg"]
            # With bins of mu or pi, it counts a point's pair with itself but does not weigh it.
            own = a.weights @ a.weights if is_1d else 0
            return [counts, sums if b else _unordered(sums, own, work)]

        return call

    calls = _calls(work, prepare)
    return Prepared(calls, ", ".join([Corrfunc.__version__, *kernels]))


def scipy(work: Workload) -> Prepared:
    """count_neighbors has no threads of its own but releases the GIL, so each thread takes a slab."""
    import scipy
    from scipy.spatial import cKDTree

    box = work.parameters.get("box")
    below_edges = np.nextafter(work.parameters["edges"], -1)  # its bins are closed above
    p = {"l2": 2, "l1": 1, "max": np.inf}[_norm(work)]
    pool = ThreadPoolExecutor(work.threads)

    def call(a: Set, b: Set | None) -> Any:
        tree = cKDTree(a.points, boxsize=box)
        other = cKDTree(b.points, boxsize=box) if b else tree

        def count(slab: Any) -> Any:
            return cKDTree(a.points[slab], boxsize=box).count_neighbors(
                other, np.maximum(below_edges, 0), p, cumulative=False
            )

        counts = sum(
            pool.map(count, np.array_split(tree.indices, work.threads)), np.zeros(len(below_edges), np.int64)
        )
        counts[1] += counts[0] if below_edges[0] < 0 else 0
        return counts[1:] if b else _unordered(counts[1:], len(a.points), work)

    return Prepared(_calls(work, lambda a, b: functools.partial(call, a, b)), scipy.__version__)
