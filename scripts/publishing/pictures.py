"""The README's picture, and the report."""

import subprocess

import matplotlib
from matplotlib.figure import Figure

from metrikos.tools.figures import COLOURS, GREY, STYLE, logarithmic
from publishing import PROGRAM, REFERENCE
from publishing.figures import FAMILIES, by_lead

_REPORTED = ("hard-data", "names", "binnings", "twins", "twins-avx2", "twins-scalar")


def draw_leads() -> None:
    matplotlib.rcParams.update(STYLE)
    figure = Figure((6.4, 3.6), layout="constrained")
    axes = figure.subplots()
    for row, (family, colour) in enumerate(zip(FAMILIES, COLOURS, strict=False)):
        leads = [work.lead for work in by_lead(family)]
        places = [row - 0.4 + 0.8 * (k + 0.5) / len(leads) for k in range(len(leads))]
        lows, highs = ([end(lead.values) for lead in leads] for end in (min, max))
        axes.hlines(places, lows, highs, colour, linewidth=0.7)
        axes.plot([lead.median for lead in leads], places, "o", color=colour, markersize=2.5)
    axes.axvline(1, color=GREY, linestyle="--", linewidth=0.8)
    logarithmic(axes, y=False)
    axes.set_xticks([0.5, 1, 2, 5, 10, 20, 50, 100])
    axes.set_yticks(range(len(FAMILIES)), list(FAMILIES))
    axes.invert_yaxis()
    axes.set_xlabel("Lead over the strongest peer, core for core\nEach dot is a workload, with its interval")
    figure.savefig(REFERENCE / "leads.png", dpi=130)


def write_report() -> None:
    """One page, of the default run, the simulations, and some other runs."""
    folders = ["default", *_REPORTED, "simulated"]
    subprocess.run(
        [PROGRAM, "report", *folders, "--formats=none", "--force", "--out=report"], cwd=REFERENCE, check=True
    )
