"""Entropy, divergences, string similarity and pair counts on Kokkos kernels.

Bad input raises ValueError. Arrays are read in place, on the host or, through DLPack, on the GPU. The GIL
is released, any thread may call, and Ctrl-C stops a call.
"""

import functools
import importlib
import importlib.util
import inspect
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from metrikos._core import available_isas, get_device, get_num_threads, set_device, set_num_threads, use_isa
    from metrikos._distributions import (
        alpha,
        cross_entropy,
        entropy,
        hellinger,
        js,
        kl,
        mutual_information,
        normalize,
        renyi,
    )
    from metrikos._groups import groups
    from metrikos._lists import StringIndex
    from metrikos._pairwise import Neighbours, nearest, pairwise
    from metrikos._points import Correlation, correlation, pair_counts
    from metrikos._strings import (
        Matches,
        indel,
        indel_matches,
        jaro,
        jaro_matches,
        jaro_winkler,
        jaro_winkler_matches,
        levenshtein,
        levenshtein_matches,
        osa,
        osa_matches,
    )

__version__ = "0.2.0"

__all__ = [
    "Correlation",
    "Matches",
    "Neighbours",
    "StringIndex",
    "alpha",
    "available_isas",
    "correlation",
    "cross_entropy",
    "entropy",
    "get_device",
    "get_num_threads",
    "groups",
    "hellinger",
    "indel",
    "indel_matches",
    "jaro",
    "jaro_matches",
    "jaro_winkler",
    "jaro_winkler_matches",
    "js",
    "kl",
    "levenshtein",
    "levenshtein_matches",
    "mutual_information",
    "nearest",
    "normalize",
    "osa",
    "osa_matches",
    "pair_counts",
    "pairwise",
    "renyi",
    "set_device",
    "set_num_threads",
    "use_isa",
]


def _without_types(function: Any) -> Any:
    """Hides the annotations from help(), where the expanded array types would fill the screen."""
    if inspect.isfunction(function):
        signature = inspect.signature(function)
        plain = [parameter.replace(annotation=parameter.empty) for parameter in signature.parameters.values()]
        function.__dict__["__signature__"] = inspect.Signature(plain)
    return function


@functools.cache
def _from_tables() -> dict[str, Any]:
    """A function for each row of the kernels' tables, so that a new metric needs no Python."""
    found = {}
    if importlib.util.find_spec("metrikos._core") is not None:
        for module in ("_distributions", "_strings"):
            for function in importlib.import_module(f"metrikos.{module}").from_table():
                found[function.__name__] = _without_types(function)
    return found


def __getattr__(name: str) -> Any:
    """Loads the kernels on first use, so that studies, reports and peers work in a build that has none."""
    modules = "_distributions", "_pairwise", "_strings", "_groups", "_points", "_core"
    for module in modules if name in __all__ else ():
        if found := getattr(importlib.import_module(f"metrikos.{module}"), name, None):
            globals()[name] = _without_types(found)
            return found
    # `from metrikos import tools` asks here before it imports the submodule.
    if not name.startswith("_") and name not in ("peers", "tools") and name in _from_tables():
        return globals().setdefault(name, _from_tables()[name])
    raise AttributeError(f"module 'metrikos' has no attribute '{name}'")


def __dir__() -> list[str]:
    return sorted({"__version__", *__all__, *_from_tables()})
