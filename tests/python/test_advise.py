import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from support import BUILD, PROGRAM, ROOT, error, run

PAIRS = BUILD / "bin/metrikos_advisor_pairs"
NSIGHT = BUILD.parent / "deps/nsight"
MAY_SAMPLE = (
    shutil.which("perf")
    and not subprocess.run(
        ["perf", "record", "-e", "cpu-clock", "-o", os.devnull, "true"], capture_output=True
    ).returncode
)
needs_perf = pytest.mark.skipif(not MAY_SAMPLE, reason="perf is missing, or may not sample here")


def advice(*arguments, **options):
    run("advise", "--json=a.json", "--html=a.html", *arguments, **options)
    return json.loads(Path("a.json").read_text())["suggestions"]


@needs_perf
@pytest.mark.parametrize(
    "name, rule",
    [
        ("pow", "math-call"),
        ("log", "math-call"),
        ("sqrt", "square-root"),
        ("modulo", "division"),
        ("cubic", "scalar-loop"),
        ("allocate", "allocation"),
        ("atomic", "atomics"),
        ("serial", "waiting"),
    ],
)
def test_each_cause_is_found_at_its_line(name, rule):
    found = next(each for each in advice("--", PAIRS, name, "before") if each["rule"] == rule)
    line = (ROOT / "suites/advisor/pairs.cpp").read_text().splitlines()[found["line"] - 1]
    assert f"cause: {name}" in line and f"cause: {name}" in Path("a.html").read_text()
    assert 1 < found["estimated_speedup"] <= 1 / (1 - found["share"]) + 1e-9


@needs_perf
def test_a_mended_program_is_left_alone():
    assert advice("--", PAIRS, "cubic", "after") == []


@needs_perf
def test_a_chosen_rank_of_our_own_suite():
    settings = [
        "--set=suites=ladder",
        "--set=ladder.variants=pow",
        "--set=ladder.sizes=3000",
        "--set=ladder.reaches=0.1",
    ]
    found = next(
        each
        for each in advice("--rank=1", "--", PROGRAM, "run", *settings, ranks=2)
        if each["rule"] == "math-call"
    )
    assert found["profile"].startswith("ladder/pair-counts/pow") and found["file"].endswith("ladder.cpp")


@needs_perf
def test_what_goes_wrong_says_what_to_do():
    assert "status 1" in error("advise", "--", "false")
    assert "more work" in error("advise", "--", "true")
    subprocess.run(["strip", "--strip-debug", "-o", "bare", PAIRS], check=True)
    assert "-g" in error("advise", "--", "./bare", "dot", "before")


def test_a_missing_or_forbidden_profiler_is_named():
    assert "linux-perf" in error("advise", "--", "/bin/true", env={"PATH": "/none"})
    Path("a.ncu-rep").touch()
    assert "Nsight Compute" in error("advise", "a.ncu-rep", env={"PATH": "/none"})
    Path("perf").symlink_to("/bin/false")
    assert "perf_event_paranoid" in error(
        "advise", "--", "/bin/true", env={"PATH": f"{Path.cwd()}:{os.environ['PATH']}"}
    )


@pytest.mark.skipif(not NSIGHT.exists(), reason="needs Nsight Compute; scripts/setup --system installs it")
@pytest.mark.parametrize(
    "report, rule, text, least, most",
    [
        ("sobelDouble", "double-precision", "(FLOAT_T)", 5, 40),
        ("transposeCoalesced", "bank-conflicts", "= tile[threadIdx.x]", 1.2, 1.7),
        ("addConstDouble3", "uncoalesced", "[index]", 1, 1.1),
    ],
)
def test_nvidias_own_samples(report, rule, text, least, most):
    file = next(NSIGHT.glob(f"**/samples/*/{report}.ncu-rep"))
    first = advice(file, env={"PATH": f"{NSIGHT}/bin:{os.environ['PATH']}"})[0]
    assert first["rule"] == rule and least <= first["estimated_speedup"] <= most
    assert text in file.with_name(Path(first["file"]).name).read_text().splitlines()[first["line"] - 1]
