import csv
import itertools
import json
import re
import shutil
from pathlib import Path

import matplotlib
import pytest
from matplotlib.text import Text

from made_results import ENTROPY, made_run, make_simulated, make_soak
from metrikos.tools.figures import STYLE
from metrikos.tools.report import SECTIONS, tuning
from metrikos.tools.report.backends import performance_portability
from metrikos.tools.report.names import assign_names
from metrikos.tools.results import load
from support import QUICK, ROOT, error, run

STORED = ROOT / "tests/fixtures/v1"
ODD = "=<script>document.title='broken'</script>$\\x$"
FIGURES = ["comparison", "backends", "sizes", "scaling", "phases", "hosts", "roofline", "logarithms"]
pytestmark = pytest.mark.xdist_group("report")  # one worker makes the fixture


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """The stored results, with a second platform that has a slow host, and times in the study that are round."""
    folder = tmp_path_factory.mktemp("report")
    shutil.copytree(STORED / "study", folder / "study")
    for file in folder.glob("study/points/*distributions*/*/*/results.json"):
        results = json.loads(file.read_text())
        for entry in results["benchmarks"]:
            entry["real_time"] = entry["kernel_time"] = {1: 8, 2: 5, 3: 1}[entry["ranks"]]
        file.write_text(json.dumps(results))
    other = json.loads((STORED / "run/results.json").read_text())
    other["context"]["cpu"] = ODD
    for entry in other["benchmarks"]:
        entry["host_times"] = {"a": 1, "b": 1.05, ODD: 2}
    (folder / "other").mkdir()
    (folder / "other/results.json").write_text(json.dumps(other))
    run("report", STORED / "run", folder / "other", folder / "study", "--out", folder / "out")
    return folder / "out"


def rows_of(file):
    return list(csv.DictReader(file.read_text().splitlines()))


def test_every_figure_and_table_is_a_file_too(report):
    assert all(
        any(report.glob(f"{name}*.{kind}")) for name in FIGURES for kind in ("svg", "pdf", "png", "csv", "md")
    )
    assert (report / "sizes-entropy-f64-amd-epyc-1x2.pdf").exists()
    assert "--force" in error("report", STORED / "run", "--out", report)


def test_efficiency_leaves_out_an_oversubscribed_run(report):
    rows = [row for row in rows_of(report / "scaling.csv") if "strong" in row["Computation"]]
    assert [row["Efficiency"] for row in rows] == ["1", "0.8", ""] and "oversubscribed" in rows[2][
        "Relative to"
    ]


def test_a_slow_host_is_flagged_and_its_name_is_no_formula(report):
    assert [row["Host and device"] for row in rows_of(report / "hosts.csv") if row["Flag"]] == ["'" + ODD]


def test_a_figure_is_one_column_wide_and_a_csv_file_has_numbers(report):
    assert {re.search(r'width="([\d.]+)pt"', file.read_text())[1] for file in report.glob("*.svg")} == {"244.8"}
    cells = [cell for file in report.glob("*.csv") for row in rows_of(file) for cell in row.values()]
    assert (
        "10000000" in cells and [cell for cell in cells if re.fullmatch(r"[\d.]+%.*|\d+(,\d{3})+", cell)] == []
    )


def test_a_node_that_has_just_gone_bad_is_flagged():
    for day, factor in enumerate([1, 1, 2], 1):
        for k in (1, 2, 3):
            made_run(f"runs/{3 - day}/n{k}", f"n{k}", factor if k == 2 else 1, date=f"2099-01-0{day}T00:00:00Z")
    run("report", "runs", "--out=out", "--formats=csv")
    first = rows_of(Path("out/nodes.csv"))[0]
    assert (first["Host"], first["Flag"], first["Worst relative time"]) == ("n2", "SLOW", "2")


def test_nodes_trends_threads_and_soak_tests():
    only = {"keep": lambda entry: entry["run_name"] == ENTROPY}
    for k in (1, 2, 3):
        made_run(f"runs/n{k}", f"n{k}", factor=2 if k == 3 else 1, **only)
    made_run("runs/later", factor=1.1, date="2099-01-01T00:00:00Z", **only)
    made_run("runs/narrow", "n4", factor=1.6 * 1.1, threads=1, **only)
    made_run("runs/soak", "n5", cpu="Other", change=make_soak, **only)
    made_run("runs/simulated", factor=9, date="2099-02-01T00:00:00Z", change=make_simulated, **only)
    run("report", "runs", "--out=out", "--formats=csv")
    assert {file.suffix for file in Path("out").iterdir()} == {".csv", ".html"}
    assert ".pdf" not in Path("out/index.html").read_text()
    nodes, trends, threads, soak = (
        rows_of(Path(f"out/{name}.csv")) for name in ("nodes", "trends", "threads", "soak")
    )
    assert [(row["Host"], row["Flag"]) for row in nodes] == [("n3", "SLOW"), ("n1", ""), ("n2", "")]
    assert len(trends) == 4 and (trends[-1]["Host"], trends[-1]["Over the first"]) == ("n1", "1.1")
    assert [(row["Threads"], row["Efficiency"]) for row in threads] == [("1", "1"), ("2", "0.88")]
    assert [(row["Slowest"], row["Lowest clock (MHz)"]) for row in soak] == [("0.666667", "2000")]


def test_portability_is_a_harmonic_mean():
    assert performance_portability([1, 0.25]) == pytest.approx(0.4)
    assert performance_portability([1, 0]) == 0 and performance_portability([1, None]) is None


