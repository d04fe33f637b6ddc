"""Peers for the string metrics."""

import functools
import os
from importlib.metadata import version
from typing import Any

import numpy as np

from metrikos.peers import Prepared, Workload

_MOST_SCORES = 1 << 27
"""RapidFuzz lists no matches, so it makes their matrix, this many scores at a time."""


def _selection(work: Workload) -> tuple[int | None, float | None]:
    top_k, min_score = work.parameters.get("top_k"), work.parameters.get("min_score")
    return int(top_k[0]) if top_k else None, min_score[0] if min_score else None


def summarize(result: Any, work: Workload) -> list[float]:
    """The rows that the suite verifies. RapidFuzz's matrices become a list here, outside its time."""
    stride = int(work.parameters["stride"][0])
    top_k, min_score = _selection(work)
    if "max_edits" in work.parameters:
        i, j, edits = (np.asarray(column)[result[0] % stride == 0] for column in result)
        found: list[Any] = list(np.column_stack((i, j, edits))[np.lexsort((j, edits, i))])
    elif top_k is None and min_score is None:
        return list(np.ravel(result[::stride]))
    elif isinstance(result, dict):  # each verified row's scores, within its block
        blocks = int(work.parameters["blocks"][0])
        found = [
            (i, j * blocks + i % blocks, row[j])
            for i, row in sorted(result.items())
            for j in np.argsort(-row, kind="stable")[:top_k]
            if row[j] >= (min_score or 0)
        ]
    else:
        found = [match for match in zip(*result, strict=True) if match[0] % stride == 0]
    return [len(found), *np.ravel(found)]


def python(work: Workload) -> Prepared:
    package, name = work.own_package(), work.metric.replace("-", "_")
    if "max_edits" in work.parameters:
        join, edits = getattr(package, f"{name}_matches"), int(work.parameters["max_edits"][0])
        return Prepared(lambda: join(work.strings[0], max_edits=edits, distance=True))
    if "columns" in work.parameters:
        import pyarrow

        columns = [pyarrow.array(own, pyarrow.large_string()) for own in work.strings]
        return Prepared(lambda: getattr(package, name)(*columns, aligned=True))
    (top_k, min_score), (a, b) = _selection(work), work.strings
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
        whole = process.cpdist if work.parameters.keys() & {"aligned", "columns"} else process.cdist
        return Prepared(lambda: whole(a, b, **options), rapidfuzz.__version__)
    count = int(work.parameters["blocks"][0])
    blocks = [(a[k::count], b[k::count]) for k in range(count)]
    if len(a) * len(b) < 10_000 * count**2:  # starting its threads would take longer than a block does
        options["workers"] = 1
    stride, height = int(work.parameters["stride"][0]), max(_MOST_SCORES * count // len(b), 1)
    verified = [[i // count for i in range(0, len(a), stride) if i % count == k] for k in range(count)]

    def search() -> dict[int, Any]:
        kept: dict[int, Any] = {}
        for k, (rows, columns) in enumerate(blocks):
            for first in range(0, len(rows), height):
                scores = process.cdist(rows[first : first + height], columns, **options)
                kept |= {
                    r * count + k: scores[r - first].copy() for r in verified[k] if 0 <= r - first < height
                }
                del scores
        return kept

    return Prepared(search, rapidfuzz.__version__)


def symscan(work: Workload) -> Prepared:
    os.environ["RAYON_NUM_THREADS"] = str(work.threads)
    import symscan

    edits = int(work.parameters["max_edits"][0])
    return Prepared(
        lambda: symscan.get_neighbors_within(work.strings[0], max_distance=edits), version("symscan")
    )


def polars_ds(work: Workload) -> Prepared:
    os.environ["POLARS_MAX_THREADS"] = str(work.threads)
    import polars
    import polars_ds

    scorer = {
        "jaro": polars_ds.str_jaro,
        "jaro-winkler": polars_ds.str_jw,
        "levenshtein": functools.partial(polars_ds.str_leven, return_sim=True),
        "indel": polars_ds.str_fuzz,
        "osa": functools.partial(polars_ds.str_osa, return_sim=True),
    }[work.metric]
    table, scores = polars.DataFrame(work.strings, ["a", "b"], orient="col"), scorer("a", "b", parallel=True)
    return Prepared(lambda: table.select(scores).to_series(), version("polars-ds"))
