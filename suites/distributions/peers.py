"""Peers for the distribution metrics. Each normalises its inputs, as the kernels do."""

import math
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from metrikos.peers import Prepared, Workload


def summarize(result: Any, work: Workload) -> list[float]:
    values = np.ravel(result).astype(np.float64)
    return [*values[::997], values.sum()] if "axis" in work.parameters else list(values)


def _axis(work: Workload) -> int:
    return int(work.parameters.get("axis", [0])[0])


def _exponent(work: Workload) -> float:
    """Of q in the power sum."""
    a = work.parameters.get("alpha", [0.0])[0]
    return (1 + a) / 2 if work.metric == "alpha" else 1 - a


def _finish(work: Workload, total_p: Any, total_q: Any, terms: Any) -> float:
    """The metric from sums over unnormalised weights."""
    p, q, mean = float(total_p), float(total_q), float(terms) / float(total_p)
    match work.metric:
        case "entropy" | "cross-entropy":
            return math.log(q) - mean
        case "kl":
            return mean - math.log(p / q)
        case "js":
            return mean / 2
        case "hellinger":
            return math.sqrt(1 - mean * math.sqrt(p / q))
    t = _exponent(work)
    power = mean * math.pow(p / q, t)
    return (1 - power) / (t * (1 - t)) if work.metric == "alpha" else -math.log(power) / t


def python(work: Workload) -> Prepared:
    package = work.own_package()
    function = getattr(package, work.metric.replace("-", "_"))
    order = work.parameters.get("alpha", [])
    return Prepared(lambda: function(*work.arrays, *order, axis=_axis(work)))


def scipy(work: Workload) -> Prepared:
    import scipy
    from scipy import spatial, special, stats

    p, q, axis = work.arrays[0], work.arrays[-1], _axis(work)

    def unit(x: Any) -> Any:
        return x / x.sum(axis, keepdims=True)

    def hellinger() -> Any:
        x, y = np.sqrt(unit(p)), np.sqrt(unit(q))
        return (spatial.distance.euclidean(x, y) if p.ndim == 1 else np.linalg.norm(x - y, axis=axis)) / 2**0.5

    calls = {
        "entropy": lambda: stats.entropy(p, axis=axis),
        "kl": lambda: stats.entropy(p, q, axis=axis),
        "cross-entropy": lambda: -special.xlogy(unit(p), unit(q)).sum(axis),
        "js": lambda: spatial.distance.jensenshannon(p, q, axis=axis) ** 2,
        "hellinger": hellinger,
    }
    return Prepared(calls[work.metric], scipy.__version__)


def _expression(xp: Any, work: Workload, p: Any, q: Any) -> Prepared:
    """Array expressions for NumPy and its look-alikes. Zeros are masked only when there are any."""
    has_zeros = bool((p == 0).any()) or bool((q == 0).any())

    def weighted(x: Any, factor: Any) -> Any:
        factor = xp.where(x > 0, factor, 0) if has_zeros else factor
        factor *= x
        return factor.sum()

    def call() -> float:
        total_p = p.sum()
        total_q = total_p if work.metric == "entropy" else q.sum()
        match work.metric:
            case "entropy" | "cross-entropy":
                terms = weighted(p, xp.log(q))
            case "kl":
                terms = weighted(p, xp.log(p / q))
            case "js":
                scaled = q * (total_p / total_q)
                middle = (p + scaled) / 2
                terms = weighted(p, xp.log(p / middle)) + weighted(scaled, xp.log(scaled / middle))
            case "hellinger":
                terms = xp.sqrt(p * q).sum()
            case _:
                terms = weighted(p, (q / p) ** _exponent(work))
        return _finish(work, total_p, total_q, terms)

    return Prepared(call, xp.__version__)


def numpy(work: Workload) -> Prepared:
    np.seterr(divide="ignore", invalid="ignore")
    return _expression(np, work, work.arrays[0], work.arrays[-1])


def cupy(work: Workload) -> Prepared:
    import cupy

    resident = [cupy.asarray(array) for array in work.arrays]
    return _expression(cupy, work, resident[0], resident[-1])


def torch(work: Workload) -> Prepared:
    import torch

    resident = [torch.from_numpy(array).cuda() for array in work.arrays]
    return _expression(torch, work, resident[0], resident[-1])


