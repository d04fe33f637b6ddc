"""The similarity of strings: every pair, row with row, or the best matches.

Strings are compared by code point, as RapidFuzz does. None, NaN and pandas' NA are missing: they score 0 and are
never listed.
"""

import functools
import operator
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import DTypeLike, NDArray

from metrikos import _core
from metrikos._arrays import as_output, numpy_result
from metrikos._dlpack import SupportsDLPack
from metrikos._keys import Keys, as_keys, warn_unless_shared
from metrikos._lists import StringIndex, Strings, as_strings

_SCORES_HELP = """The matrix of {title} scores of `a` against `b`, or against itself.

A single string in place of a list drops that axis, and `b` may be a StringIndex. With `aligned`, the result has
only the score of a[k] and b[k] for each k.

`dtype` is float64 or float32. With `out`, a C-contiguous array on the host or the GPU, the scores are written
there, in its dtype, and it is returned. `fold` compares after NFC and case folding. `prefix_weight` is
Jaro-Winkler's bonus for each of up to four common first letters, 0.1 by default. With `distance`, Levenshtein,
Indel and OSA give the number of edits in place of the score, and NaN for a missing string.
"""

_MATCHES_HELP = """The best `top_k` of each row by the {title} score, the pairs that reach `min_score`, or both.

No matrix is held. With one list j is never i, and without `top_k` only i < j is listed.

Levenshtein, Indel and OSA also take `max_edits`, which keeps the pairs that are at most so many edits apart. With
`distance`, `score` holds the number of edits, and the fewest are the best.

`block` and `block2` have a key for each string of `a` and `b`: strings, numbers, or for a key of several columns
tuples or a table. Only strings with equal keys meet, and one with a missing or empty key meets none. `fold` folds the
keys too. With `aligned`, a[k] meets only b[k]. The other options are those of the matrix.
"""


class Matches(NamedTuple):
    """Pairs in order of i, then falling score or rising distance, then j."""

    i: NDArray[np.int64]
    j: NDArray[np.int64]
    score: NDArray[np.float64]


class _Job(NamedTuple):
    metric: str
    prefix_weight: float | None
    fold: bool
    a: list[str | None] | _core.Column
    b: list[str | None] | _core.Column | _core.Prepared | None
    block: list[str | None] | None = None
    block2: list[str | None] | None = None
    distance: bool = False


def _job(
    metric: str, a: Strings, b: Strings | StringIndex | None, aligned: bool, fold: bool, weight: float | None
) -> tuple[_Job, int]:
    """Returns the job, and the number of columns in its matrix of scores."""
    if isinstance(a, StringIndex):
        raise ValueError("a StringIndex goes second, as b")
    rows = as_strings(a, "a")
    job = _Job(metric, None if weight is None else float(weight), bool(fold), rows, None)
    if b is None:
        if aligned:
            raise ValueError("aligned needs two lists")
        return job, len(rows)
    columns = b if isinstance(b, StringIndex) else as_strings(b, "b")
    if aligned and len(rows) != len(columns):
        raise ValueError(
            f"aligned lists have one length, but a has {len(rows)} strings and b has {len(columns)}"
        )
    return job._replace(b=columns._prepared if isinstance(columns, StringIndex) else columns), len(columns)


class _Scores(Protocol):
    def __call__(
        self,
        a: Strings,
        b: Strings | StringIndex | None = None,
        dtype: DTypeLike | None = None,
        *,
        out: SupportsDLPack | None = None,
        aligned: bool = False,
        fold: bool = False,
        prefix_weight: float | None = None,
        distance: bool = False,
    ) -> Any: ...


class _Matches(Protocol):
    def __call__(
        self,
        a: Strings,
        b: Strings | StringIndex | None = None,
        *,
        top_k: int | None = None,
        min_score: float | None = None,
        max_edits: int | None = None,
        block: Keys | None = None,
        block2: Keys | None = None,
        aligned: bool = False,
        fold: bool = False,
        prefix_weight: float | None = None,
        distance: bool = False,
    ) -> Matches: ...


@functools.cache
def _functions(metric: str) -> tuple[_Scores, _Matches]:
    def scores(
        a: Strings,
        b: Strings | StringIndex | None = None,
        dtype: DTypeLike | None = None,
        *,
        out: SupportsDLPack | None = None,
        aligned: bool = False,
        fold: bool = False,
        prefix_weight: float | None = None,
        distance: bool = False,
    ) -> Any:
        if np.dtype(dtype) not in (np.float32, np.float64):
            raise ValueError(f"dtype must be float32 or float64, not {np.dtype(dtype)}")
        job, columns = _job(metric, a, b, aligned, fold, prefix_weight)
        sides = (a, len(job.a)), (a if b is None else b, columns)
        shape = tuple(size for given, size in sides if not isinstance(given, str))[: 1 if aligned else 2]
        fill = functools.partial(_core.string_scores, job._replace(distance=bool(distance)), bool(aligned))
        if out is None:
            result = numpy_result(shape, dtype, fill)
            return result if shape else result[()]
        target = as_output(out, shape)
        if dtype is not None and np.dtype(dtype).name != target.dtype:
            raise ValueError(f"dtype is {np.dtype(dtype)}, but out holds {target.dtype}")
        fill(target)
        return out

    def matches(
        a: Strings,
        b: Strings | StringIndex | None = None,
        *,
        top_k: int | None = None,
        min_score: float | None = None,
        max_edits: int | None = None,
        block: Keys | None = None,
        block2: Keys | None = None,
        aligned: bool = False,
        fold: bool = False,
        prefix_weight: float | None = None,
        distance: bool = False,
    ) -> Matches:
        has_threshold = min_score is not None or max_edits is not None
        if aligned and (not has_threshold or not (top_k is None and block is None and block2 is None)):
            raise ValueError("aligned matches need min_score or max_edits, and take no top_k or block")
        if top_k is None and not has_threshold and block is None:
            raise ValueError("give top_k, min_score or max_edits")
        job, columns = _job(metric, a, b, aligned, fold, prefix_weight)
        if aligned:
            block = block2 = list(map(str, range(columns)))
        keys, keys2 = as_keys(block=block, block2=block2)
        found = _core.string_matches(
            job._replace(block=keys, block2=keys2, distance=bool(distance)),
            None if top_k is None else operator.index(top_k),
            None if min_score is None else float(min_score),
            None if max_edits is None else operator.index(max_edits),
        )
        if len(found) == 0:
            warn_unless_shared(keys, keys2, bool(fold) or (isinstance(b, StringIndex) and b.fold))
        result = Matches(np.empty(len(found), np.int64), np.empty(len(found), np.int64), np.empty(len(found)))
        found.store(*(_core.Array(column, "the result", True) for column in result))
        return result

    title, name = dict(_core.string_metrics())[metric], metric.replace("-", "_")
    # help() and pickle must know each function as `metrikos.NAME`.
    for function, ending, text in ((scores, "", _SCORES_HELP), (matches, "_matches", _MATCHES_HELP)):
        function.__doc__, function.__module__ = text.format(title=title), "metrikos"
        function.__name__ = function.__qualname__ = name + ending
    return scores, matches


jaro, jaro_matches = _functions("jaro")
jaro_winkler, jaro_winkler_matches = _functions("jaro-winkler")
levenshtein, levenshtein_matches = _functions("levenshtein")
indel, indel_matches = _functions("indel")
osa, osa_matches = _functions("osa")


def from_table() -> list[Any]:
    """The two functions for each row of the kernels' table of scorers."""
    return [function for metric, _ in _core.string_metrics() for function in _functions(metric)]
