"""Figures one column wide, laid out so that no text is cut or crossed."""

import functools
import itertools
import re
from collections.abc import Iterable
from typing import Any

from matplotlib import ticker
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import TextToPath

from metrikos.tools.table import printable

COLOURS = ("#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9", "#000000")
"""Okabe and Ito's palette. Series differ in marker too."""
GREY = "#777777"
STYLE: dict[Any, Any] = {
    "font.size": 8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-9, 9),
    "text.parse_math": False,
    "svg.hashsalt": "metrikos",
    "pdf.fonttype": 42,
    "legend.frameon": False,
    "legend.fontsize": 7,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "lines.linewidth": 1.2,
    "svg.fonttype": "none",
}
# Lengths are in points. Matplotlib's own layout would draw each figure twice more to find them.
WIDTH = 3.4 * 72
"""One column of a two-column paper."""
_MARGIN, _RIGHT = 4, 14
_SMALL, _LEADING = 7, 1.25
_X_AXIS, _Y_LABEL, _PANEL_GAP, _HANDLE = 28, 14, 10, 22
_ROW = 14
"""The height of a row's bar or points, under its label."""


@functools.cache
def _advance(letter: str) -> float:
    """The glyph's advance width, at a font size of one point."""

    def width(text: str) -> float:
        return float(TextToPath().get_text_width_height_descent(text, FontProperties(size=100), False)[0])

    return (width(f"|{letter}|") - width("||")) / 100


def width_of(text: str, size: float = _SMALL) -> float:
    return 1.03 * size * max(sum(map(_advance, line)) for line in text.split("\n"))


def wrap(text: str, width: float, size: float = _SMALL) -> str:
    """All of the text, in printable lines of at most that width. A line ends at a comma if it can, and then at a
    space."""

    def pieces(whole: str, breaks: tuple[str, ...]) -> list[str]:
        if width_of(whole.rstrip(), size) <= width or not breaks:
            return [whole]
        return [piece for part in re.split(breaks[0], whole) for piece in pieces(part, breaks[1:])]

    lines = [""]
    for piece in pieces(printable(text), ("(?<=[,;:] )", "(?<= )", "")):
        if width_of(lines[-1] + piece.rstrip(), size) > width:
            lines.append("")
        lines[-1] += piece
    return "\n".join(line.strip() for line in lines)


def height_of(text: str, size: float = _SMALL) -> float:
    return _LEADING * size * (text.count("\n") + 1) if text else 0


class Chart:
    """A figure with its title above, its legend below, and one or more panels between."""

    def __init__(self, name: str, title: str, subtitle: str, height: float, panels: int = 1) -> None:
        """`name` has the words for its files' names. `height` is that of all panels, in inches."""
        self.name, self.title, self.subtitle, self.height = name, title, subtitle, 72 * height
        self.figure = Figure()
        self.panels: list[Any] = list(self.figure.subplots(panels, sharex=True, squeeze=False)[:, 0])
        self.axes = self.panels[0]
        self.shares = [1 / panels] * panels
        """Each panel's fraction of the height."""

    def rows(self, labels: list[str]) -> list[float]:
        """Gives each label a row, and returns the rows' y. A label is above its row: a column is too narrow for one
        at the side. The unit of y is a point."""
        places, y = [], 0.0
        for label in labels:
            text = wrap(label, WIDTH - 2 * _RIGHT - 4)
            y += height_of(text) + 2
            self.axes.text(0.012, y, text, transform=self.axes.get_yaxis_transform(), va="bottom", size=_SMALL)
            places.append(y + 5)
            y += _ROW
        self.axes.set(yticks=[], ylim=(y, 0))
        self.height = y
        return places

    def _add_legend(self) -> float:
        """Returns its height."""
        handles, labels = self.figure.axes[-1].get_legend_handles_labels()
        if len(self.panels) > 1 and not labels:
            handles, labels = self.axes.get_legend_handles_labels()
        if not labels:
            return 0
        labels = [wrap(label, WIDTH - 2 * _MARGIN - _HANDLE) for label in labels]
        columns = 2 if max(map(width_of, labels)) < WIDTH / 2 - _HANDLE - 2 * _MARGIN else 1
        spacing = {"borderaxespad": 0.3, "borderpad": 0, "labelspacing": 0.3, "columnspacing": 1}
        legend = self.figure.legend(handles, labels, loc="lower center", ncols=columns, **spacing)
        return float(72 * legend.get_window_extent().height / self.figure.dpi + _MARGIN)

    def _left_margin(self, axes: Any) -> float:
        if not len(ticks := axes.yaxis.get_majorticklocs()):
            return _RIGHT
        low, high = sorted(axes.get_ylim())
        labels = zip(ticks, axes.yaxis.get_major_formatter().format_ticks(ticks), strict=True)
        widest = max((width_of(label) for tick, label in labels if low <= tick <= high), default=0)
        return _MARGIN + _Y_LABEL * bool(axes.get_ylabel()) + widest + 7

    def lay_out(self) -> Figure:
        """Call it once, when all is drawn."""
        title, subtitle = wrap(self.title, WIDTH - 2 * _MARGIN, 8), wrap(self.subtitle, WIDTH - 2 * _MARGIN)
        top, bottom = _MARGIN + height_of(title, 8) + height_of(subtitle) + 6, self._add_legend() + _X_AXIS
        total, left = top + self.height + bottom, max(map(self._left_margin, self.panels))
        self.figure.set_size_inches(WIDTH / 72, total / 72)
        self.figure.text(0.5, 1 - _MARGIN / total, title, ha="center", va="top")
        below = 1 - (_MARGIN + height_of(title, 8) + 1) / total
        self.figure.text(0.5, below, subtitle, ha="center", va="top", size=_SMALL, color="#444444")
        y, room = bottom, self.height - _PANEL_GAP * (len(self.panels) - 1)
        for axes, share in zip(reversed(self.panels), reversed(self.shares), strict=True):
            axes.set_position((left / WIDTH, y / total, 1 - (left + _RIGHT) / WIDTH, share * room / total))
            axes.xaxis.set_label_coords(0.5, (bottom - 16) / total, self.figure.transFigure)
            axes.yaxis.set_label_coords(
                (_MARGIN + 8) / WIDTH, (y + share * room / 2) / total, self.figure.transFigure
            )
            y += share * room + _PANEL_GAP
            axes.set_title("", y=1)  # a fixed place saves measuring every tick label to find one
        return self.figure


def styles() -> Iterable[dict[str, Any]]:
    for colour, marker in zip(itertools.cycle(COLOURS), itertools.cycle("os^Dv<>P")):
        yield {"color": colour, "marker": marker, "markersize": 4}


def logarithmic(axes: Any, x: bool = True, y: bool = True, base: int = 10) -> None:
    """With plain numbers on the ticks, since labels hold users' text and so are not parsed as mathematics."""
    for wanted, scale, axis in ((x, axes.set_xscale, axes.xaxis), (y, axes.set_yscale, axes.yaxis)):
        if wanted:
            scale("log", base=base)
            low, high = axis.get_view_interval()
            if base == 10 and high < 100 * low:
                axis.set_major_locator(
                    ticker.LogLocator(subs=(1, 2, 5))
                    if high > 8 * low
                    else ticker.MaxNLocator(5, steps=(1, 2, 5, 10))
                )
            axis.set_major_formatter(
                ticker.EngFormatter(sep="")
                if high > 20_000 and low >= 1
                else ticker.StrMethodFormatter("{x:g}")
            )
            axis.set_minor_locator(ticker.NullLocator())