def torch_compiled(work: Workload) -> Prepared:
    """torch.compile fuses the three sums into one pass, and the first call, which is not timed, compiles it."""
    import torch

    resident = [torch.from_numpy(array).cuda() for array in work.arrays]
    is_kl = work.metric == "kl"

    def sums(p: Any, q: Any) -> Any:
        terms = torch.where(p > 0, p * torch.log(p / q if is_kl else p), 0).sum()
        return torch.stack([p.sum(), q.sum() if is_kl else p.sum(), terms])

    torch.compiler.reset()  # past a few workloads, it would go back to running the function uncompiled
    compiled = torch.compile(sums, fullgraph=True, dynamic=False)
    return Prepared(lambda: _finish(work, *compiled(resident[0], resident[-1]).tolist()), torch.__version__)


def cupy_fused(work: Workload) -> Prepared:
    """A kernel of its own, since CuPy runs a ReductionKernel of two inputs on one block."""
    import cupy

    resident = [cupy.asarray(array) for array in work.arrays]
    real = "float" if work.arrays[0].dtype == np.float32 else "double"
    options = (f"-DREAL={real}", f"-DIS_KL={int(work.metric == 'kl')}")
    kernel = cupy.RawKernel(Path(__file__).with_name("fused.cu").read_text(), "fused", options)
    size = resident[0].size
    blocks = min(-(-size // 256), 32 * cupy.cuda.Device().attributes["MultiProcessorCount"])

    def call() -> float:
        sums = cupy.zeros(3)
        kernel((blocks,), (256,), (resident[0], resident[-1], np.int64(size), sums))
        return _finish(work, *sums.get())

    return Prepared(call, cupy.__version__)


def numba(work: Workload) -> Prepared:
    import numba

    real = work.arrays[0].dtype.type
    metric, t, half = work.metric, real(_exponent(work)), real(0.5)
    # Constants of the closure, so that each metric compiles to a loop of its own.
    is_entropy, is_cross, is_kl = metric == "entropy", metric == "cross-entropy", metric == "kl"
    is_js, is_hellinger = metric == "js", metric == "hellinger"

    def sums(p: Any, q: Any) -> tuple[float, float, float]:
        scale = real(p.sum() / q.sum()) if is_js else half
        total_p = total_q = terms = 0.0
        for i in numba.prange(p.size):
            x = p[i]
            y = x if is_entropy else q[i]
            total_p += x
            total_q += y
            if is_js:
                scaled = y * scale
                middle = (x + scaled) * half
                term = (x * np.log(x / middle) if x > 0 else x) + (
                    scaled * np.log(scaled / middle) if y > 0 else y
                )
            elif is_hellinger:
                term = np.sqrt(x * y)
            elif is_entropy or is_cross:
                term = x * np.log(y) if x > 0 else x
            elif is_kl:
                term = x * np.log(x / y) if x > 0 else x
            else:
                term = x * (y / x) ** t if x > 0 else x
            terms += term
        return total_p, total_q, terms

    compiled = numba.njit(parallel=True, fastmath=True, error_model="numpy")(sums)
    function = "power" if metric in ("alpha", "renyi") else "log"
    remark = "" if is_hellinger else f", no vector {function}"
    return Prepared(
        lambda: _finish(work, *compiled(work.arrays[0], work.arrays[-1])), numba.__version__ + remark
    )


def numkong(work: Workload) -> Prepared:
    """It takes normalised inputs, on one thread a call, and its JS is a distance.

    It adds a fixed epsilon to each weight, which swamps the weights of a long distribution. So they are scaled
    to a mean of 1, outside its time.
    """
    import numkong

    p, q = (array / array.mean(dtype=np.float64).astype(array.dtype) for array in work.arrays)
    parts = np.array_split(p, work.threads), np.array_split(q, work.threads)
    pool = ThreadPoolExecutor(work.threads)
    function, power = (numkong.kld, 1) if work.metric == "kl" else (numkong.jsd, 2)
    return Prepared(lambda: sum(x**power for x in pool.map(function, *parts)) / p.size, numkong.__version__)


def entropy_gpu(work: Workload) -> Prepared:
    from metrikos.peers.entropy_gpu import prepare

    prepared: Prepared = prepare(work)
    return prepared


def futhark(work: Workload) -> Prepared:
    from metrikos.peers.futhark import prepare

    prepared: Prepared = prepare(work)
    return prepared
