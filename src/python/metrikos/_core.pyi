from typing import Any

from numpy.typing import NDArray

def available_isas() -> list[str]: ...
def use_isa(name: str, /) -> None: ...
def distribution(
    metric: str,
    p: NDArray[Any],
    q: NDArray[Any],
    axis: int | None,
    base: float | None,
    alpha: float | None,
    normalize: bool,
    doubled: bool,
    empty_is_nan: bool,
    out: NDArray[Any],
    /,
) -> None: ...
def normalize(p: NDArray[Any], out: NDArray[Any], /) -> None: ...
def string_matrix(
    winkler: bool, a: list[str | None], b: list[str | None] | None, out: NDArray[Any], /
) -> None: ...
def string_matches(
    winkler: bool,
    a: list[str | None],
    b: list[str | None] | None,
    top_k: int | None,
    min_score: float | None,
    /,
) -> bytes: ...
def pair_counts(
    a: NDArray[Any], b: NDArray[Any] | None, edges: list[float], box: list[float] | None, norm: str, /
) -> list[int]: ...
