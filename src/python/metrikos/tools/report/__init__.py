"""One self-contained page from runs and studies, with each figure and table as a file too."""

import argparse
import base64
import tempfile
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

import jinja2
import matplotlib

from metrikos.tools import UsageError
from metrikos.tools.figures import STYLE
from metrikos.tools.report import (
    backends,
    comparison,
    divergence,
    history,
    machine,
    nodes,
    overhead,
    roofline,
    scaling,
    storage,
    sweeps,
    tuning,
)
from metrikos.tools.report.cases import MARKS
from metrikos.tools.report.files import chart_names, draw_all
from metrikos.tools.report.names import assign_names
from metrikos.tools.report.sections import Section
from metrikos.tools.results import Run, load
from metrikos.tools.table import OVER_CEILING, Number, Table, printable

SECTIONS: dict[str, tuple[Callable[[list[Run]], Iterator[Section]], str]] = {
    "comparison": (comparison.implementations, ""),
    "backends": (backends.times, "Back ends: the same workload on two platforms."),
    "portability": (backends.portability, "Portability: the same workload on two platforms."),
    "overhead": (overhead.overheads, "Kokkos's overhead: a run with the variants portable and native."),
    "divergence": (divergence.divergence, ""),
    "tuning": (tuning.sweeps, "Tuning: a case with two values of a parameter, such as team_size."),
    "sizes": (sweeps.sizes, "Time against size: a case at two sizes."),
    "threads": (sweeps.threads, "Thread scaling: a case with two numbers of threads, and the same ranks."),
    "scaling": (scaling.measured, "Scaling: a study."),
    "simulated": (scaling.simulated, "Simulated scaling: the results of scripts/simulate."),
    "phases": (machine.phases, ""),
    "nodes": (nodes.nodes, "Nodes: runs of the same cases on two hosts, as a study with each_node makes."),
    "hosts": (nodes.hosts, "Time by host and device: a run on two hosts or devices."),
    "links": (nodes.links, "Pairs of hosts: the machine suite on two ranks."),
    "trends": (
        history.trends,
        "Trends: runs of the same cases on one host at two dates, or on any hosts on two days.",
    ),
    "soak": (history.soaks, "Speed against time: a run with --duration."),
    "machine": (machine.limits, "The machine's limits: the machine suite."),
    "io": (storage.bandwidth, "HDF5 bandwidth: the io suite."),
    "roofline": (
        roofline.roofline,
        "Roofline: the machine and distributions suites at one layout, on an input larger than the cache.",
    ),
    "logarithms": (machine.logarithms, "Logarithms: the logarithms suite."),
    "provenance": (machine.provenance, ""),
}
"""Each maker of sections, and what the results must have for it to make any."""


def _chosen(text: str | None) -> list[str]:
    names = list(SECTIONS) if text is None else text.lower().replace(" ", "").split(",")
    if unknown := [name for name in names if name not in SECTIONS]:
        raise UsageError(f"there is no section '{unknown[0]}'; choose from {', '.join(SECTIONS)}")
    return list(dict.fromkeys(names))


def _labelled_runs(folders: list[Path], labels: list[str]) -> list[Run]:
    if labels and len(labels) != len(folders):
        raise UsageError(
            f"there are {len(folders)} folder(s) and {len(labels)} label(s); give a --label for each"
        )
    runs: dict[Path, Run] = {}  # a run that is named twice counts once
    for folder, label in zip(folders, labels or [""] * len(folders), strict=True):
        for run in load(folder):
            run.label = label
            runs[run.folder.resolve()] = run
    return list(runs.values())


def _narrowed(table: Table) -> tuple[dict[str, str], Table]:
    """The long texts that all rows share, which the page says once, and the table without those columns."""
    columns = list(zip(*table.rows, strict=True))
    shared = {k for k, cells in enumerate(columns) if len(set(cells)) == 1 < len(cells) and len(cells[0]) > 24}
    rest = Table(
        table.headings, [["" if k in shared else cell for k, cell in enumerate(row)] for row in table.rows]
    )
    return {table.headings[k]: columns[k][0] for k in sorted(shared)}, rest.without_empty_columns()


def _explain_marks(section: Section) -> None:
    notes = " ".join(row[-1] for row in section.table.rows) if section.table.headings[-1] == "Note" else ""
    section.notes += [MARKS] * ("noisy" in notes or "busy" in notes) + [OVER_CEILING] * ("over the" in notes)


def main(arguments: argparse.Namespace) -> int:
    out: Path = arguments.out
    chosen = _chosen(arguments.sections)
    if out.exists() and any(out.iterdir()) and not arguments.force:
        raise UsageError(f"{out} is not empty; --force replaces the report's files there")
    runs = _labelled_runs(arguments.folders, arguments.label)
    assign_names(runs)
    tuning.keep_best(runs)
    warnings.filterwarnings("ignore", "Glyph")
    matplotlib.rcParams.update(STYLE)
    made = {name: list(SECTIONS[name][0](runs)) for name in chosen}
    sections = [section for group in made.values() for section in group]
    names = chart_names(sections)
    files = draw_all(names, arguments.formats)
    for section in sections:
        _explain_marks(section)
        files[f"{section.name}.csv"] = section.table.csv().encode()
        files[f"{section.name}.md"] = section.table.markdown().encode()
    template = jinja2.Template(
        Path(__file__).with_name("page.html.j2").read_text(encoding="utf-8"),
        autoescape=True,
        trim_blocks=True,
        finalize=lambda value: printable(str(value)),
    )
    page = template.render(
        formats=arguments.formats,
        sections=sections,
        names=names,
        narrowed=_narrowed,
        style=lambda cell: "n" if isinstance(cell, Number) else "w" * any(len(w) > 20 for w in cell.split()),
        simulated=any(run.is_simulated for run in runs),
        busy=any(case.get("busy") for run in runs for case in run.cases),
        pictures={chart: base64.b64encode(files[f"{name}.svg"]).decode() for chart, name in names.items()},
        absent=[SECTIONS[name][1] for name in chosen if SECTIONS[name][1] and not made[name]],
    )
    files = {name: data for name, data in files.items() if name.rpartition(".")[2] in arguments.formats}
    files["index.html"] = page.encode()
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out, prefix=".") as pending:
        for name, data in files.items():
            Path(pending, name).write_bytes(data)
        for name in files:
            Path(pending, name).replace(out / name)
    print(out / "index.html")
    return 0
