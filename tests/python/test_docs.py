"""The manual's figures, links and examples."""

import os
import re
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest

from support import BUILD, PROGRAM, ROOT, run

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *ROOT.glob("docs/*.md")]


def blocks_of(page, language):
    """Each block of code, with the output that follows it, if any does."""
    pattern = rf"^```{language}\n([^`]*)```\n(?:\n```text\n([^`]*)```)?"
    return re.findall(pattern, (ROOT / page).read_text(), re.MULTILINE)


def words_of(text):
    """Numbers are rounded, since their last digits depend on the instruction set."""
    return re.sub(r"\d+\.\d+", lambda number: f"{float(number[0]):.10g}", text).split()


def run_in_one_shell(blocks, **options):
    script = "".join(f"{code}printf '\\0'\n" for code, _ in blocks)
    outputs = run("-euc", script, program="bash", **options).stdout.split("\0")
    for (code, shown), printed in zip(blocks, outputs[:-1], strict=True):
        assert not shown or words_of(printed) == words_of(shown), code
    return outputs


def test_the_figures_are_those_of_the_reference_results():
    assert run(ROOT / "scripts/publish.py", "--check", program=sys.executable).stderr == ""


def test_every_link_leads_somewhere():
    def anchors(page):
        headings = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}

    pattern = r"\]\((?!https:)([^)#]*)#?([^)]*)\)"
    links = [(page, *link) for page in PAGES for link in re.findall(pattern, page.read_text())]
    assert links
    for page, path, anchor in links:
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), (page.name, path, anchor)


@pytest.mark.parametrize("page", ["docs/metrics.md", "docs/inputs.md"])
def test_the_commands_print_what_the_page_shows(page):
    blocks = blocks_of(page, "sh")
    assert blocks and all(shown for _, shown in blocks)
    run_in_one_shell(blocks, env={"PATH": f"{PROGRAM.parent}:{os.environ['PATH']}"})


def test_the_python_example_prints_what_the_page_shows(capsys):
    code, shown = blocks_of("docs/python.md", "python")[0]
    exec(code, {})
    assert capsys.readouterr().out == shown


def test_the_worked_correlation_runs_as_typed():
    (make_catalogues, _), (in_python, _) = blocks_of("docs/correlations.md", "python")
    survey, mocks = blocks_of("docs/correlations.md", "sh")
    env, names = {"PATH": f"{PROGRAM.parent}:{os.environ['PATH']}"}, {}
    exec(make_catalogues, names)
    run_in_one_shell([survey], env=env)
    stored = h5py.File("wp.h5")
    errors = np.sqrt(np.diag(stored["covariance"]))
    assert all(stored["wp"][:6] > 3 * errors[:6]) and Path("wp.png").exists()
    exec(in_python, names)
    np.testing.assert_allclose([names["found"].wp, names["errors"]], [stored["wp"][:], errors], 1e-6)
    for name in ("mock1.csv", "mock2.csv", "randoms.csv"):
        np.savetxt(name, names["rng"].random((200, 4)) * 50, delimiter=",", header="x,y,z,weight", comments="")
    run_in_one_shell([mocks], env=env)
    assert h5py.File("mocks.h5")["xi"].shape == (2, 12)


def run_readme(wanted):
    """Its chosen examples, in a copy of the checkout that has no results."""
    if BUILD.name != "openmp":
        pytest.skip("the README uses the openmp build")
    for name in ("build", "examples", "scripts"):
        Path(name).symlink_to(ROOT / name)
    # scripts/test is left out, since this is part of it.
    blocks = [
        (re.sub("^scripts/test .*", "", code, flags=re.M), shown)
        for code, shown in blocks_of("README.md", "sh")
    ]
    return run_in_one_shell([block for block in blocks if wanted(block[0])], timeout=900)


@pytest.mark.alone
def test_the_readme_advises_as_typed(perf):
    _, advice, _ = run_readme(lambda code: "export PATH" in code or "advise" in code)
    assert re.search(r"1\. strided-access.*\n.*matmul\.cpp", advice)


@pytest.mark.xdist_group("install")  # which also uses the build folder
def test_the_rest_of_the_readme_runs_as_typed():
    table, *_ = run_readme(lambda code: "advise" not in code)
    shown = re.search(r"<!-- first_run -->\s+```text\n(.+)", (ROOT / "README.md").read_text())[1]
    assert all(heading in table for heading in re.split("  +", shown)) and "SciPy (" in table
    assert Path("results/try/report/index.html").exists()
