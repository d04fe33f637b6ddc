"""The ratio of two sets of times, and what it shows."""

import math
import statistics
from dataclasses import dataclass

DRIFT = "the machine's drift"
_Z = statistics.NormalDist().inv_cdf(0.995)
_MOST_ROUNDS = 300


@dataclass
class Ratio:
    value: float
    low: float
    high: float


def ratio_of(a: list[float], b: list[float]) -> Ratio:
    """The Hodges-Lehmann estimate of B over A, with the rank-sum test's 99% interval. Both are robust to outliers."""
    a, b = (times[:: math.ceil(len(times) / _MOST_ROUNDS)] for times in (a, b))  # the work is quadratic
    ratios = sorted(y / x for x in a for y in b)
    # The Mann-Whitney statistic is about normal, with mean mn / 2 and variance mn (m + n + 1) / 12.
    outside = math.floor(len(ratios) / 2 - _Z * math.sqrt(len(ratios) * (len(a) + len(b) + 1) / 12))
    return Ratio(
        statistics.median(ratios), *((ratios[outside], ratios[-1 - outside]) if outside >= 0 else (0, math.inf))
    )


def verdict_of(ratio: Ratio, limit: float, drift: float = 1) -> str:
    """`drift` is the ratio of the read ceiling. A change that it would explain is the machine's, not the code's."""
    above, below = max(drift, 1), min(drift, 1)
    if ratio.low > above and ratio.value > above * limit:
        return "slower"
    if ratio.high < below and ratio.value < below / limit:
        return "faster"
    if drift != 1 and verdict_of(ratio, limit) in ("slower", "faster"):
        return DRIFT
    return "same" if 1 / limit <= ratio.low and ratio.high <= limit else "too noisy"
