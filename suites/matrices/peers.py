"""Peers for the rows of matrices, pairs of rows and tables. The workload's name is among the parameters."""

from typing import Any

import numpy as np

from metrikos.peers import Prepared, Workload


def summarize(result: Any, work: Workload) -> list[float]:
    values = np.ravel(result).astype(np.float64)
    return [*values[::997], values.sum()]


def _matrices(work: Workload) -> list[Any]:
    if "sparse" in work.parameters:
        from scipy import sparse

        width = int(work.parameters["sparse"][0])
        parts = [work.arrays[k : k + 3] for k in range(0, len(work.arrays), 3)]
        return [sparse.csr_array((data, at, starts), (len(starts) - 1, width)) for starts, at, data in parts]
    if "bf16-logits" in work.parameters:  # NumPy has no bf16, so it gets the same numbers in f32
        return [(bits.astype(np.uint32) << 16).view(np.float32) for bits in work.arrays]
    return [array.T if "fortran" in work.parameters else array for array in work.arrays]


def python(work: Workload) -> Prepared:
    package, matrices = work.own_package(), _matrices(work)
    order = {"alpha": work.parameters["alpha"][0]} if work.metric in ("alpha", "renyi") else {}
    if "pairwise" in work.parameters:
        return Prepared(lambda: package.pairwise(work.metric, *matrices, **order))
    function = getattr(package, work.metric.replace("-", "_"))
    if "table" in work.parameters:
        return Prepared(lambda: function(*matrices))
    are_logs = any(name.endswith("logits") for name in work.parameters)
    return Prepared(lambda: function(*matrices, **order, axis=1, log=are_logs))


def scipy(work: Workload) -> Prepared:
    import scipy
    from scipy import spatial, special, stats

    matrices = _matrices(work)
    p, q, is_entropy = matrices[0], matrices[-1], work.metric == "entropy"

    def of_logits() -> Any:
        a = special.log_softmax(p, 1)
        return (np.exp(a) * (-a if is_entropy else a - special.log_softmax(q, 1))).sum(1)

    def of_sparse() -> Any:
        """Only the stored values are touched. For KL, q has a value wherever p has."""
        sums = p.sum(1)
        if is_entropy:
            terms = p.copy()
            terms.data = special.xlogy(terms.data, terms.data)
            return np.log(sums) - terms.sum(1) / sums
        logs = q.copy()
        logs.data = np.log(logs.data)
        terms = p.copy()
        terms.data = special.xlogy(terms.data, terms.data)
        return (terms.sum(1) - p.multiply(logs).sum(1)) / sums - np.log(sums / q.sum(1))

    calls = {
        "logits": of_logits,
        "bf16-logits": of_logits,
        "sparse": of_sparse,
        "f16": lambda: stats.entropy(
            *(matrix.astype(np.float32) for matrix in matrices), axis=1
        ),  # its sums overflow f16
        "pairwise": lambda: spatial.distance.cdist(p, q, "jensenshannon") ** 2,
        "table": lambda: stats.entropy(p.sum(0)) + stats.entropy(p.sum(1)) - stats.entropy(p.ravel()),
    }
    special_case = next((call for name, call in calls.items() if name in work.parameters), None)
    return Prepared(special_case or (lambda: stats.entropy(*matrices, axis=1)), scipy.__version__)


def numpy(work: Workload) -> Prepared:
    """Pairwise KL as a matrix product. It takes normalised rows, which are made outside its time."""
    p, q = (array / array.sum(1, keepdims=True) for array in work.arrays)
    return Prepared(lambda: (p * np.log(p)).sum(1)[:, None] - p @ np.log(q).T, np.__version__)


def numkong(work: Workload) -> Prepared:
    """It takes normalised rows, which are made outside its time, and its JS is a distance.

    It adds a fixed epsilon to each weight, so the rows are scaled to a mean of 1.
    """
    import numkong

    p, q = (array / array.mean(1, keepdims=True) for array in work.arrays)

    def call() -> Any:
        return np.asarray(numkong.cdist(p, q, metric="jsd", threads=work.threads)) ** 2 / p.shape[1]

    return Prepared(call, numkong.__version__)