def test_runs_take_labels_and_sections_are_chosen():
    made_run("x1"), made_run("x2", factor=2)
    run(
        "report",
        "x1",
        "x2",
        "--label=Before",
        "--label=After",
        "--sections=backends",
        "--formats=svg,csv",
        "--out=out",
    )
    assert sorted(file.name for file in Path("out").iterdir()) == [
        "backends-distributions.svg",
        "backends.csv",
        "index.html",
    ]
    assert {row["Platform"] for row in rows_of(Path("out/backends.csv"))} == {"Before", "After"}
    assert "a --label for each" in error("report", "x1", "x2", "--label=Before", "--out=other")
    assert "roofline" in error("report", "x1", "--sections=roof", "--out=other")


def test_the_roofs_are_the_best_loops_of_the_machine():
    made_run("best"), made_run("slow", factor=20, isa="simt")
    run("report", "best", "slow", "--sections=roofline,backends", "--formats=csv", "--out=out")
    rows = rows_of(Path("out/roofline.csv"))
    assert len({row["Platform"] for row in rows}) == 2
    assert len({(row["Memory (GB/s)"], row["Peak G operations/s"]) for row in rows}) == 1
    fast, slow = (float(row["Architectural efficiency"]) for row in rows_of(Path("out/backends.csv"))[:2])
    assert (
        fast == pytest.approx(20 * slow, rel=1e-3)
        and "Left out: logarithms" in Path("out/index.html").read_text()
    )


def test_scaling_tables_carry_the_marks():
    def mark(results):
        for entry in results["benchmarks"]:
            entry["noisy"] = True

    made_run("runs/one", threads=1, change=mark), made_run("runs/two")
    run("report", "runs", "--sections=threads", "--formats=csv,svg", "--out=out")
    assert {"noisy" in row["Note"] for row in rows_of(Path("out/threads.csv"))} == {True}
    assert {"noisy" in file.read_text() for file in Path("out").glob("*.svg")} == {False}


@pytest.mark.filterwarnings("ignore:Glyph")
def test_no_text_of_a_figure_is_cut_or_overlaps_another():
    long = "A very long name, as a vendor might give to a processor, WITH_ONE_WORD_THAT_IS_WIDER_THAN_A_WHOLE_COLUMN_OF_A_PAPER"
    only = {"keep": lambda entry: entry["metric"] in ("entropy", "log", "multiply-add")}
    (
        made_run("runs/a", **only),
        made_run("runs/b", long, cpu=long, **only),
        made_run("runs/c", long, threads=1, **only),
    )
    made_run("runs/d", long, date="2099-01-01T00:00:00Z", change=make_soak, **only)
    runs = load(Path("runs")) + load(STORED / "study") + load(ROOT / "results/reference/simulated")
    settings = (
        "variants=tuned,portable,native",
        "sizes=100,9000",
        "metrics=kl",
        "team_size=0,1",
        "vector_length=0,4",
    )
    for isa in ("best", "simt"):
        run(
            "run", f"--out={isa}", f"--isa={isa}", *(f"--set=distributions.{each}" for each in settings), *QUICK
        )
        runs += load(Path(isa))
    assign_names(runs)
    tuning.keep_best(runs)
    with matplotlib.rc_context(STYLE):
        charts = [chart for make, _ in SECTIONS.values() for section in make(runs) for chart in section.charts]
        assert charts
        for chart in charts:
            figure = chart.lay_out()
            figure.draw_without_rendering()
            ticks = {
                label for axes in chart.panels for label in axes.xaxis.findobj(Text) + axes.yaxis.findobj(Text)
            }
            texts = [text for text in figure.findobj(Text) if text not in ticks]
            for axis in (axis for axes in chart.panels for axis in (axes.xaxis, axes.yaxis)):
                low, high = sorted(axis.get_view_interval())
                texts += [axis.label, *(t.label1 for t in axis.get_major_ticks() if low <= t.get_loc() <= high)]
            boxes = [
                (t.get_text(), t.get_window_extent().padded(-1))
                for t in texts
                if t.get_text() and t.get_visible()
            ]
            assert [text for text, box in boxes if figure.bbox.count_contains(box.corners()) < 4] == [], (
                chart.name
            )
            assert [(a, b) for (a, p), (b, q) in itertools.combinations(boxes, 2) if p.overlaps(q)] == [], (
                chart.name
            )
    assert len(charts) > 20


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium; scripts/setup --system installs it")
@pytest.mark.parametrize("width", [600, 1280])
def test_the_page_stands_alone_in_a_browser(report, width):
    probe = """<script>onload = () => document.body.dataset.seen = [[...document.images].filter(i => i.naturalWidth > 200).length,
        document.images.length, [document.documentElement, ...document.querySelectorAll(innerWidth > 1000 ? ".table" : "none")]
        .every(e => e.scrollWidth <= e.clientWidth && (e.className != "table" || e.scrollHeight <= e.clientHeight)), document.title]</script>"""
    Path("alone.html").write_text((report / "index.html").read_text() + probe)
    page = run(
        "--headless",
        "--no-sandbox",
        "--disable-background-networking",
        "--host-resolver-rules=MAP * ~NOTFOUND",
        "--user-data-dir=profile",
        f"--window-size={width},800",
        "--dump-dom",
        Path("alone.html").resolve().as_uri(),
        program="chromium",
    ).stdout
    figures = len(list(report.glob("*.svg")))
    assert re.findall('data-seen="(.*?)"', page) == [f"{figures},{figures},true,Metrikos report"]
