"""Entropy, divergences, Jaro similarity and pair counts on Kokkos kernels.

Bad input raises ValueError. Contiguous native float arrays are not copied, the GIL is released, and any thread
may call.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from metrikos._core import available_isas, use_isa
    from metrikos._distributions import alpha, cross_entropy, entropy, hellinger, js, kl, normalize, renyi
    from metrikos._points import pair_counts
    from metrikos._strings import Matches, jaro, jaro_matches, jaro_winkler, jaro_winkler_matches

__all__ = [
    "Matches",
    "alpha",
    "available_isas",
    "cross_entropy",
    "entropy",
    "hellinger",
    "jaro",
    "jaro_matches",
    "jaro_winkler",
    "jaro_winkler_matches",
    "js",
    "kl",
    "normalize",
    "pair_counts",
    "renyi",
    "use_isa",
]


def __getattr__(name: str) -> Any:
    """Loads the kernels on first use, so that studies, reports and peers work in a build that has none."""
    for module in ("_distributions", "_strings", "_points", "_core") if name in __all__ else ():
        if found := getattr(importlib.import_module(f"metrikos.{module}"), name, None):
            globals()[name] = found
            return found
    raise AttributeError(f"module 'metrikos' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__
