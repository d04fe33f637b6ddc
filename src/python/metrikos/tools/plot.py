"""Draws the result of `compute pair-counts --plot`. With no arguments it only checks that it could."""

import json
import sys
from pathlib import Path
from typing import Any

try:
    import matplotlib
    import numpy as np
    from matplotlib.figure import Figure
    from matplotlib.ticker import LogFormatter

    from metrikos.tools.figures import COLOURS, GREY, STYLE, WIDTH
except ModuleNotFoundError as error:
    sys.exit(f"it needs the Python package {error.name}, which {sys.executable} lacks")


def draw(result: dict[str, Any], is_angular: bool) -> Figure:
    arrays = {name: np.array(values, float) for name, values in result.items()}
    edges = arrays["edges"]
    widths = np.diff(edges)
    is_logarithmic = edges[0] > 0 and widths[-1] > 3 * widths[0]
    x = np.sqrt(edges[:-1] * edges[1:]) if is_logarithmic else edges[:-1] + widths / 2
    axis = "rp" if "pi_edges" in arrays else "s" if "mu_edges" in arrays else "r"
    axis = "θ" if is_angular else axis
    factor, names = np.ones(len(x)), [""]
    if "wp" in arrays:
        values, label = arrays["wp"], "wp(rp)"
    elif "multipoles" in arrays:
        values, label, factor, names = arrays["multipoles"], "s² ξ(s)", x**2, ["l = 0", "l = 2", "l = 4"]
    elif "xi" in arrays:
        values, label = arrays["xi"], "w(θ)" if is_angular else "ξ(r)"
    else:
        values = arrays.get("weighted", arrays["value"])
        values = values if axis in ("r", "θ") else values.sum(axis=-1)
        label = "weighted pairs" if "weighted" in arrays else "pairs"
    of_files = values.reshape(-1, len(names), len(x)) * factor
    values, errors = of_files.mean(axis=0), None
    if len(of_files) > 1:
        errors = of_files.std(axis=0, ddof=1)
        title = f"The mean of {len(of_files)} files. Bars: one standard deviation among them"
    elif "covariance" in arrays:
        errors = np.sqrt(np.diagonal(arrays["covariance"], 0, -2, -1)).reshape(values.shape) * factor
        title = "Bars: one standard deviation, by jackknife"
    elif "xi" in arrays:
        title = "No error bars: they need --randoms and --jackknife"
    else:
        title = "Only counts: a correlation function needs --box or --randoms"

    figure = Figure((1.3 * WIDTH / 72, 3), layout="constrained")
    axes = figure.subplots()
    for k, name in enumerate(names):
        bars = None if errors is None else errors[k]
        marker = "os^"[k] if len(x) <= 100 else ""
        axes.errorbar(x, values[k], bars, color=COLOURS[k], marker=marker, markersize=3, capsize=2, label=name)
    known = values[np.isfinite(values)]
    if is_logarithmic and known.size > 0 and known.min() > 0 and len(names) == 1:
        axes.set_yscale("log")
    else:
        axes.axhline(0, color=GREY, linewidth=0.5)
    axes.set_xscale("log" if is_logarithmic else "linear")
    for scale_axis in (axes.xaxis, axes.yaxis):
        if scale_axis.get_scale() == "log":
            scale_axis.set_major_formatter("{x:g}")
            scale_axis.set_minor_formatter(LogFormatter())
    axes.set(xlabel=axis + (" (degrees)" if is_angular else ""), ylabel=label)
    axes.set_title(title, fontsize=8)
    if len(names) > 1:
        axes.legend()
    return figure


def main(source: str, kind: str, file_format: str, target: str) -> None:
    with matplotlib.rc_context(STYLE):
        figure = draw(json.loads(Path(source).read_text()), kind == "angles")
        figure.savefig(target, format=file_format, dpi=200)


if __name__ == "__main__" and sys.argv[1:]:
    main(*sys.argv[1:])
