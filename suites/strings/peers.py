"""Peers for the string metrics."""

import functools
from typing import Any

import numpy as np

from metrikos.peers import Prepared, Workload


def _selection(work: Workload) -> tuple[int | None, float | None]:
    top_k, min_score = work.parameters.get("top_k"), work.parameters.get("min_score")
    return int(top_k[0]) if top_k else None, min_score[0] if min_score else None


def summarize(result: Any, work: Workload) -> list[float]:
    """The rows that the suite verifies. RapidFuzz's matrices become a list here, outside its time."""
    stride = int(work.parameters["stride"][0])
    top_k, min_score = _selection(work)
    if top_k is None and min_score is None:
        return list(result[::stride].ravel())
    if isinstance(result, list):  # a matrix for each block
        blocks = len(result)
        found = [
            (i, j * blocks + i % blocks, row[j])
            for i in range(0, len(work.strings[0]), stride)
            for row in [result[i % blocks][i // blocks]]
            for j in np.argsort(-row, kind="stable")[:top_k]
            if row[j] >= (min_score or 0)
        ]
    else:
        found = [match for match in zip(*result, strict=True) if match[0] % stride == 0]
    return [len(found), *np.ravel(found)]


def python(work: Workload) -> Prepared:
    package, name, (a, b) = work.own_package(), work.metric.replace("-", "_"), work.strings
    top_k, min_score = _selection(work)
    if top_k is None and min_score is None:
        aligned = "aligned" in work.parameters
        return Prepared(lambda: getattr(package, name)(a, b, dtype=work.dtype, aligned=aligned))
    search = functools.partial(getattr(package, f"{name}_matches"), top_k=top_k, min_score=min_score)
    if "query" in work.parameters:
        return Prepared(functools.partial(search, a[:1], package.StringIndex(b)))
    blocks = int(work.parameters["blocks"][0])
    keys = [[str(k % blocks) for k in range(len(own))] if blocks > 1 else None for own in (a, b)]
    return Prepared(lambda: search(a, b, block=keys[0], block2=keys[1]))


def rapidfuzz(work: Workload) -> Prepared:
    import rapidfuzz
    from rapidfuzz import distance, process

    modules = {name.lower(): getattr(distance, name) for name in dir(distance) if name[0].isupper()}
    scorer = modules[work.metric.replace("-", "")].normalized_similarity
    (top_k, cutoff), (a, b) = _selection(work), work.strings

    def extract() -> Any:
        _, scores, indices = zip(*process.extract(a[0], b, scorer=scorer, limit=top_k), strict=True)
        return [0] * len(scores), indices, scores

    if "query" in work.parameters:
        return Prepared(extract, rapidfuzz.__version__)
    # It reads its cutoff as an f32, so a score that equals the cutoff could be lost.
    lower = max(cutoff - 1e-6, 0) if cutoff else None
    options = {"scorer": scorer, "score_cutoff": lower, "dtype": work.dtype, "workers": work.threads}
    if top_k is None and cutoff is None:
        whole = process.cpdist if "aligned" in work.parameters else process.cdist
        return Prepared(lambda: whole(a, b, **options), rapidfuzz.__version__)
    count = int(work.parameters["blocks"][0])
    blocks = [(a[k::count], b[k::count]) for k in range(count)]
    if len(a) * len(b) < 10_000 * count**2:  # starting its threads would take longer than a block does
        options["workers"] = 1
    return Prepared(lambda: [process.cdist(*block, **options) for block in blocks], rapidfuzz.__version__)
