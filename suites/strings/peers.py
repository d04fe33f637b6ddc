"""Peers for the string metrics."""

from typing import Any

import numpy as np

from metrikos.peers import Prepared, Workload


def _selection(work: Workload) -> tuple[int | None, float | None]:
    top_k, min_score = work.parameters.get("top_k"), work.parameters.get("min_score")
    return int(top_k[0]) if top_k else None, min_score[0] if min_score else None


def summarize(result: Any, work: Workload) -> list[float]:
    """The rows that the suite verifies. RapidFuzz's matrix becomes a list here, outside its time."""
    stride = int(work.parameters["stride"][0])
    top_k, min_score = _selection(work)
    if top_k is None and min_score is None:
        return list(result[::stride].ravel())
    if isinstance(result, np.ndarray):
        found = [
            (i, j, result[i, j])
            for i in range(0, len(result), stride)
            for j in np.argsort(-result[i], kind="stable")[:top_k]
            if result[i, j] >= (min_score or 0)
        ]
    else:
        found = [match for match in zip(*result, strict=True) if match[0] % stride == 0]
    return [len(found), *np.ravel(found)]


def python(work: Workload) -> Prepared:
    package, name = work.own_package(), work.metric.replace("-", "_")
    top_k, min_score = _selection(work)
    if top_k is None and min_score is None:
        return Prepared(lambda: getattr(package, name)(*work.strings, dtype=work.dtype))
    return Prepared(
        lambda: getattr(package, f"{name}_matches")(*work.strings, top_k=top_k, min_score=min_score)
    )


def rapidfuzz(work: Workload) -> Prepared:
    import rapidfuzz
    from rapidfuzz import distance, process

    modules = {name.lower(): getattr(distance, name) for name in dir(distance) if name[0].isupper()}
    scorer = modules[work.metric.replace("-", "")].normalized_similarity
    cutoff = _selection(work)[1]
    a, b = work.strings
    # It reads its cutoff as an f32, so a score that equals the cutoff could be lost.
    cutoff = max(cutoff - 1e-6, 0) if cutoff else None
    return Prepared(
        lambda: process.cdist(a, b, scorer=scorer, score_cutoff=cutoff, dtype=work.dtype, workers=work.threads),
        rapidfuzz.__version__,
    )
