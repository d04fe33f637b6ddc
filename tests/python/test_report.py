import csv
import json
import re
import shutil
from pathlib import Path

import pytest

from made_results import ENTROPY, made_run, make_simulated, make_soak
from metrikos.tools.report.sweeps import portability
from support import ROOT, error, run

STORED = ROOT / "tests/fixtures/v1"
ODD = "=<script>document.title='broken'</script>$\\x$"
FIGURES = ["comparison-1", "backends", "sizes", "scaling", "phases", "hosts", "roofline", "logarithms"]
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
    assert {f"{name}.{kind}" for name in FIGURES for kind in ("svg", "pdf", "png", "csv", "md")} <= {
        path.name for path in report.iterdir()
    }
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
    assert portability([1, 0.25]) == pytest.approx(0.4) and portability([1, None]) == 0


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium; scripts/setup --system installs it")
def test_the_page_stands_alone_in_a_browser(report):
    probe = """<script>onload = () => document.body.dataset.seen = [[...document.images].filter(i => i.naturalWidth > 200).length,
        document.images.length, document.documentElement.scrollWidth <= innerWidth, document.title]</script>"""
    Path("alone.html").write_text((report / "index.html").read_text() + probe)
    page = run(
        "--headless",
        "--no-sandbox",
        "--disable-background-networking",
        "--host-resolver-rules=MAP * ~NOTFOUND",
        "--user-data-dir=profile",
        "--window-size=600,800",
        "--dump-dom",
        Path("alone.html").resolve().as_uri(),
        program="chromium",
    ).stdout
    figures = len(list(report.glob("*.svg")))
    assert re.findall('data-seen="(.*?)"', page) == [f"{figures},{figures},true,Metrikos report"]
