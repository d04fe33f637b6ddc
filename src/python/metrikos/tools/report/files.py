"""The figures as files, named by what they show."""

import hashlib
import io
import multiprocessing
import os
import re
import string
import tempfile
from concurrent.futures import ProcessPoolExecutor
from typing import Any

from fontTools import subset
from matplotlib import font_manager
from matplotlib.text import Text

from metrikos.tools.facts import grouped
from metrikos.tools.figures import Chart
from metrikos.tools.report.sections import Section
from metrikos.tools.table import printable

_LONGEST_NAME = 150
_OPTIONS: dict[str, Any] = {
    "svg": {"metadata": {"Date": None}},
    "pdf": {"metadata": {"CreationDate": None}},
    "png": {"dpi": 200, "pil_kwargs": {"compress_level": 3}},
}
_MOST_PROCESSES = 8
_charts: list[Chart] = []
"""Forked processes find them here, which is quicker than pickling them."""


def slug(text: str) -> str:
    """Such as entropy-f64-n-10000000."""
    return "-".join(re.findall(r"\d+\.\d+|[a-z0-9]+", re.sub(r"(?<=\d),(?=\d{3})", "", text.lower())))


def unique_slugs(texts: list[str]) -> list[str]:
    """Texts that are very long, or that differ only in what a file's name cannot hold, also get a hash."""
    plain = list(map(slug, texts))
    return [
        name
        if plain.count(name) == 1 and len(name) <= _LONGEST_NAME
        else f"{name[:_LONGEST_NAME]}-{hashlib.sha256(ascii(text).encode()).hexdigest()[:6]}"
        for name, text in zip(plain, texts, strict=True)
    ]


def chart_names(sections: list[Section]) -> dict[Chart, str]:
    names: dict[Chart, str] = {}
    for kind, group in grouped(sections, lambda section: section.name.split("-")[0]).items():
        charts = [chart for section in group for chart in section.charts]
        texts = [c.name if slug(c.name).startswith(kind) else f"{kind} {c.name}" for c in charts]
        names |= zip(charts, unique_slugs(texts), strict=True)
    return names


def _use_small_font(charts: list[Chart], file: str) -> None:
    """Each PDF embeds its part of the font. Subsetting that from the whole font takes as long as all else together."""
    drawn = [text.get_text() for chart in charts for text in chart.figure.findobj(Text)]
    drawn += [
        label for chart in charts for axes in chart.panels for label in axes.get_legend_handles_labels()[1]
    ]
    drawn += [chart.title + chart.subtitle for chart in charts]
    options = subset.Options(
        layout_features=["kern"], notdef_outline=True, glyph_names=True, drop_tables=["FFTM", "MATH"]
    )
    font = subset.load_font(font_manager.findfont(font_manager.FontProperties()), options)
    subsetter = subset.Subsetter(options)
    subsetter.populate(
        text=printable("".join(drawn)) + string.printable + "\u2212\u00b5\ufffd"
    )  # with those of the ticks
    subsetter.subset(font)
    subset.save_font(font, file, options)
    font_manager.fontManager.ttflist.insert(
        0, font_manager.FontEntry(file, font["name"].getBestFamilyName(), size="scalable")
    )
    font_manager.fontManager.addfont(file)  # which also makes Matplotlib forget the font that it had found


def _draw(number: int, formats: list[str]) -> dict[str, bytes]:
    figure, files = _charts[number].lay_out(), {}
    for kind in formats:
        buffer = io.BytesIO()
        figure.savefig(buffer, format=kind, **_OPTIONS[kind])
        files[kind] = buffer.getvalue()
    return files


def draw_all(names: dict[Chart, str], wanted: list[str]) -> dict[str, bytes]:
    """Each file by its name. The page needs SVG in any case."""
    formats = [kind for kind in _OPTIONS if kind in (*wanted, "svg")]
    _charts[:] = names
    processes = min(len(os.sched_getaffinity(0)), _MOST_PROCESSES, len(names) or 1)
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(processes, multiprocessing.get_context("fork")) as pool,
    ):
        if "pdf" in formats:
            _use_small_font(_charts, f"{folder}/font.ttf")
        drawn = pool.map(_draw, range(len(names)), [formats] * len(names))
        return {
            f"{name}.{kind}": data
            for name, files in zip(names.values(), drawn, strict=True)
            for kind, data in files.items()
        }
